#include "results/junit_reader.h"

#include <algorithm>

#include <fmt/core.h>

namespace tg {
namespace {

using Attributes = XmlStream::Attributes;

// Enough of each end of an executable's output to find its cases in.
constexpr size_t kept_executable_output = size_t{4} << 20;
// A suite's name is repeated in each of its tests.
constexpr size_t longest_suite_name = 4096;

const char *find_attribute(Attributes attributes, std::string_view name) {
    for (; *attributes != nullptr; attributes += 2) {
        if (*attributes == name)
            return attributes[1];
    }
    return nullptr;
}

std::string_view attribute(Attributes attributes, std::string_view name) {
    const char *value = find_attribute(attributes, name);
    return value != nullptr ? value : "";
}

size_t count_attribute(Attributes attributes, std::string_view name) {
    std::string_view value = trim(attribute(attributes, name));
    return std::min<size_t>(consume_count(value).value_or(0), UINT32_MAX);
}

// Some writers can be told only by which attributes they write, and in what order.
bool has_exactly(Attributes attributes, std::string_view names) {
    for (; *attributes != nullptr; attributes += 2) {
        if (consume_word(names) != *attributes)
            return false;
    }
    return names.empty();
}

std::string without_colour(std::string_view text) {
    return text.find(escape_stand_in) == not_found ? std::string(text) : strip_colour(text);
}

Dialect report_dialect(JunitDialect dialect) {
    switch (dialect) {
    case JunitDialect::pytest:
        return Dialect::pytest;
    case JunitDialect::gotestsum:
        return Dialect::go;
    case JunitDialect::nextest:
        return Dialect::rust;
    case JunitDialect::meson:
        return Dialect::meson;
    case JunitDialect::ctest:
        return Dialect::ctest;
    default:
        return Dialect::other;
    }
}

} // namespace

void JunitReader::open_suite(std::string_view element, Attributes attributes) {
    JunitSuite suite{without_colour(attribute(attributes, "name").substr(0, longest_suite_name))};
    suite.seconds = parse_seconds(attribute(attributes, "time"));
    suite.claimed_failures = count_attribute(attributes, "failures") + count_attribute(attributes, "errors");
    const size_t tests = count_attribute(attributes, "tests");
    const size_t unrun = count_attribute(attributes, "skipped") + count_attribute(attributes, "disabled");
    suite.claimed_tests = tests - std::min(tests, unrun);
    suite.from_googletest = find_attribute(attributes, "disabled") != nullptr;
    if (find_attribute(attributes, "timestamp") != nullptr)
        builder_.report.has_timestamps = true;

    if (suites_.empty()) {
        root_is_meson_like_ = element == "testsuites" && has_exactly(attributes, "tests errors failures");
        if (has_exactly(attributes, "name tests failures disabled skipped hostname time timestamp"))
            suite.dialect = JunitDialect::ctest;
        else if (element == "testsuites" && suite.name == "truegreen")
            suite.dialect = JunitDialect::truegreen;
        else if (suite.name == "nextest-run" ||
                 (element == "testsuites" && find_attribute(attributes, "uuid") != nullptr))
            suite.dialect = JunitDialect::nextest;
        root_is_ctest_like_ = element == "testsuite";
    } else {
        suite.dialect = suites_.back().dialect;
        if (suite.name.empty() && suites_.size() > 1)
            suite.name = suites_.back().name;
    }
    if (suite.dialect == JunitDialect::plain) {
        if (suite.name == "pytest" || suite.name == "pytest tests" ||
            has_exactly(attributes, "name errors failures skipped tests time timestamp hostname"))
            suite.dialect = JunitDialect::pytest;
        else if (root_is_meson_like_ && suites_.size() == 1 &&
                 (has_exactly(attributes, "name tests errors failures skipped time") ||
                  (suite.from_googletest && std::ranges::count(suite.name, '.') >= 2)))
            suite.dialect = JunitDialect::meson;
    }
    suites_.push_back(std::move(suite));
}

void JunitReader::open_case(Attributes attributes) {
    JunitCase &item = cases_.emplace_back();
    std::string_view other_class;
    for (; *attributes != nullptr; attributes += 2) {
        const std::string_view key = attributes[0];
        const std::string_view value = attributes[1];
        if (key == "name") {
            item.name = without_colour(value);
        } else if (key == "classname") {
            item.classname = without_colour(value);
        } else if (key == "time") {
            item.seconds = parse_seconds(value);
            item.timed = true;
            item.negative_time = value.starts_with('-');
        } else if (key == "status") {
            item.status = value;
        } else if (key == "class") {
            other_class = value;
        } else if ((key == "result" && (value == "skipped" || value == "suppressed")) ||
                   (key == "ignored" && value == "true")) {
            item.skipped = true;
        }
    }
    if (item.classname.empty())
        item.classname = other_class;
    JunitSuite &suite = suites_.back();
    if (root_is_ctest_like_ && suite.dialect == JunitDialect::plain && !item.status.empty() &&
        item.name == item.classname)
        suite.dialect = JunitDialect::ctest;
}

JunitReader::Kind JunitReader::collect(std::string &destination, bool may_hold_cases) {
    destination_ = &destination;
    text_ = may_hold_cases ? Detail(kept_executable_output) : Detail();
    text_.append(destination);
    return Kind::text;
}

JunitReader::Kind JunitReader::open_in_case(std::string_view element, Attributes attributes) {
    JunitCase &item = cases_.back();
    const JunitDialect dialect = suites_.back().dialect;
    const bool runs_executables = dialect == JunitDialect::meson || dialect == JunitDialect::ctest;
    std::vector<JunitFailure> *failures = nullptr;
    if (element == "failure" || element == "error")
        failures = &item.failures;
    else if (element == "flakyFailure" || element == "flakyError" || element == "rerun")
        failures = &item.earlier;
    else if (element == "rerunFailure" || element == "rerunError")
        failures = &item.later;

    if (failures != nullptr) {
        suites_.back().has_failures = true;
        failures->push_back({std::string(attribute(attributes, "type")),
                             std::string(attribute(attributes, "message")),
                             parse_seconds(attribute(attributes, "time"))});
        return collect(failures->back().text);
    }
    if (element == "skipped") {
        item.skipped = true;
        item.skip_message = attribute(attributes, "message");
        // node:test and Catch2 write the failure that they tolerate beside the skip.
        item.expected_to_fail =
            attribute(attributes, "type") == "todo" || item.skip_message.ends_with("!mayfail");
    } else if (element == "system-out" || element == "system-err") {
        return collect(element == "system-out" ? item.output : item.errors, runs_executables);
    } else if (element == "property" && dialect == JunitDialect::truegreen) {
        item.properties.push_back(
            {std::string(attribute(attributes, "name")), std::string(attribute(attributes, "value"))});
        return collect(item.properties.back().text);
    }
    return Kind::other;
}

JunitReader::Kind JunitReader::open_in_suite(std::string_view element, Attributes attributes) {
    JunitSuite &suite = suites_.back();
    if (element == "failure" || element == "error") {
        suite_failure_.assign(attribute(attributes, "message")).append("\n");
        collect(suite_failure_);
        return Kind::suite_failure;
    }
    if (element == "property" && attribute(attributes, "name") == "go.version" &&
        suite.dialect == JunitDialect::plain)
        suite.dialect = JunitDialect::gotestsum;
    else if (suite.dialect == JunitDialect::meson && (element == "system-out" || element == "system-err"))
        return collect(element == "system-out" ? suite.output : suite.errors, true);
    return Kind::other;
}

void JunitReader::open(std::string_view element, Attributes attributes) {
    if (destination_ != nullptr) {
        path_.push_back(Kind::other);
    } else if (element == "testcase") {
        open_case(attributes);
        path_.push_back(Kind::test);
    } else if (!cases_.empty()) {
        path_.push_back(open_in_case(element, attributes));
    } else if (accepts(element)) {
        open_suite(element, attributes);
        path_.push_back(Kind::suite);
    } else {
        path_.push_back(open_in_suite(element, attributes));
    }
}

void JunitReader::text(std::string_view text) {
    if (destination_ != nullptr)
        text_.append(text);
}

void JunitReader::close_suite() {
    JunitSuite suite = std::move(suites_.back());
    suites_.pop_back();
    finish_junit_suite(suite, builder_);
    if (suite.dialect != JunitDialect::plain || suite.has_cases || (suites_.empty() && !recognised_)) {
        builder_.recognise(report_dialect(suite.dialect));
        recognised_ = true;
    }
    if (suite.dialect == JunitDialect::meson)
        builder_.report.hides_failures = true;
    saw_cases_ = saw_cases_ || suite.has_cases;

    const std::string_view package = suite.name.empty() ? package_ : suite.name;
    if (suite.claimed_failures > 0 && !suite.has_failures) {
        builder_.add_problem(Problem::Kind::outside_test, package,
                             fmt::format("the totals claim {}, but no test shows one",
                                         count_of(suite.claimed_failures, "failure")));
        suite.has_failures = true;
    }
    claims_tests_ = claims_tests_ || suite.claimed_tests > 0;
    if (!suites_.empty())
        suites_.back().has_failures = suites_.back().has_failures || suite.has_failures;
    else if (claims_tests_ && !saw_cases_ && !suite.has_failures)
        builder_.add_problem(Problem::Kind::incomplete, package, "the totals claim tests, but none is shown");
}

void JunitReader::close() {
    const Kind kind = path_.back();
    path_.pop_back();
    if (kind == Kind::text || kind == Kind::suite_failure)
        *std::exchange(destination_, nullptr) = text_.take();
    if (kind == Kind::suite_failure) {
        suites_.back().has_failures = true;
        builder_.add_problem(Problem::Kind::outside_test, suites_.back().name,
                             "the suite failed outside its tests", suite_failure_);
    } else if (kind == Kind::test) {
        suites_.back().has_cases = true;
        add_junit_case(std::move(cases_.back()), suites_.back(), package_, builder_);
        cases_.pop_back();
    } else if (kind == Kind::suite) {
        close_suite();
    }
}

void JunitReader::abandon() {
    claims_tests_ = false;
    for (JunitSuite &suite : suites_)
        suite.claimed_tests = suite.claimed_failures = 0;
    while (!path_.empty()) {
        if (path_.back() == Kind::test && cases_.back().failures.empty()) {
            path_.pop_back();
            cases_.pop_back();
        } else {
            close();
        }
    }
    if (!recognised_)
        builder_.recognise(Dialect::other);
}

} // namespace tg
