// The domains of the calling process itself.
#include <unistd.h>

#include "base/error.h"
#include "base/sha256.h"
#include "snapshot/domains.h"
#include "snapshot/proc.h"

namespace tg::snapshot {

Domain collect_environment(Context &) {
    Items items;
    for (char **entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        items.push_back({.name = std::string(text.substr(0, text.find('='))),
                         .value = "set",
                         .digest = Sha256().bytes(text).hex(),
                         .local = true});
    }
    return present(std::move(items));
}

Domain collect_directory(Context &) {
    std::error_code error;
    const Path directory = std::filesystem::current_path(error);
    return present(
        {{.name = "working directory", .value = error ? "(deleted)" : directory.native(), .local = true}});
}

// umask(2) can only be read by setting it, which other threads would see.
Domain collect_umask(Context &) {
    const std::string status = read_process_file("self", "status").value_or("");
    for (std::string_view line : split(status, '\n'))
        if (consume(line, "Umask:"))
            return present({{.name = "umask", .value = std::string(trim(line)), .local = true}});
    return absent("/proc/self/status does not show the umask");
}

Domain collect_descriptors(Context &) {
    Items items;
    for (auto &[number, target] : descriptors_of("self")) {
        if (target.ends_with(" (deleted)"))
            target.resize(target.rfind(" (deleted)"));
        items.push_back({.name = std::move(target), .value = "open as " + number, .local = true});
    }
    return items.empty() ? absent("there is no /proc/self/fd") : present(std::move(items));
}

} // namespace tg::snapshot
