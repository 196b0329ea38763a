#include "results/executable_cases.h"

#include <algorithm>

#include <fmt/core.h>

#include "results/tap.h"

namespace tg {
namespace {

struct Cases {
    std::vector<Subtest> all;
    bool whole = true; // every case that was announced has a result
};

tg_outcome outcome_of_tag(std::string_view tag) {
    if (tag == "[       OK ] ")
        return TG_OUTCOME_PASS;
    if (tag == "[  FAILED  ] " || tag == "[  ERROR   ] ")
        return TG_OUTCOME_FAIL;
    return tag == "[  SKIPPED ] " ? TG_OUTCOME_SKIP : TG_OUTCOME_UNKNOWN;
}

// The lines of cmocka and GoogleTest, whose tags may follow output that had no newline.
Cases read_bracketed(std::string_view text) {
    constexpr size_t tag_size = 13;
    Cases cases;
    size_t announced = 0;
    bool in_group = false;
    std::optional<std::string_view> running;
    Detail detail;
    while (!text.empty()) {
        const std::string_view line = consume_line(text);
        const std::string_view tagged =
            line.substr(std::min(line.size(), std::min(line.find("[ "), line.find("[="))));
        const std::string_view tag = tagged.substr(0, tag_size);
        const std::string_view rest = tagged.substr(tag.size());
        if (tag == "[==========] ") {
            std::string_view count = after(rest, "Running ");
            cases.whole = cases.whole && !running && in_group == count.empty();
            in_group = !count.empty();
            announced += consume_count(count).value_or(0);
        } else if (tag == "[ RUN      ] ") {
            cases.whole = cases.whole && !running;
            running = rest;
            detail.clear();
        } else if (const tg_outcome outcome = outcome_of_tag(tag);
                   running && outcome != TG_OUTCOME_UNKNOWN &&
                   before(before(rest, " ("), ", where ") == *running) {
            cases.all.push_back(
                {std::string(*running), outcome, 0, is_failure(outcome) ? detail.take() : ""});
            running.reset();
        } else if (running) {
            detail.append_line(line);
        }
    }
    cases.whole = cases.whole && !running && !in_group && announced == cases.all.size();
    return cases;
}

Cases read_tap(std::string_view text) {
    ReportBuilder builder;
    TapReader reader(builder, "");
    while (!text.empty())
        reader.read(consume_line(text));
    reader.finish();
    Cases cases{{}, builder.report.problems.empty()};
    for (Test &test : builder.report.tests) {
        Attempt &attempt = test.attempts.back();
        cases.all.push_back(
            {std::move(test.name), attempt.outcome, attempt.seconds, std::move(attempt.detail)});
    }
    return cases;
}

bool shows_another_failure(std::string_view text) {
    return contains(text, "Sanitizer: ") || contains(text, ": runtime error: ") ||
           contains(text, "] GROUP SETUP") || contains(text, "] GROUP TEARDOWN") ||
           contains(text, " bytes left out]");
}

} // namespace

void add_executable_cases(Attempt &attempt, std::string_view test, const ExecutableOutput &executable) {
    const std::string output = strip_colour(executable.output);
    Cases cases = contains(output, "[ RUN      ] ") ? read_bracketed(output)
                  : contains(output, "1..")         ? read_tap(output)
                                                    : Cases();
    const auto failed = [](const Subtest &subtest) { return is_failure(subtest.outcome); };
    // cmocka exits with the number of failures, most others with 1, and a TAP program may exit with 0.
    const int64_t code = executable.exit_code.value_or(1);
    const bool accounted = attempt.outcome == TG_OUTCOME_FAIL && cases.whole &&
                           !executable.ended_abnormally &&
                           (code == 0 || code == 1 || code == std::ranges::count_if(cases.all, failed)) &&
                           !shows_another_failure(output) && !shows_another_failure(executable.errors);
    if (!accounted)
        std::erase_if(cases.all, failed);
    for (Subtest &subtest : cases.all)
        subtest.name = fmt::format("{}/{}", test.substr(0, longest_parent_name), subtest.name);
    attempt.subtests = std::move(cases.all);
    if (is_failure(attempt.outcome))
        attempt.detail = join_details(join_details(attempt.detail, output), executable.errors);
}

} // namespace tg
