#include "snapshot/proc.h"

#include <fcntl.h>

#include "base/error.h"
#include "base/files.h"
#include "base/walk.h"

namespace tg::snapshot {

std::vector<std::string_view> words_of(std::string_view line) {
    std::vector<std::string_view> words = split(line, ' ');
    std::erase(words, "");
    return words;
}

std::optional<std::string> read_process_file(std::string_view pid, std::string_view name) {
    const std::string path = fmt::format("/proc/{}/{}", pid, name);
    const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file && (errno == EMFILE || errno == ENFILE))
        fail_errno("open", path);
    if (!file)
        return std::nullopt;
    std::string text;
    try {
        read_chunks(file.get(), path, [&](std::string_view chunk) { text += chunk; });
    } catch (const Error &) {
        return std::nullopt;
    }
    return text;
}

std::vector<std::pair<std::string, std::string>> descriptors_of(std::string_view pid) {
    const std::string directory = fmt::format("/proc/{}/fd", pid);
    std::vector<std::pair<std::string, std::string>> descriptors;
    for (const DirectoryEntry &entry : list_directory(directory).value_or(std::vector<DirectoryEntry>())) {
        std::error_code closed;
        const Path target = std::filesystem::read_symlink(child_path(directory, entry.name), closed);
        if (!closed)
            descriptors.emplace_back(entry.name, target);
    }
    return descriptors;
}

} // namespace tg::snapshot
