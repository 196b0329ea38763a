#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace tg {

void parallel_for(size_t count, size_t batch, const std::function<void(size_t)> &work) {
    std::atomic<size_t> next = 0;
    std::exception_ptr failure;
    std::mutex failure_mutex;
    const auto take_batches = [&] {
        try {
            for (size_t first = next.fetch_add(batch); first < count; first = next.fetch_add(batch))
                for (size_t index = first; index < std::min(count, first + batch); ++index)
                    work(index);
        } catch (...) {
            next = count;
            const std::lock_guard lock(failure_mutex);
            if (!failure)
                failure = std::current_exception();
        }
    };

    constexpr size_t most_threads = 8;
    const size_t batches = (count + batch - 1) / batch;
    std::vector<std::jthread> helpers;
    try {
        for (size_t running = 1; running < std::min(batches, most_threads); ++running)
            if (running < std::thread::hardware_concurrency())
                helpers.emplace_back(take_batches);
    } catch (const std::system_error &) {
        // Where no thread can start, this one does all the work.
    }
    take_batches();
    helpers.clear();
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace tg
