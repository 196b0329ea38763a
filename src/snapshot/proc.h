// Reading /proc, whose files may vanish or be another user's.
#pragma once

#include <optional>

#include "base/text.h"

namespace tg::snapshot {

// The words of a line, between runs of spaces.
std::vector<std::string_view> words_of(std::string_view line);

// Nullopt if the process has ended, or is not ours to look at.
std::optional<std::string> read_process_file(std::string_view pid, std::string_view name);

// The number and target of each descriptor that a process has open.
std::vector<std::pair<std::string, std::string>> descriptors_of(std::string_view pid);

} // namespace tg::snapshot
