#include "results/render.h"

#include <charconv>

#include <fmt/format.h>

#include "base/error.h"
#include "base/json_string.h"
#include "results/junit_writer.h"

namespace tg {
namespace {

// `lead` is the punctuation and key that come before the value.
void append_text(std::string &out, std::string_view lead, std::string_view value) {
    out += lead;
    append_json_string(out, value);
}

template <typename Item, typename Append>
void append_list(std::string &out, std::string_view lead, const std::vector<Item> &items, Append append) {
    out += lead;
    out += '[';
    for (const Item &item : items) {
        if (&item != items.data())
            out += ',';
        append(out, item);
        out += '}';
    }
    out += ']';
}

template <typename Result>
void append_result(std::string &out, const Result &result) {
    append_text(out, R"({"outcome":)", outcome_word(result.outcome));
    char number[32];
    out.append(R"(,"seconds":)").append(number, std::to_chars(number, std::end(number), result.seconds).ptr);
    if (!result.detail.empty())
        append_text(out, R"(,"detail":)", result.detail);
}

void append_subtest(std::string &out, const Subtest &subtest) {
    append_result(out, subtest);
    append_text(out, R"(,"test":)", subtest.name);
}

void append_attempt(std::string &out, const Attempt &attempt) {
    append_result(out, attempt);
    if (attempt.cached)
        out += R"(,"cached":true)";
    if (attempt.interrupted)
        out += R"(,"interrupted":true)";
    if (!attempt.subtests.empty())
        append_list(out, R"(,"subtests":)", attempt.subtests, append_subtest);
}

void append_test(std::string &out, const Test &test) {
    append_text(out, R"({"package":)", test.package);
    append_text(out, R"(,"test":)", test.name);
    append_text(out, R"(,"outcome":)", outcome_word(test.outcome()));
    if (is_flaky(test))
        out += R"(,"flaky":true)";
    if (test.ambiguous)
        out += R"(,"ambiguous":true)";
    append_list(out, R"(,"attempts":)", test.attempts, append_attempt);
}

void append_problem(std::string &out, const Problem &problem) {
    append_text(out, R"({"kind":)", problem_word(problem.kind));
    append_text(out, R"(,"package":)", problem.package);
    append_text(out, R"(,"message":)", problem.message);
    if (!problem.detail.empty())
        append_text(out, R"(,"detail":)", problem.detail);
}

std::string render_json(const Report &report, bool summary) {
    const Counts counts = count_tests(report);
    std::string out = fmt::format(R"({{"passed":{},"failed":{},"skipped":{},"flaky":{})", counts.passed,
                                  counts.failed, counts.skipped, counts.flaky);
    append_list(out, R"(,"problems":)", report.problems, append_problem);
    if (report.hides_failures)
        out += R"(,"hides_failures":true)";
    if (!summary) {
        constexpr size_t usual_test_size = 256;
        out.reserve(out.size() + usual_test_size * report.tests.size());
        append_list(out, R"(,"tests":)", report.tests, append_test);
    }
    out += "}\n";
    return out;
}

void write_test(std::string &out, const Test &test) {
    const auto to = std::back_inserter(out);
    fmt::format_to(to, "{:<8}{}{}{}", outcome_word(test.outcome()), printable(test.package),
                   test.package.empty() ? "" : " ", printable(test.name));
    if (test.attempts.size() > 1)
        fmt::format_to(to, " ({}{} attempts)", is_flaky(test) ? "flaky, " : "", test.attempts.size());
    if (test.attempts.back().interrupted)
        out += " (interrupted)";
    out += '\n';
    for (const Subtest &subtest : test.attempts.back().subtests) {
        if (is_failure(subtest.outcome))
            fmt::format_to(to, "{:<10}{}\n", outcome_word(subtest.outcome), printable(subtest.name));
    }
}

std::string render_text(const Report &report, bool summary) {
    std::string out;
    for (size_t i = 0; !summary && i < report.tests.size(); ++i)
        write_test(out, report.tests[i]);
    for (const Problem &problem : report.problems)
        out += fmt::format("problem {}{}{}\n", printable(problem.package),
                           problem.package.empty() ? "" : ": ", printable(problem.message));
    if (report.hides_failures)
        out += "note    Meson's JUnit can show a timeout as a pass. Read meson-logs/testlog.json instead.\n";
    const Counts counts = count_tests(report);
    return out + fmt::format("{} passed, {} failed, {} skipped, {} flaky, {}\n", counts.passed, counts.failed,
                             counts.skipped, counts.flaky, count_of(report.problems.size(), "problem"));
}

} // namespace

std::string render(const Report &report, tg_format format, bool summary) {
    if (format == TG_FORMAT_JSON)
        return render_json(report, summary);
    if (format == TG_FORMAT_JUNIT)
        return write_junit(report);
    if (format != TG_FORMAT_TEXT)
        fail(TG_ERROR_ARGUMENT, "a report renders only as text, JSON or JUnit");
    return render_text(report, summary);
}

} // namespace tg
