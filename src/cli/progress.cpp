#include "progress.h"

#include <condition_variable>
#include <cstdio>
#include <unistd.h>

namespace cli {
namespace {

void show(const std::stop_token &stop, const tg_cancel *cancel) {
    std::mutex mutex;
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex);
    uint64_t shown = 0;
    bool is_on_screen = false;
    do {
        stopped.wait_for(lock, stop, std::chrono::milliseconds(250), [] { return false; });
        // The line goes when the reading does, to make way for a command's output.
        const uint64_t bytes = stop.stop_requested() ? shown : tg_cancel_progress(cancel);
        if (bytes != shown)
            std::fprintf(stderr, "\033[Ktruegreen: read %.1f MB of files\r",
                         static_cast<double>(bytes) / 1e6);
        else if (is_on_screen)
            std::fputs("\033[K", stderr);
        is_on_screen = bytes != shown;
        shown = bytes;
    } while (!stop.stop_requested() || is_on_screen);
}

} // namespace

Progress::Progress(const tg_cancel *cancel) {
    if (isatty(STDERR_FILENO) != 0)
        thread_ = std::jthread(show, cancel);
}

} // namespace cli
