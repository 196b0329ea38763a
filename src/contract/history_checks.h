// What the checks of a log and of a register share.
#pragma once

#include <bit>

#include "base/error.h"
#include "contract/history.h"

namespace tg::contract {

constexpr size_t no_call = SIZE_MAX;

// A time, and the call that it is the start or the end of.
struct Moment {
    int64_t time;
    size_t call;

    auto operator<=>(const Moment &) const = default;
};

inline std::span<const int64_t> values_read(const tg_history_call &call) {
    return {call.read, call.is_write ? 0 : call.read_count};
}

// Finds the call that wrote a value. A flat table, because these look-ups are most of a check's time.
class Writers {
public:
    explicit Writers(History history)
        : history_(history), slots_(std::bit_ceil(2 * history.size() + 2), no_call) {
        for (size_t call = 0; call < history.size(); ++call) {
            if (!history[call].is_write)
                continue;
            size_t &slot = slots_[slot_of(history[call].written)];
            if (slot != no_call)
                fail(TG_ERROR_ARGUMENT, "the value {} is written twice in the history",
                     history[call].written);
            slot = call;
        }
    }

    size_t of(int64_t value) const { return slots_[slot_of(value)]; }

private:
    size_t slot_of(int64_t value) const {
        constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
        size_t slot = static_cast<uint64_t>(value) * golden_ratio >> (64 - std::countr_zero(slots_.size()));
        while (slots_[slot] != no_call && history_[slots_[slot]].written != value)
            slot = (slot + 1) & (slots_.size() - 1);
        return slot;
    }

    History history_;
    std::vector<size_t> slots_;
};

inline Anomaly never_written(size_t read) {
    return {"corrupt-read",
            "A read gave a value that had not been written: a write was torn, or mixed with another.",
            {read}};
}

std::optional<Anomaly> log_anomaly(History history);
std::optional<Anomaly> register_anomaly(History history);

} // namespace tg::contract
