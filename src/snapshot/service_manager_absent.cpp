#include "base/error.h"
#include "snapshot/service_manager.h"

namespace tg::snapshot {

ServiceManager::ServiceManager() {
    fail(TG_ERROR_UNSUPPORTED, "unsupported: this build lacks the feature 'systemd'");
}

std::vector<Unit> ServiceManager::units() const {
    return {};
}

Strings ServiceManager::triggers(const Unit &) const {
    return {};
}

bool ServiceManager::is_booting() const {
    return false;
}

} // namespace tg::snapshot
