#include "snapshot/service_manager.h"

#include <unistd.h>

#include <systemd/sd-bus.h>

#include "base/error.h"

namespace tg::snapshot {
namespace {

constexpr const char *service = "org.freedesktop.systemd1";
constexpr const char *manager_object = "/org/freedesktop/systemd1";
constexpr const char *manager = "org.freedesktop.systemd1.Manager";

using Message = std::unique_ptr<sd_bus_message, decltype(&sd_bus_message_unref)>;

int check(int result) {
    if (result < 0)
        fail_errno("ask", "systemd for its units", -result);
    return result;
}

Message property(sd_bus *bus, const char *object, const char *interface, const char *name, const char *type) {
    sd_bus_message *reply = nullptr;
    check(sd_bus_get_property(bus, service, object, interface, name, nullptr, &reply, type));
    return {reply, sd_bus_message_unref};
}

} // namespace

ServiceManager::ServiceManager() {
    sd_bus *bus = nullptr;
    // systemd's own socket, which only root may use, works without a bus daemon and never starts one.
    const bool is_direct = access("/run/systemd/private", W_OK) == 0 && geteuid() == 0;
    check(is_direct ? sd_bus_new(&bus) : sd_bus_open_system(&bus));
    bus_.reset(bus, sd_bus_close_unref);
    if (is_direct) {
        check(sd_bus_set_address(bus, "unix:path=/run/systemd/private"));
        check(sd_bus_start(bus));
    }
}

std::vector<Unit> ServiceManager::units() const {
    sd_bus_message *answer = nullptr;
    check(
        sd_bus_call_method(bus_.get(), service, manager_object, manager, "ListUnits", nullptr, &answer, ""));
    const Message reply(answer, sd_bus_message_unref);
    check(sd_bus_message_enter_container(answer, SD_BUS_TYPE_ARRAY, "(ssssssouso)"));
    std::vector<Unit> units;
    const char *name = nullptr, *load = nullptr, *active = nullptr, *sub = nullptr, *object = nullptr;
    uint32_t job = 0;
    while (check(sd_bus_message_read(answer, "(ssssssouso)", &name, nullptr, &load, &active, &sub, nullptr,
                                     &object, &job, nullptr, nullptr)) > 0)
        units.push_back({name, load, active, sub, object, job});
    return units;
}

Strings ServiceManager::triggers(const Unit &unit) const {
    const Message reply =
        property(bus_.get(), unit.object.c_str(), "org.freedesktop.systemd1.Unit", "Triggers", "as");
    check(sd_bus_message_enter_container(reply.get(), SD_BUS_TYPE_ARRAY, "s"));
    Strings names;
    for (const char *name = nullptr; check(sd_bus_message_read(reply.get(), "s", &name)) > 0;)
        names.emplace_back(name);
    return names;
}

bool ServiceManager::is_booting() const {
    const Message reply = property(bus_.get(), manager_object, manager, "SystemState", "s");
    const char *state = "";
    check(sd_bus_message_read(reply.get(), "s", &state));
    return state == std::string_view("initializing") || state == std::string_view("starting");
}

} // namespace tg::snapshot
