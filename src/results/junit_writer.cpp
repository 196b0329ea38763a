#include "results/junit_writer.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "results/junit_own.h"

namespace tg {
namespace {

// Safe as text and, with its line breaks escaped, as an attribute's value.
std::string escape(std::string_view bytes, bool keep_lines = false) {
    const std::string text = valid_utf8(bytes);
    std::string escaped;
    for (const char c : text) {
        if (c == '<')
            escaped += "&lt;";
        else if (c == '>')
            escaped += "&gt;";
        else if (c == '&')
            escaped += "&amp;";
        else if (c == '"')
            escaped += "&quot;";
        else if (c == '\r' || (!keep_lines && (c == '\n' || c == '\t')))
            escaped += fmt::format("&#{};", static_cast<int>(c));
        else if (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t')
            escaped += printable({&c, 1});
        else if ((c == '\xbe' || c == '\xbf') &&
                 escaped.ends_with("\xef\xbf")) // XML forbids U+FFFE and U+FFFF
            escaped += '\xbd';
        else
            escaped += c;
    }
    return escaped;
}

struct Totals {
    size_t tests = 0;
    size_t failures = 0;
    size_t errors = 0;
    size_t skipped = 0;
    double seconds = 0;
};

struct Suite {
    Totals totals;
    std::string cases;
};

template <typename... Args>
void write(std::string &out, fmt::format_string<Args...> format, Args &&...args) {
    fmt::format_to(std::back_inserter(out), format, std::forward<Args>(args)...);
}

bool needs_properties(const Test &test) {
    const Attempt &attempt = test.attempts.front();
    return test.attempts.size() > 1 || test.ambiguous || attempt.cached || is_failure(attempt.outcome) ||
           !attempt.subtests.empty();
}

void write_properties(std::string &out, const Test &test) {
    const auto property = [&](std::string_view name, const std::string &value, std::string_view text) {
        write(out,
              R"(        <property name="{}" value="{}">{}</property>)"
              "\n",
              name, escape(value), escape(text, true));
    };
    out += "      <properties>\n";
    if (test.ambiguous)
        property(ambiguous_property, "true", {});
    for (const Attempt &attempt : test.attempts) {
        property(attempt_property,
                 fmt::format("{} {}{}{}", outcome_word(attempt.outcome), attempt.seconds,
                             attempt.cached ? " cached" : "", attempt.interrupted ? " interrupted" : ""),
                 attempt.detail);
        for (const Subtest &subtest : attempt.subtests)
            property(subtest_property,
                     fmt::format("{} {} {}", outcome_word(subtest.outcome), subtest.seconds, subtest.name),
                     subtest.detail);
    }
    out += "      </properties>\n";
}

// Surefire's elements, which other tools know.
void write_failures(std::string &out, const Test &test) {
    bool first = is_failure(test.outcome());
    for (const Attempt &attempt : test.attempts) {
        if (!is_failure(attempt.outcome))
            continue;
        const std::string_view message = attempt.interrupted                     ? "did not finish"
                                         : attempt.outcome == TG_OUTCOME_TIMEOUT ? "timed out"
                                                                                 : "failed";
        if (std::exchange(first, false))
            write(out,
                  R"(      <failure type="{}" message="{}">{}</failure>)"
                  "\n",
                  outcome_word(attempt.outcome), message, escape(attempt.detail, true));
        else
            write(out,
                  R"(      <{0} type="{1}" message="{2}"><stackTrace>{3}</stackTrace></{0}>)"
                  "\n",
                  is_failure(test.outcome()) ? "rerunFailure" : "flakyFailure", outcome_word(attempt.outcome),
                  message, escape(attempt.detail, true));
    }
}

void write_test(Suite &suite, const Test &test, const Excuse &excuse) {
    const std::string reason = excuse && is_failure(test.outcome()) ? excuse(test) : "";
    const bool skipped = test.outcome() == TG_OUTCOME_SKIP || !reason.empty();
    const double seconds = test.attempts.back().seconds;
    ++suite.totals.tests;
    suite.totals.seconds += seconds;
    suite.totals.skipped += skipped ? 1 : 0;
    suite.totals.failures += !skipped && is_failure(test.outcome()) ? 1 : 0;

    std::string &out = suite.cases;
    write(out, R"(    <testcase classname="{}" name="{}" time="{:.6f}")", escape(test.package),
          escape(test.name), seconds);
    if (!skipped && !needs_properties(test)) {
        out += "/>\n";
        return;
    }
    out += ">\n";
    if (needs_properties(test))
        write_properties(out, test);
    if (skipped)
        write(out,
              R"(      <skipped message="{}"/>)"
              "\n",
              escape(reason));
    if (reason.empty())
        write_failures(out, test);
    out += "    </testcase>\n";
}

void write_problem(Suite &suite, const Problem &problem) {
    ++suite.totals.tests;
    ++suite.totals.errors;
    write(suite.cases,
          R"(    <testcase classname="{}" name="[{}]" time="0">)"
          "\n",
          escape(problem.package), escape(problem.message));
    write(suite.cases,
          R"(      <error type="{}{}" message="{}">{}</error>)"
          "\n    </testcase>\n",
          problem_type_prefix, problem_word(problem.kind), escape(problem.message),
          escape(problem.detail, true));
}

void write_start(std::string &out, std::string_view tag, std::string_view name, const Totals &totals) {
    write(out,
          R"({} name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.6f}">)"
          "\n",
          tag, escape(name), totals.tests, totals.failures, totals.errors, totals.skipped, totals.seconds);
}

} // namespace

std::string write_junit(const Report &report, const Excuse &excuse) {
    std::map<std::string_view, Suite> suites;
    std::vector<std::string_view> order;
    const auto suite_of = [&](std::string_view package) -> Suite & {
        const auto [entry, is_new] = suites.try_emplace(package);
        if (is_new)
            order.push_back(package);
        return entry->second;
    };
    for (const Test &test : report.tests)
        write_test(suite_of(test.package), test, excuse);
    for (const Problem &problem : report.problems)
        write_problem(suite_of(problem.package), problem);

    Totals all;
    for (const auto &[package, suite] : suites) {
        const Totals &part = suite.totals;
        all = {all.tests + part.tests, all.failures + part.failures, all.errors + part.errors,
               all.skipped + part.skipped, all.seconds + part.seconds};
    }
    std::string out = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
    write_start(out, "<testsuites", "truegreen", all);
    for (const std::string_view package : order) {
        const Suite &suite = suites[package];
        write_start(out, "  <testsuite", package, suite.totals);
        out.append(suite.cases).append("  </testsuite>\n");
    }
    out += "</testsuites>\n";
    return out;
}

} // namespace tg
