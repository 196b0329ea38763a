#pragma once

#include <string_view>

#include "base/text.h"

namespace tg {

// The Test functions that the source of a Go test file declares, in order.
Strings declared_go_tests(std::string_view source);

} // namespace tg
