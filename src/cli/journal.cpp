#include <cstdio>
#include <unistd.h>

#include <fmt/core.h>

#include "subcommands.h"

namespace cli {
namespace {

Owned<tg_journal> open_journal(const Invocation &invocation) {
    return make(tg_journal_free, tg_journal_open, invocation.options);
}

// These commands would otherwise report success for doing nothing.
Owned<tg_journal> require_journal(const Invocation &invocation) {
    Owned<tg_journal> journal = open_journal(invocation);
    if (!journal)
        throw std::runtime_error("there is no journal, because the settings say no-cache");
    return journal;
}

void warn_of_malformed_lines(const tg_journal_totals &totals) {
    if (totals.malformed_lines > 0)
        fmt::print(stderr, "truegreen: skipped {} malformed line{}\n", totals.malformed_lines,
                   totals.malformed_lines == 1 ? "" : "s");
}

tg_exit_code report(const Invocation &invocation, const tg_journal_totals &totals, std::string_view verb) {
    warn_of_malformed_lines(totals);
    if (invocation.json) {
        print(fmt::format(
            R"({{"observations":{},"duplicates":{},"skips":{},"aged_out":{},"malformed_lines":{}}})"
            "\n",
            totals.observations, totals.duplicates, totals.skips, totals.aged_out, totals.malformed_lines));
        return TG_EXIT_GREEN;
    }
    std::string text =
        fmt::format("{} {} observation{}", verb, totals.observations, totals.observations == 1 ? "" : "s");
    for (const auto &[count, fate] :
         {std::pair(totals.duplicates, "already in the journal"),
          std::pair(totals.skips, "left out as skipped tests"), std::pair(totals.aged_out, "aged out")})
        if (count > 0)
            text += fmt::format("; {} {}", count, fate);
    print(text + ".\n");
    return TG_EXIT_GREEN;
}

tg_exit_code flakes(const Invocation &invocation) {
    const auto quarantine = make(tg_quarantine_free, tg_quarantine_open, invocation.options);
    tg_flakes *found = nullptr;
    call(tg_journal_detect, open_journal(invocation).get(), &found);
    const Owned<tg_flakes> owned(found, tg_flakes_free);
    print_rendered(tg_flakes_render, found, quarantine.get(), invocation.format());
    return TG_EXIT_GREEN;
}

tg_exit_code import_file(const Invocation &invocation) {
    const std::string file = invocation.one("FILE") == "-" ? "/dev/stdin" : invocation.one("FILE");
    tg_journal_totals totals{};
    call(tg_journal_import, require_journal(invocation).get(), borrow(file), nullptr, &totals, sizeof totals);
    return report(invocation, totals, "Imported");
}

tg_exit_code export_file(const Invocation &invocation) {
    const auto journal = require_journal(invocation);
    const std::string file = invocation.one("FILE");
    tg_journal_totals totals{};
    if (!file.empty() && file != "-") {
        call(tg_journal_export, journal.get(), invocation.options, borrow(file), nullptr, &totals,
             sizeof totals);
        return report(invocation, totals, "Exported");
    }
    call(tg_journal_export_fd, journal.get(), invocation.options, STDOUT_FILENO, invocation.format(), nullptr,
         &totals, sizeof totals);
    warn_of_malformed_lines(totals);
    return TG_EXIT_GREEN;
}

tg_exit_code compact(const Invocation &invocation) {
    tg_journal_totals totals{};
    call(tg_journal_compact, require_journal(invocation).get(), nullptr, &totals, sizeof totals);
    return report(invocation, totals, "Kept");
}

} // namespace

Subcommands journal_subcommands() {
    return {
        {"flakes", "List the tests that have both passed and failed on the same code.", {}, flakes},
        {"journal", "Move and tidy this workspace's evidence."},
        {"journal import",
         "Add observations from JSON lines. What the journal holds already is not counted again.",
         {{"FILE", "The file to read, or - for standard input."}},
         import_file},
        {"journal export",
         "Write one JSON line for each observation.",
         {{"FILE", "The file to write, in place of standard output.", false}},
         export_file},
        {"journal compact", "Merge repeats, and drop old fingerprints that have no conflict.", {}, compact},
    };
}

} // namespace cli
