#include "results/go_run.h"

#include <algorithm>

#include <fmt/core.h>

namespace tg {
namespace {

// What `go test` and the testing package print after a binary's conclusion.
bool is_usual_afterword(std::string_view line) {
    return line.empty() || line == "FAIL" || line == "exit status 1" || line.starts_with("coverage: ");
}

} // namespace

void finish_go_failure(Attempt &attempt, std::string_view package, std::string_view name,
                       ReportBuilder &builder) {
    Detail detail;
    detail.append_line(attempt.detail);
    for (const Subtest &subtest : attempt.subtests) {
        if (!subtest.detail.empty())
            detail.append_line(fmt::format("{}:\n{}", subtest.name, subtest.detail));
        if (contains(subtest.detail, "subtest may have called FailNow on a parent test"))
            builder.add_problem(Problem::Kind::cut_short, package,
                                fmt::format("a subtest ended {}, so later subtests did not run", name));
    }
    attempt.detail = detail.take();
}

GoRun::Open *GoRun::find(std::string_view name) {
    if (!has_recent_ || recent_->first != name) {
        recent_ = open_.find(name);
        has_recent_ = recent_ != open_.end();
    }
    return has_recent_ ? &recent_->second : nullptr;
}

void GoRun::forget(std::string_view name) {
    if (find(name) != nullptr)
        open_.erase(recent_);
    has_recent_ = false;
}

GoRun::Open &GoRun::open(std::string_view name) {
    const std::string_view top_level = go_top_level(name);
    Open fresh;
    if (top_level.size() == name.size()) {
        fresh.entry = &entries_.emplace_back(Entry{std::string(name)});
        fresh.entry->running = 1;
        fresh.entry->inside_another = unfinished_++ > paused_;
    } else {
        const Open *parent = find(top_level);
        fresh.entry = parent != nullptr       ? parent->entry
                      : just_ended(top_level) ? ended_
                                              : open(top_level).entry;
        fresh.subtest = fresh.entry->attempt.subtests.size();
        fresh.entry->attempt.subtests.push_back({std::string(name), TG_OUTCOME_UNKNOWN, 0, {}});
    }
    recent_ = open_.insert_or_assign(std::string(name), std::move(fresh)).first;
    has_recent_ = true;
    return recent_->second;
}

void GoRun::start(std::string_view name) {
    flush_afterword();
    ended_ = nullptr;
    // A conclusion before the first test was that of an earlier command.
    concluded_failure_ = concluded_failure_ && has_tests();
    after_conclusion_.clear();
    concluded_ = crashed_ = blamed_ = timed_out_ = false;
    // A benchmark that passes has no result.
    if (name.starts_with("Benchmark"))
        return;
    const Open *namesake = name.find('/') == not_found ? find(name) : nullptr;
    if (namesake != nullptr) {
        ++namesake->entry->running;
        namesake->entry->ambiguous = true;
    } else {
        open(name);
    }
}

void GoRun::set_paused(std::string_view name, bool paused) {
    flush_afterword();
    const Open *test = find(name);
    if (test == nullptr || test->subtest != not_found || test->entry->paused == paused)
        return;
    test->entry->paused = paused;
    paused ? ++paused_ : --paused_;
}

void GoRun::end(std::string_view name, tg_outcome outcome, double seconds) {
    flush_afterword();
    if (name.starts_with("Benchmark") && name.find('/') != not_found)
        return;
    Open *test = find(name);
    if (test == nullptr && just_ended(name)) {
        // The earlier result was the test's own output.
        ended_->attempt.outcome = outcome;
        return;
    }
    if (test == nullptr)
        test = &open(name);
    Entry &entry = *test->entry;
    if (is_failure(outcome)) {
        afterword_entry_ = &entry;
        afterword_subtest_ = test->subtest;
    }
    if (test->subtest != not_found) {
        Subtest &subtest = entry.attempt.subtests[test->subtest];
        subtest.outcome = outcome;
        subtest.seconds = seconds;
        if (is_failure(outcome))
            subtest.detail = test->output.take();
    } else {
        if (!is_failure(entry.attempt.outcome))
            entry.attempt.outcome = outcome;
        entry.attempt.seconds = seconds;
        if (--entry.running > 0)
            return;
        if (is_failure(entry.attempt.outcome))
            entry.attempt.detail = test->output.take();
        --unfinished_;
        if (entry.paused)
            --paused_;
        ended_ = &entry;
    }
    forget(name);
}

void GoRun::flush_afterword() {
    Entry *entry = std::exchange(afterword_entry_, nullptr);
    if (entry == nullptr || afterword_.empty())
        return;
    std::string &detail = afterword_subtest_ == not_found
                              ? entry->attempt.detail
                              : entry->attempt.subtests[afterword_subtest_].detail;
    detail = join_details(detail, afterword_.take());
}

void GoRun::watch(std::string_view text) {
    if (text.starts_with("panic: ") || text.starts_with("fatal error: ") ||
        text.starts_with("*** Test killed")) {
        crashed_ = true;
        blamed_ = blamed_ || (contains(text, " [recovered") && text.starts_with("panic: "));
        timed_out_ = timed_out_ || text.starts_with("panic: test timed out") || text.starts_with("*** ");
    }
}

void GoRun::output(std::string_view name, std::string_view text) {
    watch(text);
    if (Open *test = name.empty() ? nullptr : find(name)) {
        test->output.append(text);
        if (text.ends_with("s)\n") && test->subtest == not_found) {
            const auto result = parse_go_result(text);
            if (result && result->name == name)
                test->entry->hint = result->outcome;
        }
        return;
    }
    if (concluded_ && !is_usual_afterword(trim(text)))
        after_conclusion_.append(text);
    if (afterword_entry_ != nullptr)
        afterword_.append(text);
    own_output_.append(text);
    if (entries_.empty() && consume(text, "-test.shuffle "))
        shuffle_seed_ = trim(text);
}

void GoRun::conclude(bool passed) {
    flush_afterword();
    ended_ = nullptr;
    concluded_ = true;
    concluded_failure_ = concluded_failure_ || !passed;
    crashed_ = timed_out_ = false;
}

GoEnd GoRun::conclusion() const {
    if (!concluded_)
        return GoEnd::never;
    return concluded_failure_ || crashed_ ? GoEnd::failed : GoEnd::passed;
}

void GoRun::settle_open_tests(GoEnd end) {
    const tg_outcome unfinished = timed_out_ ? TG_OUTCOME_TIMEOUT : TG_OUTCOME_FAIL;
    const bool cause_is_clear = unfinished_ - paused_ == 1 && !blamed_ && (end != GoEnd::never || crashed_);
    for (auto &[name, test] : open_) {
        Entry &entry = *test.entry;
        if (test.subtest != not_found) {
            entry.attempt.subtests[test.subtest].detail = test.output.take();
            continue;
        }
        entry.attempt.detail = test.output.take();
        if (is_failure(entry.hint) || (end == GoEnd::passed && entry.hint != TG_OUTCOME_UNKNOWN)) {
            entry.attempt.outcome = is_failure(entry.attempt.outcome) ? entry.attempt.outcome : entry.hint;
        } else if (end != GoEnd::passed || !entry.inside_another) {
            entry.attempt.interrupted =
                !is_failure(entry.attempt.outcome) && (entry.paused || !cause_is_clear);
            entry.attempt.bystander = entry.attempt.interrupted && (entry.paused || blamed_);
            entry.attempt.outcome = unfinished;
            left_tests_ = true;
        }
    }
    for (Entry &entry : entries_) {
        const bool failed = is_failure(entry.attempt.outcome);
        for (Subtest &subtest : entry.attempt.subtests) {
            if (subtest.outcome == TG_OUTCOME_UNKNOWN)
                subtest.outcome = failed ? unfinished : entry.attempt.outcome;
            if (!is_failure(subtest.outcome))
                subtest.detail.clear();
        }
        if (!failed)
            entry.attempt.detail.clear();
    }
}

void GoRun::close(const GoPackageLine &package, ReportBuilder &builder, bool bare) {
    flush_afterword();
    settle_open_tests(package.end);
    builder.recognise(Dialect::go);
    bool has_failures = false;
    for (Entry &entry : entries_) {
        Attempt &attempt = entry.attempt;
        if (attempt.outcome == TG_OUTCOME_UNKNOWN)
            continue;
        if (std::ranges::any_of(attempt.subtests, is_failure, &Subtest::outcome) &&
            !is_failure(attempt.outcome))
            attempt.outcome = TG_OUTCOME_FAIL;
        attempt.cached = package.cached;
        if (is_failure(attempt.outcome)) {
            finish_go_failure(attempt, package.name, entry.name, builder);
            has_failures = true;
        }
        Test test{package.name, std::move(entry.name), {}, entry.ambiguous};
        test.attempts.push_back(std::move(attempt));
        builder.add_test(std::move(test), Repeat::retry);
    }
    report_problems(package, has_failures, builder, bare);
    if (package.end != GoEnd::never)
        builder.add_package({package.name, package.cached, shuffle_seed_});
}

void GoRun::report_problems(const GoPackageLine &package, bool has_failures, ReportBuilder &builder,
                            bool bare) {
    const auto add = [&](Problem::Kind kind, std::string_view message, Detail &detail) {
        builder.add_problem(kind, package.name, message, detail.take());
    };
    if (package.end == GoEnd::build_failed)
        add(Problem::Kind::build_failed, "the package did not build", own_output_);
    else if (package.end == GoEnd::never)
        add(Problem::Kind::incomplete, "the output stops before the package's result", own_output_);
    else if (package.end == GoEnd::failed && !has_failures)
        add(Problem::Kind::outside_test, "the package failed, but none of its tests did", own_output_);

    if (!has_failures)
        return;
    if (timed_out_)
        add(Problem::Kind::cut_short, "the package timed out, so later tests may not have run", own_output_);
    else if (left_tests_ || (crashed_ && !concluded_))
        add(Problem::Kind::cut_short, "the test binary ended early, so later tests may not have run",
            own_output_);
    else if (package.end == GoEnd::failed && !after_conclusion_.empty() && (!bare || crashed_))
        add(Problem::Kind::cut_short, "output after the last test may be a second failure",
            after_conclusion_);
}

} // namespace tg
