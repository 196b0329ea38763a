#include "results/meson_log.h"

#include <algorithm>

#include "base/error.h"
#include "results/executable_cases.h"

namespace tg {
namespace {

tg_outcome outcome_of(std::string_view result) {
    if (result == "OK" || result == "EXPECTEDFAIL")
        return TG_OUTCOME_PASS;
    if (result == "SKIP" || result == "IGNORED")
        return TG_OUTCOME_SKIP;
    return result == "TIMEOUT" ? TG_OUTCOME_TIMEOUT : TG_OUTCOME_FAIL;
}

} // namespace

void MesonLogReader::load_projects() {
    if (file_.empty())
        return;
    std::string text;
    try {
        text = read_file(file_.parent_path().parent_path() / "meson-info" / "intro-projectinfo.json");
    } catch (const Error &) {
        return; // the log has left its build directory
    }
    JsonLineParser parser;
    const auto info = parser.parse(text);
    simdjson::dom::array subprojects;
    if (!info || (*info)["subprojects"].get(subprojects) != simdjson::SUCCESS)
        return;
    projects_.push_back(meson_project_name(text_of((*info)["descriptive_name"])));
    for (const auto subproject : subprojects) {
        projects_.push_back(meson_project_name(text_of(subproject["name"])));
        projects_.push_back(meson_project_name(text_of(subproject["descriptive_name"])));
    }
}

bool MesonLogReader::read(JsonObject record) {
    const std::string_view name = text_of(record["name"]);
    const std::string_view result = text_of(record["result"]);
    if (name.empty() || result.empty() || record["returncode"].error() != simdjson::SUCCESS)
        return false;
    if (!std::exchange(saw_record_, true))
        load_projects();
    builder_.recognise(Dialect::meson);
    builder_.report.has_timestamps = true;

    TestId id = meson_identity(name, package_.empty() && !projects_.empty() ? projects_.front() : package_);
    // A test's own name can look like a prefix.
    if (id.name != name && !projects_.empty() && std::ranges::find(projects_, id.package) == projects_.end())
        id = {package_.empty() ? projects_.front() : meson_project_name(package_), std::string(name)};

    Attempt attempt{.outcome = outcome_of(result),
                    .interrupted = result == "INTERRUPT",
                    .seconds = std::max(0.0, value_or_empty<double>(record["duration"]))};
    if (result == "UNEXPECTEDPASS")
        attempt.detail = "The test passed, but it is marked should_fail.";
    add_executable_cases(attempt, id.name,
                         {text_of(record["stdout"]), text_of(record["stderr"]),
                          value_or_empty<int64_t>(record["returncode"]), result != "FAIL"});
    if (attempt.interrupted)
        builder_.add_problem(Problem::Kind::incomplete, id.package, "the run was interrupted");
    builder_.add_attempt(id.package, id.name, std::move(attempt));
    return true;
}

bool MesonLogReader::read_damaged(std::string_view line) {
    constexpr std::string_view start = R"({"name": ")";
    const bool is_record = line.starts_with(start) && (saw_record_ || contains(line, R"(", "stdout": ")"));
    if (!is_record && !(saw_record_ && start.starts_with(line)))
        return false;
    // No detail: a record holds the test's whole environment.
    builder_.recognise(Dialect::meson);
    builder_.add_problem(Problem::Kind::incomplete, package_, "a test's record is cut off or damaged");
    return true;
}

} // namespace tg
