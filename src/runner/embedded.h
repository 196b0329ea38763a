// Files that the build compiles into the library, for a runner's own process to load.
#pragma once

#include <string_view>

namespace tg {

std::string_view pytest_probe_file();
std::string_view cmocka_skip_file();

} // namespace tg
