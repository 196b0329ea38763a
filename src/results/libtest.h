// One run of a Rust test binary, from "running N tests" to "test result:".
#pragma once

#include "results/builder.h"
#include "results/detail.h"

namespace tg {

// The N of "running N tests".
std::optional<size_t> parse_libtest_start(std::string_view line);

class LibtestRun {
public:
    LibtestRun(std::string package, size_t announced) : package_(std::move(package)), announced_(announced) {}

    // Says whether the line ended the run.
    bool read(std::string_view line);
    // Whether it is printing what tests printed, in which any line can appear.
    bool in_captured_output() const { return section_ != Section::results; }
    // `exited` says that the process is known to have ended. `unnamed` numbers the tests that terse output
    // does not name. Says whether anything failed.
    bool close(ReportBuilder &builder, bool exited, size_t &unnamed);

private:
    enum class Section { results, successes, failures };
    struct Totals {
        size_t passed, failed, ignored, measured;
    };
    struct Result {
        std::string name;
        tg_outcome outcome = TG_OUTCOME_UNKNOWN; // unknown where output has garbled it
        double seconds = 0;
        bool measured = false;
        bool doubtful = false; // it may be a test's output
        Detail output{};
    };

    static std::optional<Totals> parse_totals(std::string_view line);
    size_t result_named(std::string_view name);
    bool read_totals(const Totals &totals);
    bool read_result(std::string_view line);
    void read_verdict(std::string_view text);
    void read_captured(std::string_view line);
    void reconcile(ReportBuilder &builder, size_t &unnamed);
    void report_early_end(ReportBuilder &builder, bool exited);

    std::string package_;
    size_t announced_;
    std::vector<Result> results_;
    TextMap<size_t> positions_;
    Section section_ = Section::results;
    size_t pending_ = not_found;   // named, but with no verdict yet
    size_t speaking_ = not_found;  // whose output this is
    size_t overflown_ = not_found; // whose stack overflowed
    std::vector<size_t> nested_;   // the sizes of runs that tests started
    Strings listed_;               // the names after the latest "failures:"
    bool listing_ = false;
    bool may_have_ended_ = false; // the pending test's verdict may be joined to its output
    bool pretty_ = false;
    size_t marks_ = 0; // the dots of terse output
    std::optional<Totals> totals_;
    bool saw_other_totals_ = false;
    Detail output_;
};

} // namespace tg
