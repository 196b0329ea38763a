#include "results/libtest.h"

#include <algorithm>

#include <fmt/core.h>

namespace tg {
namespace {

std::string_view without_mode(std::string_view name) {
    name = trim(name);
    for (const std::string_view mode : {" - should panic", " - compile fail", " - compile"})
        consume_suffix(name, mode);
    return name;
}

// A path such as "tests::adds", or a doc-test's "src/lib.rs - add (line 3)".
bool is_usual_name(std::string_view name) {
    const auto is_path_byte = [](char c) { return is_word_byte(c) || c == ':' || c == '#'; };
    return (name.ends_with(')') && contains(name, "(line ")) || std::ranges::all_of(name, is_path_byte);
}

} // namespace

std::optional<size_t> parse_libtest_start(std::string_view line) {
    if (!consume(line, "running "))
        return std::nullopt;
    const auto count = consume_count(line);
    line = before(line, " (shuffle seed: ");
    return line == " tests" || line == " test" ? count : std::nullopt;
}

std::optional<LibtestRun::Totals> LibtestRun::parse_totals(std::string_view line) {
    if (!consume(line, "test result: ok. ") && !consume(line, "test result: FAILED. "))
        return std::nullopt;
    Totals totals{};
    for (auto [total, label] : {std::pair<size_t *, std::string_view>{&totals.passed, " passed"},
                                {&totals.failed, " failed"},
                                {&totals.ignored, " ignored"},
                                {&totals.measured, " measured"}}) {
        const auto count = consume_count(line);
        if (!count || *count > UINT32_MAX || !consume(line, label))
            return std::nullopt;
        *total = *count;
        consume(line, "; ");
    }
    return totals;
}

size_t LibtestRun::result_named(std::string_view name) {
    const auto [entry, is_new] = positions_.try_emplace(std::string(name), results_.size());
    if (is_new)
        results_.push_back({entry->first});
    return entry->second;
}

bool LibtestRun::read_totals(const Totals &totals) {
    const size_t sum = totals.passed + totals.failed + totals.ignored + totals.measured;
    if (!nested_.empty() && nested_.back() == sum) {
        nested_.pop_back();
        return false;
    }
    const bool follows_its_list =
        listing_ && totals.failed == (section_ == Section::failures ? listed_.size() : 0);
    if (sum != announced_ || (in_captured_output() && !follows_its_list)) {
        saw_other_totals_ = true;
        return false;
    }
    totals_ = totals;
    return true;
}

// Under --nocapture, a test's output comes between its name and its verdict.
void LibtestRun::read_verdict(std::string_view text) {
    Result &result = results_[pending_];
    const std::string_view word = before(before(text, " <"), ", ");
    const std::string_view verdict = word.starts_with("FAILED (") ? "FAILED" : word;
    result.outcome = verdict == "ok"        ? TG_OUTCOME_PASS
                     : verdict == "FAILED"  ? TG_OUTCOME_FAIL
                     : verdict == "ignored" ? TG_OUTCOME_SKIP
                                            : TG_OUTCOME_UNKNOWN;
    result.measured = text.starts_with("bench:");
    if (result.outcome != TG_OUTCOME_UNKNOWN || result.measured) {
        result.seconds = parse_seconds(after(text, " <"));
        pending_ = not_found;
        if (!is_failure(result.outcome))
            result.output = Detail();
    } else {
        result.output.append_line(text);
        for (const std::string_view ending : {"ok", "FAILED", "ignored"})
            may_have_ended_ = may_have_ended_ || text.starts_with(ending) || text.ends_with(ending);
    }
}

bool LibtestRun::read_result(std::string_view line) {
    if (consume_suffix(line, " --- FAILED")) {
        results_[result_named(without_mode(line))].outcome = TG_OUTCOME_FAIL;
        return true;
    }
    const size_t dots =
        line.ends_with(" ...") && !contains(line, " ... ") ? line.size() - 4 : line.find(" ... ");
    const size_t start = line.substr(0, dots).find("test ");
    if (dots == not_found || start == not_found)
        return false;
    std::string_view name = without_mode(line.substr(0, dots).substr(start + 5));
    if (const size_t later = name.rfind("test ");
        later != not_found && !is_usual_name(name) && is_usual_name(name.substr(later + 5)))
        name.remove_prefix(later + 5);
    if (name.empty())
        return false;
    const bool is_new = !positions_.contains(name);
    const bool doubtful =
        !nested_.empty() || !is_usual_name(name) || (pending_ != not_found && !may_have_ended_);
    may_have_ended_ = false;
    pending_ = result_named(name);
    results_[pending_].doubtful = doubtful && (is_new || results_[pending_].doubtful);
    pretty_ = pretty_ || !doubtful;
    read_verdict(line.substr(std::min(line.size(), dots + 5)));
    return true;
}

void LibtestRun::read_captured(std::string_view line) {
    std::string_view name = line;
    if (line == "failures:" || (line == "successes:" && section_ == Section::successes)) {
        section_ = line == "failures:" ? Section::failures : section_;
        listing_ = true;
        listed_.clear();
    } else if (consume(name, "---- ") && consume_suffix(name, " stdout ----")) {
        const bool is_known = positions_.contains(name) || !pretty_;
        speaking_ = section_ == Section::failures && is_known ? result_named(name) : not_found;
        listing_ = false;
    } else if (listing_ && consume(name, "    ")) {
        listed_.emplace_back(name);
    } else {
        listing_ = listing_ && line.empty();
        if (speaking_ != not_found && !listing_)
            results_[speaking_].output.append_line(line);
    }
}

bool LibtestRun::read(std::string_view line) {
    if (const auto totals = parse_totals(line); totals && read_totals(*totals))
        return true;
    const bool all_reported = nested_.empty() && (results_.size() >= announced_ || !pretty_);
    if (!in_captured_output() && all_reported && (line == "failures:" || line == "successes:"))
        section_ = line == "failures:" ? Section::failures : Section::successes;
    if (in_captured_output()) {
        read_captured(line);
        return false;
    }
    if (const auto count = parse_libtest_start(line))
        nested_.push_back(*count);
    if (read_result(line))
        return false;
    marks_ += static_cast<size_t>(std::ranges::count_if(line, [](char c) { return c == '.' || c == 'i'; }));
    output_.append_line(line);
    if (line.starts_with("thread '")) {
        const std::string_view thread = before(line.substr(8), "'");
        if (line.ends_with("has overflowed its stack") && thread != "main" && is_usual_name(thread))
            overflown_ = result_named(thread);
    }
    if (pending_ != not_found)
        read_verdict(line);
    return false;
}

// The totals and the closing list of failures are libtest's own, so they settle what output has garbled.
void LibtestRun::reconcile(ReportBuilder &builder, size_t &unnamed) {
    const Totals totals = totals_.value_or(Totals{});
    if (section_ != Section::failures)
        listed_.clear();
    for (const std::string &name : listed_) {
        Result &result = results_[result_named(name)];
        result.outcome = TG_OUTCOME_FAIL;
        result.doubtful = false;
    }
    if (results_.size() > announced_)
        std::erase_if(results_, [](const Result &result) { return result.doubtful; });
    for (Result &result : results_) {
        if (result.outcome == TG_OUTCOME_UNKNOWN && !result.measured && pretty_)
            result.outcome = TG_OUTCOME_PASS;
    }
    const auto count = [&](tg_outcome outcome) {
        return static_cast<size_t>(std::ranges::count(results_, outcome, &Result::outcome));
    };
    size_t passed = count(TG_OUTCOME_PASS);
    size_t ignored = count(TG_OUTCOME_SKIP);
    if (passed + ignored == 0 && marks_ >= totals.passed + totals.ignored) {
        passed = totals.passed;
        ignored = totals.ignored;
        for (size_t i = 0; i < passed + ignored; ++i)
            builder.add_test({package_,
                              fmt::format("(unnamed {})", ++unnamed),
                              {Attempt{i < passed ? TG_OUTCOME_PASS : TG_OUTCOME_SKIP}},
                              true});
    }
    if (passed + ignored != totals.passed + totals.ignored || count(TG_OUTCOME_FAIL) != totals.failed)
        builder.add_problem(Problem::Kind::incomplete, package_,
                            "the totals disagree with the tests that are shown");
}

void LibtestRun::report_early_end(ReportBuilder &builder, bool exited) {
    const size_t blamed = overflown_ != not_found ? overflown_ : exited ? pending_ : not_found;
    if (blamed == not_found || in_captured_output()) {
        builder.add_problem(Problem::Kind::incomplete, package_,
                            saw_other_totals_
                                ? "the totals disagree with the number of tests that were to run"
                                : "the test binary's output stops before its totals",
                            output_.take());
        return;
    }
    results_[blamed].outcome = TG_OUTCOME_FAIL;
    if (pending_ != blamed)
        results_[blamed].output.append(output_.take());
    builder.add_problem(
        Problem::Kind::cut_short, package_,
        fmt::format("{} ended the test binary, so other tests may not have run", results_[blamed].name));
}

bool LibtestRun::close(ReportBuilder &builder, bool exited, size_t &unnamed) {
    builder.recognise(Dialect::rust);
    if (totals_) {
        reconcile(builder, unnamed);
        builder.add_package({package_});
    } else {
        report_early_end(builder, exited);
    }
    bool failed = !totals_ || totals_->failed > 0;
    for (Result &result : results_) {
        if (result.outcome == TG_OUTCOME_UNKNOWN)
            continue;
        Attempt attempt{.outcome = result.outcome, .seconds = result.seconds};
        if (is_failure(result.outcome)) {
            // Uncaptured output from several threads belongs to no one test.
            attempt.detail = result.output.empty() ? output_.take() : result.output.take();
            failed = true;
        }
        builder.add_attempt(package_, result.name, std::move(attempt));
    }
    return failed;
}

} // namespace tg
