#include "runner/cargo_command.h"

#include <fmt/core.h>

namespace tg {
namespace {

constexpr std::string_view cargo_values =
    "-F -Z -j -p --bench --bin --cargo-profile --color --config --example --exclude --features --jobs "
    "--lockfile-path --manifest-path --message-format --package --profile --target --target-dir --test";
constexpr std::string_view harness_values =
    "-Z --color --format --logfile --shuffle-seed --skip --test-threads";

// The choice of packages is here because it decides which features they are built with.
constexpr std::string_view build_options =
    "-F -Z -p -r --all --all-features --cargo-profile --config --exclude --features --manifest-path "
    "--no-default-features --package --profile --release --target --workspace";

} // namespace

std::optional<CargoCommand> CargoCommand::parse(const Strings &command, const Strings &subcommand,
                                                std::string_view with_values) {
    if (program_name(command[0]) != "cargo")
        return std::nullopt;
    const auto first = command.begin() + (command.size() > 1 && command[1].starts_with('+') ? 2 : 1);
    const auto dashes = std::find(first, command.end(), "--");
    const std::string all_values = fmt::format("{} {}", cargo_values, with_values);

    CargoCommand cargo{{command.begin(), first}, {}, {}, {}};
    Strings options;
    for (auto word = first; word != dashes; ++word) {
        const bool is_positional =
            !word->starts_with('-') && (word == first || !is_one_of(word[-1], all_values));
        if (!is_positional || cargo.subcommand.size() == subcommand.size())
            options.push_back(*word);
        else if (is_one_of(*word, subcommand[cargo.subcommand.size()]))
            cargo.subcommand.push_back(*word);
        else
            return std::nullopt;
    }
    if (cargo.subcommand.size() != subcommand.size())
        return std::nullopt;
    cargo.options = Arguments(options, all_values);
    if (dashes != command.end())
        cargo.harness = Arguments({dashes + 1, command.end()}, harness_values);
    return cargo;
}

void CargoCommand::ensure_lock_file(const Launcher &launcher) const {
    Path directory = (launcher.workspace().directory / options.value("--manifest-path")).parent_path();
    for (; directory.has_relative_path(); directory = directory.parent_path())
        if (std::filesystem::exists(directory / "Cargo.lock"))
            return;
    launcher.ask(cargo + Strings{"generate-lockfile"} +
                 options.only("--config --frozen --locked --manifest-path --offline").words());
}

void CargoCommand::add_variant(Fingerprints &fingerprints, const Launcher &launcher) const {
    const Workspace &workspace = launcher.workspace();
    fingerprints.add_variant("cargo", std::string(trim(launcher.ask(cargo + Strings{"--version"}).output)));
    fingerprints.add_variant("cargo options", shell_line(options.only(build_options).normalised()));
    fingerprints.add_variant("directory", workspace.directory.lexically_relative(workspace.root));
    for (const char *name :
         {"CARGO_BUILD_TARGET", "CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUST_TEST_THREADS"})
        if (const std::string value = launcher.variable(name); !value.empty())
            fingerprints.add_variant(name, value);
}

} // namespace tg
