#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/sha256.h"
#include "snapshot/domains.h"
#include "snapshot/proc.h"

namespace tg::snapshot {
namespace {

// The kernel writes a space as \040.
std::string unescaped(std::string_view field) {
    std::string text;
    for (size_t i = 0; i < field.size(); ++i) {
        unsigned char byte = field[i];
        if (byte == '\\' && i + 3 < field.size()) {
            std::from_chars(field.data() + i + 1, field.data() + i + 4, byte, 8);
            i += 3;
        }
        text += static_cast<char>(byte);
    }
    return text;
}

} // namespace

Domain collect_mounts(Context &) {
    const std::optional<std::string> table = read_file_if_present("/proc/self/mountinfo");
    if (!table)
        return absent("there is no /proc/self/mountinfo");
    Items items;
    // ID PARENT DEVICE ROOT POINT OPTIONS [TAG...] - TYPE SOURCE FILESYSTEM_OPTIONS
    for (const std::string_view line : split(*table, '\n')) {
        const auto words = words_of(line);
        const size_t dash = line.find(" - ");
        if (words.size() < 8 || dash == std::string_view::npos)
            continue;
        // A network filesystem's source and options can hold a password.
        const std::string_view filesystem = line.substr(dash + 3);
        items.push_back({unescaped(words[4]),
                         fmt::format("{} {}", filesystem.substr(0, filesystem.find(' ')), words[5]),
                         Sha256().bytes(words[3]).bytes(filesystem).hex()});
    }
    return present(std::move(items));
}

} // namespace tg::snapshot
