#include "contract/engine.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "contract/concurrent.h"
#include "contract/describe.h"
#include "contract/shrink.h"
#include "workspace/workspace.h"

namespace tg::contract {
namespace {

bool reopens(const Sequence &sequence) {
    return std::ranges::count(sequence, "reopen", &Operation::name) > 0;
}

class Run {
public:
    Run(const Contract &contract, const Options &options)
        : subject_{contract, options}, seed_(options.integer("seed")),
          shrink_time_(options.duration("shrink-time")) {}

    Task<> run_case(const Case &each) {
        subject_name_ = fmt::format("{}/{}", subject_.contract.name, each.name);
        Random random(seed_, each.name);
        const int64_t failed_before = failed_;
        const int64_t skipped_before = skipped_;
        if (each.name == concurrent_case)
            co_await run_callers(random);
        else if (each.name == random_case)
            co_await run_random(random);
        else
            co_await run_named(each.make(random));
        passed_ += failed_ == failed_before && skipped_ == skipped_before ? 1 : 0;
    }

    // A violation that was seen stands, even if the rest could not be judged.
    Findings finish(const std::optional<std::string> &stopped_by) {
        for (const auto &[input, error] : subject_.refusals)
            findings_.add({"refused", TG_SEVERITY_NOTE, std::string(subject_.contract.name),
                           fmt::format("The store refused {}, as it may: {}", input, error)});
        for (const auto &waiver : waivers())
            findings_.add({"waived", TG_SEVERITY_NOTE, std::string(subject_.contract.name),
                           fmt::format("Under the option {}, those fields were not compared.", waiver)});
        findings_.counters = {{"passed", passed_},
                              {"failed", failed_},
                              {"skipped", skipped_},
                              {"operations", subject_.operations}};
        findings_.fields.emplace_back("seed", std::to_string(seed_));
        conclude(findings_, subject_.options);
        if (stopped_by) {
            Finding cause = unjudged(*stopped_by).items.at(0);
            cause.subject = subject_name_;
            findings_.items.insert(
                std::ranges::find_if(findings_.items,
                                     [](const Finding &item) { return item.severity != TG_SEVERITY_ERROR; }),
                cause);
            if (findings_.verdict == TG_VERDICT_GREEN)
                findings_.verdict = TG_VERDICT_UNJUDGED;
        }
        return findings_;
    }

private:
    std::set<std::string_view> waivers() const {
        std::set<std::string_view> names;
        for (const FieldSpec &field : subject_.contract.fields)
            if (!field.waiver.empty() && subject_.options.flag(field.waiver))
                names.insert(field.waiver);
        return names;
    }

    void skip(std::string reason) {
        ++skipped_;
        findings_.add({"not-checked", TG_SEVERITY_NOTE, subject_name_, std::move(reason)});
    }

    Task<> run_named(Sequence sequence) {
        const bool passed = co_await run_sequence(sequence);
        if (passed && subject_.lacks_reopen && reopens(sequence))
            skip("There is no reopen hook, so what survives a restart was not checked.");
    }

    Task<> run_random(Random &random) {
        const int64_t count = subject_.options.integer("sequences");
        if (count == 0)
            skip("No random sequence was run.");
        bool passed = true;
        for (int64_t i = 0; i < count && passed; ++i) {
            const Sequence sequence = subject_.contract.random_sequence(random);
            passed = co_await run_sequence(sequence);
        }
    }

    Task<> run_callers(Random &random) {
        if (subject_.options.integer("callers") < 2) {
            skip("There is one caller, so concurrent use was not checked. The C API and the bindings can "
                 "have more.");
            co_return;
        }
        std::vector<Finding> found = co_await race_callers(subject_, random);
        for (Finding &finding : found) {
            finding.subject = subject_name_;
            finding.message +=
                fmt::format("\nSeed {}, with {} callers.", seed_, subject_.options.integer("callers"));
            failed_ += finding.severity == TG_SEVERITY_ERROR ? 1 : 0;
            findings_.add(std::move(finding));
        }
    }

    Task<bool> run_sequence(const Sequence &sequence) {
        std::optional<Failure> failure = co_await replay(subject_, sequence);
        if (!failure)
            co_return true;
        const size_t length = failure->sequence.size();
        // No one case may take all the time that is left.
        const Instant started = now();
        bool minimal = false;
        std::exception_ptr interruption;
        try {
            if (!first_case_by_cause_.contains(failure->mismatch.cause.words))
                minimal = co_await shrink(subject_, *failure, started + shrink_time_ / 2);
        } catch (const Error &) {
            interruption = std::current_exception();
        }
        shrink_time_ -= std::chrono::duration_cast<Duration>(now() - started);
        report(*failure, length, minimal);
        if (interruption)
            std::rethrow_exception(interruption);
        co_return false;
    }

    void report(const Failure &failure, size_t original_length, bool minimal) {
        ++failed_;
        const Cause &cause = failure.mismatch.cause;
        Finding finding{cause.kind, TG_SEVERITY_ERROR, subject_name_, ""};
        const auto [first, is_new] = first_case_by_cause_.try_emplace(cause.words, subject_name_);
        if (is_new) {
            finding.message = fmt::format("{}\nSeed {}; {} {} of {}:", cause.words, seed_,
                                          minimal ? "shrunk to" : "not fully shrunk, at",
                                          count_of(failure.sequence.size(), "operation"), original_length);
            finding.diff = describe(subject_.contract, failure);
        } else {
            finding.message = fmt::format("The same cause as in {}.", first->second);
        }
        findings_.add(std::move(finding));
    }

    Subject subject_;
    int64_t seed_;
    Duration shrink_time_;
    std::string subject_name_;
    Findings findings_;
    std::map<std::string, std::string> first_case_by_cause_;
    int64_t passed_ = 0;
    int64_t failed_ = 0;
    int64_t skipped_ = 0;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): the task outlives its caller.
Task<Findings> check(const Contract &contract, Options options) {
    const Strings chosen = options.list("case");
    Run run(contract, options);
    std::optional<std::string> stopped_by;
    try {
        for (const Case &each : contract.cases)
            if (chosen.empty() || std::ranges::count(chosen, each.name) > 0)
                co_await run.run_case(each);
    } catch (const Error &error) {
        stopped_by = error.what();
    }
    co_return run.finish(stopped_by);
}

} // namespace

Options contract_options(std::string_view name, const Options &options) {
    const Contract &contract = contract_named(name);
    Options merged = open_workspace(options).options;
    Strings cases;
    for (const Case &each : contract.cases)
        cases.emplace_back(each.name);
    for (const std::string &chosen : merged.list("case"))
        if (std::ranges::count(cases, chosen) == 0)
            fail(TG_ERROR_ARGUMENT, "{} has no case '{}'; it has {}", name, chosen, join(cases, ", "));
    if (merged.integer("callers") > TG_MAX_LANES)
        fail(TG_ERROR_ARGUMENT, "the option callers can be at most {}", TG_MAX_LANES);
    return merged;
}

Checker make_checker(std::string_view contract, const Options &options) {
    return {check(contract_named(contract), options), options};
}

} // namespace tg::contract
