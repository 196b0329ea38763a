#pragma once

#include "base/files.h"
#include "base/options.h"

namespace tg {

// The options and accepted findings in a settings file; none if there is no such file.
Options read_settings(const Path &file);

} // namespace tg
