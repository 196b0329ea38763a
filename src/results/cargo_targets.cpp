#include "results/cargo_targets.h"

#include <algorithm>

#include "base/error.h"
#include "base/process.h"
#include "results/json_line.h"
#include "results/scan.h"

namespace tg {
namespace {

CargoTarget make_target(std::string_view package, std::string_view kind, std::string_view name) {
    if (kind != "bin" && kind != "test" && kind != "example" && kind != "bench" && kind != "doc")
        kind = "lib";
    const std::string id = kind == "lib"    ? std::string(package)
                           : kind == "doc"  ? fmt::format("{}::doc", package)
                           : kind == "test" ? fmt::format("{}::{}", package, name)
                                            : fmt::format("{}::{}/{}", package, kind, name);
    return {id, std::string(package), std::string(kind), std::string(name)};
}

std::string crate_name(std::string_view target) {
    std::string name(target);
    std::ranges::replace(name, '-', '_');
    return name;
}

std::string_view file_name(std::string_view path) {
    return path.substr(path.find_last_of("/\\") + 1);
}

// "path+file:///a/dir#name@1.0", "path+file:///a/name#1.0", or from old versions "name 1.0 (path+...)".
std::string_view package_name(std::string_view id) {
    if (id.ends_with(')'))
        return before(id, " ");
    const std::string_view fragment = after(id, "#");
    return contains(fragment, "@") ? before(fragment, "@") : file_name(before(before(id, "#"), "?"));
}

bool is_in_cargo_project(const Path &directory) {
    std::error_code ignored;
    for (Path at = std::filesystem::absolute(directory.empty() ? "." : directory, ignored);;
         at = at.parent_path()) {
        if (std::filesystem::exists(at / "Cargo.toml", ignored))
            return true;
        if (!at.has_relative_path())
            return false;
    }
}

} // namespace

std::string CargoTargets::list(const CargoTarget &target) {
    if (listed_ids_.insert(target.id).second)
        listed_.push_back(target);
    last_package_ = target.package;
    return target.id;
}

void CargoTargets::add_artifact(const JsonObject &message) {
    const std::string_view kind = text_of(message["target"]["kind"].at(0));
    const CargoTarget target =
        make_target(package_name(text_of(message["package_id"])), kind, text_of(message["target"]["name"]));
    // A dependency from a registry can share a library's name.
    if (target.kind == "lib" && kind != "custom-build" && contains(text_of(message["package_id"]), "path+"))
        packages_by_library_[crate_name(target.name)] = target.package;
    const std::string_view executable = text_of(message["executable"]);
    if (!executable.empty() && value_or_empty<bool>(message["profile"]["test"]))
        ids_by_executable_[std::string(file_name(executable))] = list(target);
}

void CargoTargets::load_metadata() {
    if (declared_)
        return;
    declared_.emplace();
    if (!is_in_cargo_project(directory_))
        return;
    std::string output;
    try {
        const Strings words{"cargo", "metadata", "--no-deps", "--offline", "--format-version=1"};
        output = capture({words, directory_, {{"RUSTUP_AUTO_INSTALL", "0"}}}, cancel_).output;
    } catch (const Error &) {
        return; // the names are guessed instead
    }
    JsonLineParser parser;
    const auto metadata = parser.parse(output);
    simdjson::dom::array packages;
    if (!metadata || (*metadata)["packages"].get(packages) != simdjson::SUCCESS)
        return;
    for (const auto package : packages) {
        simdjson::dom::array targets;
        if (package["targets"].get(targets) != simdjson::SUCCESS)
            continue;
        for (const auto entry : targets) {
            const std::string_view kind = text_of(entry["kind"].at(0));
            if (kind == "custom-build")
                continue;
            CargoTarget target = make_target(text_of(package["name"]), kind, text_of(entry["name"]));
            const std::string crate = crate_name(target.name);
            if (target.kind == "lib")
                packages_by_library_.emplace(crate, target.package);
            declared_->emplace(crate, Declared{std::move(target), std::string(text_of(entry["src_path"]))});
        }
    }
}

// Packages can share a target's name. Cargo runs each package's targets together, in order of name.
const CargoTarget *CargoTargets::find_declared(const std::string &crate, std::string_view source) {
    load_metadata();
    const auto rank = [&](const CargoTarget &target) {
        return std::tuple(listed_ids_.contains(target.id), target.package < last_package_, target.package);
    };
    const CargoTarget *best = nullptr;
    for (auto [at, end] = declared_->equal_range(crate); at != end; ++at) {
        const Declared &declared = at->second;
        if (declared.source.ends_with(source) && (best == nullptr || rank(declared.target) < rank(*best)))
            best = &declared.target;
    }
    return best;
}

CargoTarget CargoTargets::guess(const std::string &crate, std::string_view source) {
    const std::string_view folder = source.substr(0, source.find_first_of("/\\"));
    const bool is_main = source == "src/main.rs";
    const std::string_view kind = folder == "tests"                     ? "test"
                                  : folder == "examples"                ? "example"
                                  : folder == "benches"                 ? "bench"
                                  : is_main || contains(source, "bin/") ? "bin"
                                                                        : "lib";
    // The executable has lost the name's hyphens, but the file has kept them.
    std::string_view stem = before(file_name(source), ".rs");
    const std::string name(crate_name(stem) == crate ? stem : crate);
    const bool names_package = kind == "lib" || is_main || last_package_.empty();
    const bool is_known = !package_.empty() && (last_package_.empty() || crate_name(package_) == crate);
    CargoTarget target = make_target(is_known ? package_ : names_package ? crate : last_package_, kind, name);
    target.guessed = true;
    if (kind == "lib")
        packages_by_library_.emplace(crate, target.package);
    return target;
}

std::string CargoTargets::id_of_binary(std::string_view source, std::string_view executable) {
    const std::string_view file = file_name(executable);
    if (const auto known = ids_by_executable_.find(file); known != ids_by_executable_.end())
        return known->second;
    const std::string crate = crate_name(file.substr(0, file.rfind('-')));
    const CargoTarget *declared = find_declared(crate, source);
    return list(declared != nullptr ? *declared : guess(crate, source));
}

std::string CargoTargets::id_of_doc_tests(std::string_view crate) {
    const std::string library = crate_name(crate);
    if (!packages_by_library_.contains(library))
        load_metadata();
    const auto known = packages_by_library_.find(library);
    CargoTarget target =
        make_target(known != packages_by_library_.end() ? known->second : library, "doc", library);
    target.guessed = known == packages_by_library_.end();
    return list(target);
}

} // namespace tg
