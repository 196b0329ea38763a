#include "babysit/babysitter.h"

#include <algorithm>
#include <strings.h>

#include "babysit/wording.h"
#include "forge/open.h"
#include "workspace/workspace.h"

namespace tg::babysit {
namespace {

using namespace std::chrono_literals;

Policy policy_from(const Options &options) {
    Policy policy{.needs_approval = options.text("policy") == "after-approval",
                  .max_iterations = options.integer("max-iterations"),
                  .max_reruns = options.integer("max-reruns"),
                  .poll = options.duration("poll"),
                  .deadline = options.duration("deadline"),
                  .ci_grace = options.duration("ci-grace"),
                  .settle = options.duration("steady"),
                  .merge_method = options.text("merge-method"),
                  .protected_paths = options.list("protect")};
    if (policy.poll == 0ms)
        fail(TG_ERROR_ARGUMENT, "the option 'poll' must be more than zero");
    if (!options.is_set("steady"))
        policy.settle = std::max(std::min<Duration>(policy.poll, 1s),
                                 std::min(policy.ci_grace, std::max<Duration>(2 * policy.poll, 2s)));
    return policy;
}

Thread issue_from(const Options &options) {
    Thread issue{options.integer("issue"), true, options.text("issue-repo")};
    if (strcasecmp(issue.repo.c_str(), options.text("repo").c_str()) == 0)
        issue.repo.clear();
    if (!issue.repo.empty())
        forge::check_repository_name(issue.repo);
    return issue;
}

std::string describe_origin(int64_t pull, const Thread &issue) {
    Strings parts;
    if (pull != 0)
        parts.push_back(fmt::format("pull request {}", pull));
    if (issue.number != 0)
        parts.push_back(
            fmt::format("issue {}{}{}", printable(issue.repo), issue.repo.empty() ? "" : "#", issue.number));
    return join(parts, " and ");
}

} // namespace

Moment current_moment() {
    return std::chrono::duration_cast<Moment>(std::chrono::system_clock::now().time_since_epoch());
}

Babysitter open_babysitter(const Options &options, std::string_view saved, std::string_view name) {
    const Workspace workspace = open_workspace(options);
    Babysitter babysitter{
        {}, policy_from(workspace.options), Quarantine::load(workspace.quarantine_file()), workspace.options};
    const Path quarantine = workspace.quarantine_file().lexically_relative(workspace.root);
    babysitter.policy.protected_paths.push_back(quarantine.native());

    const int64_t pull = options.integer("pr");
    const Thread issue = issue_from(options);
    const std::string origin = describe_origin(pull, issue);
    if (saved.empty() && origin.empty())
        fail(TG_ERROR_ARGUMENT, "one of the options 'pr' and 'issue' is required");
    Task &task = babysitter.task;
    task = saved.empty() ? start_task(pull, issue, babysitter.policy, current_moment())
                         : decode_task(saved, name);
    if (const std::string saved_origin = describe_origin(task.first_pull, task.issue);
        !origin.empty() && origin != saved_origin)
        fail(TG_ERROR_ARGUMENT, "{} is for {}, not {}", name, saved_origin, origin);
    return babysitter;
}

Findings findings_of(const Babysitter &babysitter) {
    const Task &task = babysitter.task;
    const std::string subject =
        task.last_pull != 0 ? describe_origin(task.last_pull, {}) : describe_origin(0, task.issue);
    Findings findings;
    if (task.phase == TG_PHASE_PARKED)
        findings.add({.kind = task.reason,
                      .subject = subject,
                      .message = "parked: " + task.detail,
                      .advice = parking_advice(task.reason)});
    else if (task.phase == TG_PHASE_DONE)
        findings.add({"merged", TG_SEVERITY_NOTE, subject,
                      fmt::format("merged as {}; {}", task.merge_commit, task.detail)});
    else
        findings.add(
            {"waiting", TG_SEVERITY_NOTE, subject,
             fmt::format("in {}{}{}", phase_name(task.phase), task.detail.empty() ? "" : ": ", task.detail)});
    if (!babysitter.withheld.empty())
        findings.add({"dry-run", TG_SEVERITY_NOTE, subject, "would " + babysitter.withheld});
    for (const std::string &warning : task.warnings)
        findings.add({"forge", TG_SEVERITY_WARNING, subject, warning});
    for (const std::string &name : task.optional_checks)
        findings.add({"check-optional", TG_SEVERITY_WARNING, name, "is not green, and is not required"});

    findings.fields = {{"state", std::string(phase_name(task.phase))},
                       {"reason", task.reason},
                       {"merge_commit", task.merge_commit}};
    findings.counters = {{"iterations", task.iterations}};
    conclude(findings, babysitter.options);
    if (!task.is_finished() || !babysitter.withheld.empty())
        findings.verdict = TG_VERDICT_WAITING;
    return findings;
}

std::string prometheus_text(const std::map<std::string, int64_t> &counters) {
    std::string text;
    std::string last_family;
    for (const auto &[name, value] : counters) {
        // Timings are kept in milliseconds, and Prometheus wants seconds.
        const size_t unit = name.find("_milliseconds_");
        const bool is_timing = unit != std::string::npos;
        const std::string family =
            is_timing ? name.substr(0, unit) + "_seconds" : name.substr(0, name.find('{'));
        if (std::exchange(last_family, family) != family)
            text +=
                fmt::format("# TYPE truegreen_babysit_{} {}\n", family, is_timing ? "summary" : "counter");
        if (is_timing && name.ends_with("_sum"))
            text += fmt::format("truegreen_babysit_{}_sum {}.{:03}\n", family, value / 1000, value % 1000);
        else
            text += fmt::format("truegreen_babysit_{} {}\n", is_timing ? family + "_count" : name, value);
    }
    return text;
}

} // namespace tg::babysit
