#include "forge/job_output.h"

#include <algorithm>

#include "results/reader.h"

namespace tg::forge {
namespace {

// "2030-01-31T12:00:00.0000000Z "
std::string_view without_time(std::string_view line) {
    const size_t space = line.find(' ');
    const bool has_time = space != std::string_view::npos && space >= 20 && space <= 32 && line[4] == '-' &&
                          line[10] == 'T' && line[space - 1] == 'Z';
    return has_time ? line.substr(space + 1) : line;
}

} // namespace

std::string plain_log(std::string_view log) {
    consume(log, "\xEF\xBB\xBF");
    std::string plain;
    for (std::string_view line : split(log, '\n')) {
        line = without_time(line.substr(0, line.find_last_not_of('\r') + 1));
        line.remove_prefix(line.rfind('\r') + 1);
        for (size_t start = 0; (start = line.find("\x1b[")) != std::string_view::npos;) {
            plain += line.substr(0, start);
            line.remove_prefix(std::min(line.find_first_not_of("0123456789;?", start + 2), line.size() - 1) +
                               1);
        }
        plain.append(line).push_back('\n');
    }
    return plain;
}

Report report_in(std::string_view text) {
    ReportReader reader({});
    reader.feed(text);
    return reader.finish();
}

} // namespace tg::forge
