// Reads `go test`, with or without -v, and a test binary's own output.
#pragma once

#include "results/go_run.h"

namespace tg {

class GoTextReader {
public:
    GoTextReader(ReportBuilder &builder, std::string package)
        : builder_(builder), package_(std::move(package)) {}

    // Says whether the line was Go's.
    bool read(std::string_view line);
    // The same for plain text among JSON events, where only a build's failure has meaning.
    bool read_beside_json(std::string_view line);
    // Whether a binary is running, so that any line is its output.
    bool busy() const;
    // `cut_line` is the last line, if it had no ending and meant nothing.
    void finish(std::string_view cut_line);

private:
    bool read_marker(std::string_view line);
    bool read_result(std::string_view line);
    bool read_package(std::string_view line);
    void close(const GoPackageLine &package, bool bare = false);
    void close_if_pending();

    ReportBuilder &builder_;
    std::string package_;
    std::optional<GoRun> run_{std::in_place};
    // A package's line that came while tests were in flight: either they crashed, or one printed it.
    std::optional<GoPackageLine> pending_;
    std::string current_;
    std::string buffer_;
    Detail build_errors_;
    bool verbose_ = false;
    bool saw_package_ = false;
    bool saw_failure_ = false;
};

} // namespace tg
