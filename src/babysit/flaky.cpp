// Tells a flaky failure from a real one. A wrong guess costs a re-run or an iteration, never a merge.
#include <algorithm>
#include <map>

#include "babysit/observer.h"
#include "forge/job_output.h"

namespace tg::babysit {
namespace {

struct KnownFlakes {
    const Quarantine &local;
    Quarantine base;
    int64_t now_unix;

    bool has(std::string_view package, std::string_view test) const {
        return local.contains(package, test, nullptr, now_unix) ||
               base.contains(package, test, nullptr, now_unix);
    }
};

Quarantine quarantine_on(Forge &forge, const std::string &branch) {
    for (const char *path : {".truegreen/flaky-tests.json", ".assay/flaky-tests.json"}) {
        const std::optional<std::string> text = forge.file(branch, path);
        try {
            if (text)
                return Quarantine::parse(*text, path);
        } catch (const Error &) {
            break; // the gate reports a broken quarantine; here it excuses nothing
        }
    }
    return {};
}

// A Go test fails along with its subtests, so the innermost failures decide.
bool is_known(const Test &test, const KnownFlakes &known) {
    Strings failed{test.name};
    for (const Subtest &subtest : test.attempts.back().subtests)
        if (is_failure(subtest.outcome))
            failed.push_back(subtest.name);
    std::ranges::sort(failed);
    return std::ranges::all_of(failed, [&](const std::string &name) {
        const auto inner = std::ranges::lower_bound(failed, name + "/");
        return (inner != failed.end() && inner->starts_with(name + "/")) || known.has(test.package, name);
    });
}

// How many of the reports have failures; nullopt if any failure is not a known flake.
std::optional<size_t> count_flaky(const std::vector<Report> &reports, const KnownFlakes &known) {
    size_t count = 0;
    for (const Report &report : reports) {
        bool has_failure = false;
        for (const Test &test : report.tests) {
            has_failure |= is_failure(test.outcome());
            if (is_failure(test.outcome()) && !is_known(test, known))
                return std::nullopt;
        }
        if (report.recognised && !report.problems.empty())
            return std::nullopt;
        count += has_failure ? 1 : 0;
    }
    return count;
}

} // namespace

bool only_flaky_failed(const Task &task, Forge &forge, const Checks &failed, const Quarantine &quarantine,
                       Moment now) {
    // A matrix cancels its other jobs when one fails.
    std::map<int64_t, std::vector<const Check *>> runs;
    for (const Check &check : failed)
        if (std::vector<const Check *> &jobs = runs[check.run]; check.state == Check::State::failure)
            jobs.push_back(&check);
    if (runs.contains(0))
        return false;
    const KnownFlakes known{quarantine, quarantine_on(forge, task.base), now.count() / 1000};
    if (known.local.entries().empty() && known.base.entries().empty())
        return false;

    return std::ranges::all_of(runs, [&](const auto &run) {
        const auto &[id, jobs] = run;
        const std::optional<size_t> stored = count_flaky(forge.reports(id), known);
        if (jobs.empty() || !stored)
            return false;
        std::vector<Report> logs;
        for (const Check *job : jobs)
            logs.push_back(forge::report_in(job->log));
        return *stored >= jobs.size() || count_flaky(logs, known) == jobs.size();
    });
}

} // namespace tg::babysit
