// A file through which guards of one scope tell each other what is running. Without it, each worker of a
// parallel run would blame its own test for another's change.
#pragma once

#include <map>

#include "snapshot/spans.h"
#include "snapshot/state.h"

namespace tg::snapshot {

class Board {
public:
    Board(const Path &store, const Scope &scope, Spans &spans);
    Board(const Board &) = delete;
    Board &operator=(const Board &) = delete;
    ~Board();

    // The variable that marks this guard's processes.
    std::string marker() const;

    // Says that this guard has its first snapshot, and so will see any later change. Returns a reading.
    SpanIds post_ready();
    void post_running(const SpanIds &running);
    void post_end(SpanId span);
    // Leaves `first` for guards that start while a test has the machine changed, if any may need it.
    void share_original(const Snapshot &first);

    // The other guards' spans that ran at any time since the last reading.
    SpanIds read();
    uint64_t readings() const { return readings_; }
    // Marks the spans that the readings so far have seen end. Call it only before looking at the machine,
    // so that what is then seen includes their cleaning up.
    void apply_ends();
    // If this guard started during another's test: the machine as it was before any test, or null.
    const Snapshot *original();

private:
    struct Peer {
        uint64_t known_since;
        std::map<std::string, SpanId, std::less<>> open{};
    };

    void post(char verb, std::string_view rest);
    void take_line(std::string_view line, SpanIds &ran);
    void end_span(SpanId span);
    bool is_alive(int64_t guard) const;

    Path path_;
    Path original_path_;
    Spans &spans_;
    int64_t id_;
    Fd file_;
    off_t offset_ = 0;
    uint64_t readings_ = 0;
    bool started_late_ = false;
    bool has_shared_ = false;
    std::map<int64_t, Peer> peers_;
    SpanIds posted_;
    SpanIds running_;
    SpanIds ended_;
    std::optional<Snapshot> original_;
};

} // namespace tg::snapshot
