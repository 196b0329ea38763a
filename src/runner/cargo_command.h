// What `cargo test` and `cargo nextest run` share.
#pragma once

#include <optional>

#include "runner/runner.h"

namespace tg {

struct CargoCommand {
    Strings cargo;      // the program, and any +toolchain
    Strings subcommand; // "test", or "nextest" and "run"
    Arguments options;
    Arguments harness; // after "--"

    // `subcommand` lists the spellings of each of its words. `with_values` adds to Cargo's own flags.
    static std::optional<CargoCommand> parse(const Strings &command, const Strings &subcommand,
                                             std::string_view with_values);

    // Cargo would otherwise write the lock file during the run, which is a change to the code.
    void ensure_lock_file(const Launcher &launcher) const;

    void add_variant(Fingerprints &fingerprints, const Launcher &launcher) const;
};

} // namespace tg
