// Asks systemd over sd-bus.
#pragma once

#include <cstdint>
#include <memory>

#include "base/text.h"

struct sd_bus;

namespace tg::snapshot {

struct Unit {
    std::string name;
    std::string load;
    std::string active;
    std::string sub;
    std::string object;
    uint32_t job = 0;
};

class ServiceManager {
public:
    // Throws TG_ERROR_UNSUPPORTED in a build without the feature `systemd`.
    ServiceManager();

    std::vector<Unit> units() const;
    // The units that a timer, socket or path unit starts.
    Strings triggers(const Unit &unit) const;
    bool is_booting() const;

private:
    std::shared_ptr<sd_bus> bus_;
};

} // namespace tg::snapshot
