#include "contract/history.h"

#include <algorithm>

#include "contract/history_checks.h"

namespace tg::contract {

std::optional<Anomaly> find_anomaly(tg_history_kind kind, History history) {
    for (const tg_history_call &call : history)
        if (call.ended < call.started || (call.read == nullptr && call.read_count != 0))
            fail(TG_ERROR_ARGUMENT, "call {} of the history ends before it starts, or lacks its values",
                 &call - history.data());
    if (kind != TG_HISTORY_LOG && kind != TG_HISTORY_REGISTER)
        fail(TG_ERROR_ARGUMENT, "a history is of a log or of a register");
    return kind == TG_HISTORY_LOG ? log_anomaly(history) : register_anomaly(history);
}

Finding finding_of(const Anomaly &anomaly, History history,
                   const std::function<std::string(size_t)> &name_of) {
    std::vector<size_t> calls = anomaly.calls;
    std::erase(calls, no_call);
    std::ranges::sort(calls, {}, [&](size_t call) { return Moment{history[call].started, call}; });
    calls.erase(std::unique(calls.begin(), calls.end()), calls.end());
    Finding finding{anomaly.kind, TG_SEVERITY_ERROR, "history", anomaly.words};
    for (const size_t place : calls) {
        const tg_history_call &call = history[place];
        Strings values;
        for (const int64_t value : values_read(call).last(std::min<size_t>(values_read(call).size(), 10)))
            values.push_back(std::to_string(value));
        const std::string result =
            call.is_write
                ? fmt::format("wrote {}", call.written)
                : fmt::format("read [{}{}]", call.read_count > 10 ? "..., " : "", join(values, ", "));
        finding.diff += fmt::format("  from {} to {}: {} {}\n", call.started,
                                    call.ended == TG_NEVER_ENDED ? "an error" : std::to_string(call.ended),
                                    name_of(place), result);
    }
    return finding;
}

Findings check_history(tg_history_kind kind, History history) {
    Findings findings;
    if (const std::optional<Anomaly> anomaly = find_anomaly(kind, history))
        findings.add(finding_of(*anomaly, history, [](size_t call) { return fmt::format("call {}", call); }));
    findings.counters.emplace_back("operations", history.size());
    conclude(findings, Options());
    return findings;
}

} // namespace tg::contract
