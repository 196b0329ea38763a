#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "base/files.h"
#include "results/report.h"

namespace tg {

struct ReadSettings {
    std::string package{}; // for tests whose report names none
    Path directory{};      // where the tests ran: relative paths, and a Cargo project's names, start here
    Cancel *cancel = nullptr;
};

// Reads one stream, of a format that it recognises by content, in pieces of any size. The stream may be
// a command's whole output, with other text around the results.
class ReportReader {
public:
    explicit ReportReader(ReadSettings settings);
    ~ReportReader();

    void feed(std::string_view bytes);
    // Damage is a problem in the report, not an exception. With no results at all, `recognised` is false.
    Report finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

// Reads files into one report. Throws, naming the file, if one is unreadable or in no known format.
// "/dev/stdin" is standard input, whatever kind of file that is.
Report read_reports(const std::vector<Path> &paths, const ReadSettings &settings);

[[noreturn]] void fail_unrecognised(std::string_view name);

} // namespace tg
