#pragma once

#include <string>
#include <string_view>

namespace tg {

// The hunks of a unified diff, without the two lines that name the files. Empty for equal or binary content.
std::string unified_hunks(std::string_view before, std::string_view after);

} // namespace tg
