#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/hash.h"
#include "kube/calls.h"
#include "kube/checks.h"
#include "kube/storm.h"

namespace tg::kube {
namespace {

using namespace std::chrono_literals;

constexpr Duration immediate_requeue = 100ms;
constexpr Duration poll_interval = 100ms;
// A small Go map comes out in the same order as often as 7 times in 8, so a few quiet passes prove little.
constexpr int confirmations_after_reordering = 40;

int64_t integer_of(const Value &value) {
    int64_t number = 0;
    std::from_chars(value.text.data(), value.text.data() + value.text.size(), number);
    return number;
}

bool is_builtin_reporter(const ObjectName &name) {
    return (name.group() == "apps" && name.kind != "ControllerRevision") ||
           (name.group() == "policy" && name.kind == "PodDisruptionBudget") ||
           (name.group().empty() && name.kind == "ReplicationController");
}

// The latest generation that the status speaks of, at its top or in a condition.
std::optional<int64_t> observed_generation(const Value &object) {
    const Value &status = object["status"];
    if (status["observedGeneration"].is_set())
        return integer_of(status["observedGeneration"]);
    std::optional<int64_t> latest;
    for (const Value &condition : status["conditions"].items)
        if (condition["observedGeneration"].is_set())
            latest = std::max(latest.value_or(0), integer_of(condition["observedGeneration"]));
    return latest;
}

class ConvergeCheck {
public:
    ConvergeCheck(Target target, Options options)
        : options_(std::move(options)), family_(std::move(target.name), options_.list("child-kind")),
          reports_generation_(target.reports_generation || is_builtin_reporter(family_.name())) {}

    Task<Findings> run() {
        deadline_ = now() + options_.duration("timeout");
        co_await family_.read(0, is_nudging_);
        for (bool goes_on = true; goes_on;) {
            ++pass_;
            goes_on = co_await act();
            if (goes_on)
                goes_on = co_await judge_pass();
        }
        if (is_nudging_ && family_.target().is_set())
            co_await patch(std::nullopt);
        co_return conclusion();
    }

private:
    Finding &report(std::string kind, tg_severity severity, std::string message) {
        findings_.add({std::move(kind), severity, family_.name().subject(), std::move(message)});
        return findings_.items.back();
    }

    void require_target() const {
        if (!family_.was_seen())
            fail(TG_ERROR_NOT_FOUND, "{} does not exist", family_.name().subject());
    }

    // These return whether the check goes on.
    Task<bool> act() {
        if (!is_nudging_) {
            // Confirmations past the first are for chance, not for time.
            if (pass_ > 1 && quiet_passes_ < 2)
                co_await wait_until(next_second_);
            const Reply reply = co_await call("reconcile", Fields().add("pass", int64_t{pass_}));
            next_second_ = now() + second_gap;
            is_nudging_ = pass_ == 1 && reply.status == TG_REPLY_UNSUPPORTED;
            const std::optional<int64_t> requeue = reply.fields.integer("requeue_after_ms");
            requeues_ = requeue && *requeue < immediate_requeue.count();
            if (reply.ok())
                co_return true;
            if (!is_nudging_) {
                const bool hidden = family_.secrets().appear_in(reply.message);
                report("reconcile-error", TG_SEVERITY_ERROR,
                       fmt::format("The reconciler failed on pass {}: {}", pass_,
                                   hidden ? "its message quotes a Secret, and is hidden" : reply.message));
                co_return false;
            }
        }
        co_return co_await nudge();
    }

    Task<> patch(std::optional<std::string> value) {
        Fields fields;
        add_name(fields, family_.name(), 0);
        const Reply reply = co_await call("patch", std::move(fields.add("body", nudge_patch(value))));
        require_ok(reply, "patch");
    }

    Task<bool> nudge() {
        require_target();
        if (family_.target().is_set())
            co_await patch(random_digest().hex());
        co_await wait_for(second_gap);
        for (bool waited = false;; waited = true) {
            const std::vector<Value> objects = co_await get_objects(std::vector(1, family_.name()));
            const std::optional<int64_t> observed = observed_generation(objects.front());
            const int64_t generation = integer_of(objects.front()["metadata"]["generation"]);
            reports_generation_ = reports_generation_ || observed;
            if (!reports_generation_ || observed.value_or(0) >= generation) {
                // A controller that has only now caught up has not yet had time to misbehave.
                if (waited)
                    co_await wait_for(second_gap);
                co_return true;
            }
            if (now() >= deadline_) {
                report(
                    "stale-generation", TG_SEVERITY_ERROR,
                    fmt::format("Its generation is {}, but when time ran out its observedGeneration was {}.",
                                generation, observed ? std::to_string(*observed) : "not set"))
                    .advice = "Check that its controller is running, or raise the timeout.";
                co_return false;
            }
            co_await wait_for(poll_interval);
        }
    }

    Task<bool> judge_pass() {
        const std::vector<Write> writes = co_await family_.read(pass_, is_nudging_);
        require_target();
        writes_.insert(writes_.end(), writes.begin(), writes.end());
        // A reconciler's first pass only sets the version that the second must leave alone.
        const bool is_quiet = writes.empty() && !requeues_ && (pass_ > 1 || is_nudging_);
        quiet_passes_ = is_quiet ? quiet_passes_ + 1 : 0;
        if (quiet_passes_ >= quiet_passes_needed())
            co_return false;
        const bool out_of_time = is_nudging_ && now() >= deadline_;
        if (!is_quiet && (pass_ >= options_.integer("max-steps") || (out_of_time && pass_ > 1))) {
            report_unconverged(!writes.empty());
            co_return false;
        }
        if (out_of_time) {
            report("unobserved", TG_SEVERITY_ERROR, "Time ran out before it had been quiet for long enough.")
                .advice = "Raise the timeout.";
            judged_ = false;
        }
        co_return !out_of_time;
    }

    int64_t quiet_passes_needed() const {
        const int64_t confirmations = options_.integer("confirmations");
        if (is_nudging_)
            return 2 + confirmations;
        const bool reordered = std::ranges::any_of(writes_, [](const Write &write) {
            return write.pass > 1 && std::ranges::any_of(write.changes, &Change::reordered);
        });
        return 1 + std::max<int64_t>(confirmations, reordered ? confirmations_after_reordering : 0);
    }

    void report_unconverged(bool wrote) {
        if (wrote)
            std::ranges::move(report_storm(family_, writes_, pass_), std::back_inserter(findings_.items));
        if (requeues_)
            report("endless-requeue", TG_SEVERITY_ERROR,
                   fmt::format("The reconciler still asked for an immediate requeue on pass {}.", pass_));
    }

    // What a green verdict would otherwise leave unsaid.
    void qualify_convergence() {
        if (!family_.blind_spot().empty()) {
            report("unobserved", TG_SEVERITY_ERROR,
                   "Some of its children could not be listed: " + family_.blind_spot())
                .advice = "Allow listing them, or name the kinds that it owns with child-kind.";
            judged_ = false;
        }
        if (!family_.target().is_set())
            report("deleted", TG_SEVERITY_NOTE, "Its deletion finished, and it stayed deleted.");
        else if (const Value &metadata = family_.target()["metadata"]; metadata["deletionTimestamp"].is_set())
            report("unfinished-deletion", TG_SEVERITY_WARNING,
                   "It is quiet, but its deletion still waits for the finalizers " +
                       dump(metadata["finalizers"]) + ".");
        else if (is_nudging_ && !reports_generation_)
            report("unconfirmed", TG_SEVERITY_WARNING,
                   "It is quiet, but it has no observedGeneration to show that a controller saw it.");
    }

    Findings conclusion() {
        if (findings_.items.empty())
            qualify_convergence();
        findings_.counters = {
            {"passes", pass_}, {"writes", std::ssize(writes_)}, {"children", family_.child_count()}};
        conclude(findings_, options_, judged_);
        return std::move(findings_);
    }

    Options options_;
    Family family_;
    bool reports_generation_;
    bool is_nudging_ = false;
    bool requeues_ = false;
    bool judged_ = true;
    int pass_ = 0;
    int quiet_passes_ = 0;
    Instant deadline_;
    Instant next_second_;
    std::vector<Write> writes_;
    Findings findings_;
};

Task<Findings> run(Target target, Options options) {
    ConvergeCheck check(std::move(target), std::move(options));
    co_return co_await check.run();
}

} // namespace

Task<Findings> check_convergence(const Target &target, const Options &options) {
    if (options.integer("max-steps") < 2)
        fail(TG_ERROR_ARGUMENT, "'max-steps' must be at least 2, since convergence compares two passes");
    if (options.integer("confirmations") < 1 || options.integer("confirmations") > 10000)
        fail(TG_ERROR_ARGUMENT, "'confirmations' must be from 1 to 10000");
    if (target.name.api_version.empty() || target.name.kind.empty() || target.name.name.empty())
        fail(TG_ERROR_ARGUMENT, "the target needs an API version, a kind and a name");
    return run(target, options);
}

std::string nudge_patch(const std::optional<std::string> &value) {
    return fmt::format(R"({{"metadata":{{"annotations":{{"{}":{}}}}}}})", nudge_annotation,
                       value ? quote(*value) : "null");
}

} // namespace tg::kube
