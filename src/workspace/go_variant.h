#pragma once

#include <map>
#include <string>

#include "base/files.h"
#include "base/text.h"

namespace tg {

// The conditions of a run, by name.
using Variant = std::map<std::string, std::string>;

// Go's flags by name, as they take effect: the command line over GOFLAGS, and each in one spelling.
using GoFlags = std::map<std::string, std::string>;
GoFlags parse_go_flags(std::string_view goflags, const Strings &command_line);

// The flags that make `go list` choose the files that `go test` would, without editing go.mod.
Strings go_list_flags(const GoFlags &flags);

// The names to ask `go env` for.
Strings go_variant_settings();

// What can change a test's verdict, of `go env`'s answers and the flags that were given in `directory`.
Variant go_variant(const std::map<std::string, std::string> &settings, const GoFlags &flags,
                   const Path &directory);

} // namespace tg
