#include "gate/recorder.h"

#include "base/error.h"

namespace tg {
namespace {

bool is_evidence(tg_outcome outcome) {
    return outcome == TG_OUTCOME_PASS || is_failure(outcome);
}

// How a rerun's selection differs from the original's.
std::string narrowing(const Plan &plan) {
    if (plan.tests.empty())
        return "";
    Hasher names;
    for (const TestId &test : plan.tests)
        names.field(test.package).field(test.name);
    return (plan.role == Role::alone ? " only " : " without ") + names.digest().hex();
}

} // namespace

// Each package's fingerprint as text, made once.
class Recorder::Prints {
public:
    Prints(const Recorder &recorder, std::string narrowing)
        : recorder_(recorder), narrowing_(std::move(narrowing)) {}

    std::string_view of(const std::string &package) {
        const auto [entry, is_new] = made_.try_emplace(package);
        if (is_new)
            entry->second =
                recorder_.fingerprints_.of(package, recorder_.selection.of(package) + narrowing_).hex();
        return entry->second;
    }

private:
    const Recorder &recorder_;
    std::string narrowing_;
    std::map<std::string, std::string> made_;
};

Recorder::Recorder(const Workspace &workspace, Fingerprints &fingerprints)
    : fingerprints_(fingerprints), source_(workspace.options.text("source")) {
    try {
        if (!workspace.options.flag("no-cache"))
            journal_.emplace(directory_ = workspace.cache_directory());
    } catch (const Error &error) {
        warn(error);
    }
}

void Recorder::recheck(const Report &report, History &history) {
    tree_before_ = fingerprints_.latest_tree();
    fingerprints_.recheck();
    tree_after_ = fingerprints_.latest_tree();

    std::set<std::string> packages;
    for (const Test &test : report.tests)
        packages.insert(test.package);
    std::set<std::string> files(history.changed_files.begin(), history.changed_files.end());
    for (const std::string &package : packages) {
        const Strings changed = fingerprints_.changed_inputs(package);
        if (!changed.empty())
            history.changed.insert(package);
        files.insert(changed.begin(), changed.end());
    }
    history.changed_files.assign(files.begin(), files.end());
}

void Recorder::record(const Execution &execution, const History &history, bool once) {
    if (!journal_)
        return;
    const Plan &plan = execution.plan;
    const std::string tree =
        (tree_before_ == tree_after_ ? tree_after_ : Hasher().field(tree_before_).field(tree_after_).digest())
            .hex();
    const int64_t time = unix_now();
    Prints prints(*this, narrowing(plan));
    std::vector<Observation> observations;
    for (const Test &test : execution.report.tests) {
        if (test.ambiguous || history.changed.contains(test.package))
            continue;
        for (const Attempt &attempt : test.attempts) {
            const bool is_first = plan.role == Role::original && &attempt == test.attempts.data();
            const auto observe = [&](std::string_view name, const auto &result) {
                if (is_evidence(result.outcome))
                    observations.push_back({test.package, name, prints.of(test.package), result.outcome,
                                            is_first ? std::string_view(source_) : "retry", result.detail,
                                            tree, time, result.seconds});
            };
            if (attempt.cached || attempt.interrupted)
                continue;
            observe(test.name, attempt);
            for (const Subtest &subtest : attempt.subtests)
                observe(subtest.name, subtest);
        }
    }
    try {
        if (!observations.empty())
            journal_->record(observations, once ? receipts(execution.report) : std::vector<Digest>());
    } catch (const Error &error) {
        warn(error);
    }
}

// Two real runs can write the same bytes where a format has no timestamps. Such a report is a repeat only
// if the code is the same too, or if it is the very same file.
std::vector<Digest> Recorder::receipts(const Report &report) const {
    if (report.has_timestamps)
        return {report.content};
    std::vector<Digest> receipts{Hasher().field(report.content).field(fingerprints_.of("")).digest()};
    if (report.modified_ns != 0)
        receipts.push_back(Hasher().field(report.content).field(std::to_string(report.modified_ns)).digest());
    return receipts;
}

std::set<std::string> Recorder::unproven_packages(const Report &report, Cancel *cancel) {
    Prints prints(*this, "");
    std::vector<Observation> wanted;
    for (const Test &test : report.tests)
        if (test.attempts.back().cached && test.outcome() == TG_OUTCOME_PASS)
            wanted.push_back({test.package, test.name, prints.of(test.package), TG_OUTCOME_PASS, ""});
    std::vector<bool> proven(wanted.size());
    try {
        if (journal_ && !wanted.empty())
            proven = journal_->has_passed(wanted, cancel);
    } catch (const Error &error) {
        checkpoint(cancel);
        warn(error);
    }
    std::set<std::string> packages;
    for (size_t i = 0; i < wanted.size(); ++i)
        if (!proven[i])
            packages.emplace(wanted[i].package);
    return packages;
}

void Recorder::warn(const std::exception &error) {
    if (warnings.empty())
        warnings.push_back(
            {.kind = "journal",
             .severity = TG_SEVERITY_WARNING,
             .subject = directory_.empty() ? "the cache" : directory_.native(),
             .message = fmt::format("this run's evidence was not all recorded: {}", error.what()),
             .advice = "free some space, or point TRUEGREEN_CACHE_DIR at a writable directory"});
}

} // namespace tg
