// The stored form of a snapshot: gzipped JSON. docs/snapshots.md describes it.
#pragma once

#include "snapshot/state.h"

namespace tg::snapshot {

constexpr int64_t format_version = 1;
constexpr std::string_view format_name = "truegreen-snapshot";
// Of the JSON. It holds about three million files.
constexpr size_t size_limit = size_t{512} << 20;
constexpr std::string_view status_names[] = {"failed", "absent", "present"};

// Throws TG_ERROR_LIMIT for a snapshot too large to be read back.
std::string encode(const Snapshot &snapshot);

// Throws TG_ERROR_FORMAT or TG_ERROR_LIMIT, with `name` in the message.
Snapshot decode(std::string_view bytes, std::string_view name);

} // namespace tg::snapshot
