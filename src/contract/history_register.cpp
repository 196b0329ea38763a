#include <algorithm>

#include "contract/history_checks.h"

namespace tg::contract {

// The Gibbons-Korach test. A value and its reads span a zone, from their first end to their last start.
// The register must hold the value all through a zone that runs forward, and at some point of one that
// runs backward.
std::optional<Anomaly> register_anomaly(History history) {
    struct Zone {
        Moment first_end;
        Moment last_start;
    };
    const Writers writers(history);
    std::vector<Zone> zones;
    zones.reserve(history.size() + 1);
    for (size_t call = 0; call < history.size(); ++call)
        zones.push_back({{history[call].ended, call}, {history[call].started, call}});
    zones.push_back({{INT64_MIN, no_call}, {INT64_MIN, no_call}}); // before the first write
    for (size_t call = 0; call < history.size(); ++call) {
        const tg_history_call &read = history[call];
        if (read.is_write)
            continue;
        const size_t write = read.read_count == 0 ? history.size() : writers.of(read.read[0]);
        if (write == no_call || read.read_count > 1 ||
            (read.read_count == 1 && read.ended < history[write].started))
            return never_written(call);
        zones[write].first_end = std::min(zones[write].first_end, {read.ended, call});
        zones[write].last_start = std::max(zones[write].last_start, {read.started, call});
    }

    std::vector<Zone> forward;
    std::vector<Zone> backward;
    for (size_t call = 0; call < zones.size(); ++call)
        if (call == history.size() || history[call].is_write)
            (zones[call].first_end.time < zones[call].last_start.time ? forward : backward)
                .push_back(zones[call]);
    const auto conflict = [](const Zone &a, const Zone &b) {
        return Anomaly{"stale-read",
                       "A read gave a value that had already been replaced: an update was lost or undone, or "
                       "a cache outlived it.",
                       {a.first_end.call, a.last_start.call, b.first_end.call, b.last_start.call}};
    };
    const auto opening = [](const Zone &zone) { return zone.first_end.time; };
    std::ranges::sort(forward, {}, opening);
    for (size_t i = 1; i < forward.size(); ++i)
        if (forward[i].first_end.time < forward[i - 1].last_start.time)
            return conflict(forward[i - 1], forward[i]);
    for (const Zone &zone : backward) {
        const auto after = std::ranges::lower_bound(forward, zone.last_start.time, {}, opening);
        if (after != forward.begin() && zone.first_end.time < std::prev(after)->last_start.time)
            return conflict(*std::prev(after), zone);
    }
    return std::nullopt;
}

} // namespace tg::contract
