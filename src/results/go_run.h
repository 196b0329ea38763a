// One run of a Go test binary, as told by either `go test -v` or `go test -json`.
#pragma once

#include <deque>

#include "results/builder.h"
#include "results/detail.h"
#include "results/go_lines.h"

namespace tg {

// Completes a failed attempt from its subtests, and reports a subtest that ended its parent.
void finish_go_failure(Attempt &attempt, std::string_view package, std::string_view name,
                       ReportBuilder &builder);

class GoRun {
public:
    void start(std::string_view name);
    void set_paused(std::string_view name, bool paused);
    void end(std::string_view name, tg_outcome outcome, double seconds);
    // With no name, or that of no open test, the output is the binary's own.
    void output(std::string_view name, std::string_view text);
    // The "PASS" or "FAIL" that a binary prints after its last test.
    void conclude(bool passed);

    bool is_open(std::string_view name) { return find(name) != nullptr; }
    // Whether this top-level test ended, and nothing started since.
    bool just_ended(std::string_view name) const { return ended_ != nullptr && ended_->name == name; }
    bool in_flight() const { return unfinished_ > 0; }
    bool has_tests() const { return !entries_.empty(); }
    // What the binary itself said, for when no `go test` spoke after it.
    GoEnd conclusion() const;
    // Whether a test's panic came before its result, which is then the binary's last word.
    bool ended_in_panic() const { return blamed_ && ended_ != nullptr; }
    bool concluded() const { return concluded_; }

    // `bare` says that the output does not stop where the binary did.
    void close(const GoPackageLine &package, ReportBuilder &builder, bool bare = false);

private:
    struct Entry {
        std::string name;
        Attempt attempt{};
        size_t running = 0; // above one when a package and its external tests share a name
        bool ambiguous = false;
        bool paused = false;
        bool inside_another = false;          // it started while another ran, so it may be that one's output
        tg_outcome hint = TG_OUTCOME_UNKNOWN; // from a result line that came mixed with output
    };
    struct Open {
        Entry *entry = nullptr;
        size_t subtest = not_found;
        Detail output{};
    };

    Open *find(std::string_view name);
    Open &open(std::string_view name);
    void forget(std::string_view name);
    void watch(std::string_view text);
    void flush_afterword();
    void settle_open_tests(GoEnd end);
    void report_problems(const GoPackageLine &package, bool has_failures, ReportBuilder &builder, bool bare);

    std::deque<Entry> entries_;
    TextMap<Open> open_;
    TextMap<Open>::iterator recent_{}; // events about one test come together
    bool has_recent_ = false;
    size_t unfinished_ = 0;
    size_t paused_ = 0;

    // Output can follow a failure's result line: a panic does, and any log without -v.
    Entry *ended_ = nullptr;
    Entry *afterword_entry_ = nullptr;
    size_t afterword_subtest_ = not_found;
    Detail afterword_;

    Detail own_output_;
    Detail after_conclusion_;
    std::string shuffle_seed_;
    bool concluded_ = false;
    bool concluded_failure_ = false;
    bool crashed_ = false;
    bool blamed_ = false; // Go recovered the panic, so it has named the test
    bool timed_out_ = false;
    bool left_tests_ = false;
};

} // namespace tg
