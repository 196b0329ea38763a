#include <algorithm>

#include "subcommands.h"

namespace cli {
namespace {

tg_exit_code parse(const Invocation &invocation) {
    auto report = read_reports(invocation);
    print_rendered(tg_report_render, report.get(), invocation.format(), invocation.options);
    // The process is about to end, and freeing a large report test by test would only delay that.
    [[maybe_unused]] static const tg_report *volatile kept = report.release();
    return TG_EXIT_GREEN;
}

} // namespace

Owned<tg_report> read_reports(const Invocation &invocation) {
    Strings files = invocation.all("REPORT");
    std::ranges::replace(files, std::string("-"), std::string("/dev/stdin"));
    const std::vector<tg_str> paths = borrow_all(files);
    return make(tg_report_free, tg_report_read, paths.data(), paths.size(), invocation.options, nullptr);
}

Subcommands report_subcommands() {
    return {{"parse",
             "Read test reports and show what they hold, without judging or recording them.",
             {{"REPORT", "A report in any known format, or - for standard input.", true, true}},
             parse}};
}

} // namespace cli
