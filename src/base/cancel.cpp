#include "base/cancel.h"

#include <csignal>

#include "base/error.h"

namespace tg {

void Cancel::request(int signal) noexcept {
    signal_.store(signal > 0 ? signal : SIGTERM);
    requests_.fetch_add(1);
}

void checkpoint(Cancel *cancel, uint64_t progress) {
    if (cancel == nullptr)
        return;
    cancel->add_progress(progress);
    if (cancel->requests() > 0)
        fail(TG_ERROR_CANCELLED, "cancelled");
}

} // namespace tg
