#include "snapshot/domains.h"
#include "snapshot/proc.h"

namespace tg::snapshot {

Domain collect_modules(Context &) {
    const std::optional<std::string> table = read_file_if_present("/proc/modules");
    if (!table)
        return absent("there is no /proc/modules");
    Items items;
    // The use count and the address change by themselves.
    for (const std::string_view line : split(*table, '\n'))
        if (const auto words = words_of(line); !words.empty())
            items.push_back({std::string(words[0]), "loaded"});
    return present(std::move(items));
}

} // namespace tg::snapshot
