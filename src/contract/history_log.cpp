#include <algorithm>

#include "contract/history_checks.h"

namespace tg::contract {
namespace {

size_t final_read(History history) {
    const auto last = std::ranges::max_element(history, {}, &tg_history_call::started);
    const auto precedes = [&](const tg_history_call &call) {
        return &call == &*last || call.ended < last->started ||
               (call.is_write && call.ended == TG_NEVER_ENDED);
    };
    if (last == history.end() || last->is_write || (last->limit != 0 && last->read_count == last->limit) ||
        !std::ranges::all_of(history, precedes))
        fail(TG_ERROR_ARGUMENT,
             "a log's history needs a read of the whole log, after every other call has ended");
    return last - history.begin();
}

// The final read gives each append its position. What remains is to hold every call to real time.
class LogCheck {
public:
    explicit LogCheck(History history)
        : history_(history), writers_(history), final_(final_read(history)),
          position_(history.size(), no_call) {}

    std::optional<Anomaly> run() {
        for (const auto step : {&LogCheck::place_appends, &LogCheck::place_reads, &LogCheck::check_appends,
                                &LogCheck::check_reads})
            if (std::optional<Anomaly> anomaly = (this->*step)())
                return anomaly;
        return std::nullopt;
    }

private:
    std::optional<Anomaly> place_appends() {
        for (const int64_t value : values_read(history_[final_])) {
            const size_t append = writers_.of(value);
            if (append == no_call)
                return never_written(final_);
            if (position_[append] != no_call)
                return Anomaly{"extra-steps", "An append was stored twice.", {append, final_}};
            position_[append] = appends_.size();
            appends_.push_back(append);
            due_.push_back({history_[append].ended, append});
        }
        for (size_t call = 0; call < history_.size(); ++call)
            if (history_[call].is_write && history_[call].ended != TG_NEVER_ENDED &&
                position_[call] == no_call)
                return lost(call);
        return std::nullopt;
    }

    std::optional<Anomaly> place_reads() {
        for (size_t call = 0; call < history_.size(); ++call) {
            const tg_history_call &read = history_[call];
            if (!read.is_write && read.limit != 0 && read.read_count > read.limit)
                return Anomaly{"extra-steps", "A read gave more than it asked for.", {call}};
            size_t next = 0;
            for (const int64_t value : values_read(read)) {
                const bool follows = next < appends_.size() && history_[appends_[next]].written == value;
                const size_t append = follows ? appends_[next] : writers_.of(value);
                if (append == no_call || read.ended < history_[append].started)
                    return never_written(call);
                const size_t position = position_[append];
                if (position == no_call)
                    return lost(call);
                if (position < next)
                    return Anomaly{
                        "wrong-order", "Two reads disagree on the order of the log.", {call, final_}};
                due_[position] = std::min(due_[position], {read.ended, call});
                seen_.push_back(position);
                next = position + 1;
            }
        }
        due_from_.assign(due_.size() + 1, {INT64_MAX, no_call});
        for (size_t position = due_.size(); position-- > 0;)
            due_from_[position] = std::min(due_[position], due_from_[position + 1]);
        return std::nullopt;
    }

    std::optional<Anomaly> check_appends() {
        for (size_t position = 0; position < appends_.size(); ++position)
            if (const Moment later = due_from_[position + 1];
                later.time < history_[appends_[position]].started)
                return Anomaly{"wrong-order",
                               "An append was put before one that was complete when it began.",
                               {later.call, appends_[position], final_}};
        return std::nullopt;
    }

    std::optional<Anomaly> check_reads() {
        std::optional<Anomaly> late;
        // Each caller has one append in flight, so only a broken log has more gaps than this.
        size_t gaps_left = TG_MAX_LANES * history_.size();
        auto seen = seen_.begin();
        for (size_t call = 0; call < history_.size(); ++call) {
            const tg_history_call &read = history_[call];
            if (read.is_write)
                continue;
            size_t next = read.limit != 0 && read.read_count == read.limit ? *seen : 0;
            for (const auto end = seen + read.read_count; seen != end; next = *seen++ + 1) {
                for (; next < *seen; ++next) {
                    if (due_[next].time < read.started || gaps_left-- == 0)
                        return stale(due_[next].call, call);
                    if (!late)
                        late = {std::string(late_append),
                                "An append showed up behind a later one that a reader had already seen, as "
                                "when a sequence number is drawn before the commit. Locking the session's "
                                "row during an append prevents it.",
                                {appends_[next], call, final_}};
                }
            }
            if (due_from_[next].time < read.started)
                return stale(due_from_[next].call, call);
        }
        return late;
    }

    Anomaly lost(size_t witness) const {
        return {"lost-append",
                "An append that succeeded, or that was read, is missing in the end: concurrent appends "
                "overwrite each other.",
                {witness, final_}};
    }

    static Anomaly stale(size_t witness, size_t read) {
        return {"stale-read",
                "A read lacks an append that was complete, or had been read, before it began.",
                {witness, read}};
    }

    History history_;
    Writers writers_;
    size_t final_;
    std::vector<size_t> position_; // by call
    std::vector<size_t> appends_;  // by position
    std::vector<Moment> due_;      // by position: from when the append is known to be in the log
    std::vector<Moment> due_from_; // the earliest of those from a position on
    std::vector<size_t> seen_;     // the positions that the reads gave, end to end
};

} // namespace

std::optional<Anomaly> log_anomaly(History history) {
    return LogCheck(history).run();
}

} // namespace tg::contract
