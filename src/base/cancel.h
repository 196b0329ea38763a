#pragma once

#include <atomic>
#include <cstdint>

namespace tg {

// Lets another thread, or a signal handler, stop a long call and watch its progress.
class Cancel {
public:
    // Async-signal-safe. Children receive `signal`; a second request kills them.
    void request(int signal) noexcept;

    int requests() const noexcept { return requests_.load(); }
    int signal() const noexcept { return signal_.load(); }

    void add_progress(uint64_t units) noexcept { progress_.fetch_add(units, std::memory_order_relaxed); }
    uint64_t progress() const noexcept { return progress_.load(std::memory_order_relaxed); }

private:
    std::atomic<int> requests_{0};
    std::atomic<int> signal_{0};
    std::atomic<uint64_t> progress_{0};
};

// Adds to the progress, and throws if a stop was requested. A null token is never cancelled.
void checkpoint(Cancel *cancel, uint64_t progress = 0);

} // namespace tg
