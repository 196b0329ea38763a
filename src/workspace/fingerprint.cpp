#include "workspace/fingerprint.h"

#include <algorithm>
#include <sys/utsname.h>

#include "base/error.h"
#include "base/parallel.h"
#include "base/walk.h"
#include "workspace/executables.h"
#include "workspace/fingerprint_state.h"
#include "workspace/leftovers.h"
#include "workspace/python_path.h"
#include "workspace/work_tree.h"
#include "workspace/workspace_copy.h"

namespace tg {
namespace {

// Changing what goes into a fingerprint needs a new version, so that old evidence cannot meet new.
constexpr std::string_view scheme = "truegreen fingerprint 1";

// In Go's spelling, so that one label serves every runner.
Variant machine_variant() {
    utsname system{};
    uname(&system);
    std::string os = system.sysname;
    std::ranges::transform(os, os.begin(), [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
    const Variant go_names{{"aarch64", "arm64"}, {"armv7l", "arm"}, {"i686", "386"}, {"x86_64", "amd64"}};
    const auto renamed = go_names.find(system.machine);
    return {{"os", os}, {"arch", renamed != go_names.end() ? renamed->second : system.machine}};
}

std::string with_relative_paths(std::string_view text, const std::string &root) {
    std::string result;
    for (size_t at = text.find(root); root != "/" && at != std::string_view::npos; at = text.find(root)) {
        result += text.substr(0, at);
        text.remove_prefix(at + root.size());
        result += text.empty() || contains("/ ,:;=\"'", text.substr(0, 1)) ? "." : root;
    }
    return result += text;
}

Exclusions exclusions_with(const Workspace &workspace, const Strings &outputs) {
    Exclusions exclusions(workspace);
    exclusions.add(outputs);
    return exclusions;
}

// A pattern that matches a directory brings in all that is beneath it.
FileSource input_files(const std::string &pattern, const Path &root, const Exclusions &exclusions) {
    const std::string fixed = split_glob(pattern).fixed;
    auto list = [pattern] {
        Strings paths;
        for (const std::string &each : {pattern, child_path(pattern, "**")})
            std::ranges::copy(expand_glob(each), std::back_inserter(paths));
        return paths;
    };
    return {path_within(root.native(), fixed) ? root.native() : fixed, std::move(list), &exclusions};
}

// Such as one under a home directory that is a repository and ignores everything.
bool is_in_ignored_project(const Workspace &workspace, const FileSet &tree) {
    if (workspace.directory == workspace.root || tree.reaches(workspace.directory))
        return false;
    const std::vector<DirectoryEntry> entries = entries_of(workspace.directory);
    return holds_sources(entries) && !is_leftover_directory(entries);
}

std::vector<GoQuery> go_queries(GoQuery query, const Workspace &workspace, const FileSet &tree) {
    query.directory = workspace.directory / query.directory;
    for (std::string_view flag : query.flags)
        if (consume(flag, "-C=") || consume(flag, "--C="))
            query.directory /= flag;
    std::error_code missing;
    query.directory = std::filesystem::canonical(query.directory, missing);
    if (missing)
        return {};
    if (!query.patterns.empty())
        return {query};
    std::vector<GoQuery> queries;
    for (const Path &module : go_module_directories(workspace, tree))
        queries.push_back({query.program, module, query.flags, {"./..."}});
    return queries;
}

} // namespace

Fingerprints::State::State(Workspace opened, const Strings &outputs, Cancel *token)
    : workspace(std::move(opened)), cancel(token), exclusions(exclusions_with(workspace, outputs)),
      tree(scan_work_tree(workspace.root, exclusions, cancel)), variant(machine_variant()) {
    if (is_in_ignored_project(workspace, tree))
        executed.push_back({"file", scan_work_tree(workspace.directory, exclusions, cancel)});
    for (const std::string &pattern : workspace.options.list("input"))
        if (!pattern.empty())
            inputs.push_back(
                {"input", FileSet(input_files(pattern, workspace.root, exclusions), {cancel, &tree})});
    for (const auto &[name, value] : workspace.options.pairs("variant"))
        variant["label " + name] = value;
}

const GoBuild *Fingerprints::State::own_build(const std::string &package) const {
    const auto found = go_packages.find(package);
    const std::optional<size_t> index = found != go_packages.end() ? found->second : std::nullopt;
    if (!index || !go_builds[*index].packages().at(package).test_digest)
        return nullptr;
    return &go_builds[*index];
}

Variant Fingerprints::State::variant_of(const GoBuild *build) const {
    // A package that falls back on the work tree still ran under Go's flags.
    if (build == nullptr && !go_builds.empty())
        build = &go_builds.front();
    Variant all = variant;
    if (build != nullptr)
        for (const auto &[name, value] : build->variant())
            all["go " + name] = value;
    return all;
}

std::vector<FileSet *> Fingerprints::State::file_sets() {
    std::vector<FileSet *> sets{&tree};
    for (std::vector<Part> *parts : {&inputs, &executed})
        for (Part &part : *parts)
            sets.push_back(&part.files);
    return sets;
}

std::string Fingerprints::State::display(const std::string &path) const {
    return std::string(path_within(workspace.root.native(), path).value_or(path));
}

Fingerprints::Fingerprints(const Workspace &workspace, const Strings &outputs, Cancel *cancel)
    : state_(std::make_unique<State>(copy_of(workspace), outputs, cancel)) {}

Fingerprints::Fingerprints(Fingerprints &&) noexcept = default;
Fingerprints::~Fingerprints() = default;

void Fingerprints::add_variant(const std::string &name, const std::string &value) {
    const std::string portable = with_relative_paths(value, state_->workspace.root);
    if (const auto [place, is_new] = state_->variant.emplace(name, portable); !is_new)
        place->second += "; " + portable;
}

void Fingerprints::add_go_packages(const GoQuery &query) {
    State &state = *state_;
    const std::vector<GoQuery> queries = go_queries(query, state.workspace, state.tree);
    std::vector<std::optional<GoListing>> listings(queries.size());
    parallel_for(queries.size(), 1,
                 [&](size_t i) { listings[i] = list_go_packages(queries[i], state.cancel); });

    for (std::optional<GoListing> &listing : listings) {
        if (!listing)
            continue;
        for (auto &[name, value] : listing->variant)
            value = with_relative_paths(value, state.workspace.root);
        const GoBuild &build =
            state.go_builds.emplace_back(std::move(*listing), state.workspace.root, state.exclusions,
                                         FileSet::FirstScan{state.cancel, &state.tree});
        for (const auto &[name, package] : build.packages()) {
            if (!package.listed.is_matched || package.listed.directory.empty())
                continue;
            std::optional<size_t> &index =
                state.go_packages.try_emplace(name, state.go_builds.size() - 1).first->second;
            if (index &&
                state.go_builds[*index].packages().at(name).listed.directory != package.listed.directory)
                index.reset();
        }
    }
}

void Fingerprints::add_executables(const std::vector<Path> &executables, const Path &build_directory) {
    const auto absolute = [&](const Path &path) {
        return (state_->workspace.directory / path).lexically_normal();
    };
    std::vector<Path> paths;
    std::ranges::transform(executables, std::back_inserter(paths), absolute);
    FileSource source = executable_files(paths, build_directory.empty() ? Path() : absolute(build_directory));
    state_->executed.push_back({"executable", FileSet(std::move(source), {state_->cancel})});
}

void Fingerprints::add_python_path(const std::vector<Path> &directories) {
    State &state = *state_;
    std::vector<Path> paths;
    for (const Path &directory : directories)
        paths.push_back(state.workspace.directory / directory);
    for (FileSource &source : python_files(paths, state.workspace.root, state.tree, state.exclusions))
        state.executed.push_back({"python", FileSet(std::move(source), {state.cancel})});
}

void Fingerprints::exclude(const Strings &outputs) {
    if (outputs.empty())
        return;
    state_->exclusions.add(outputs);
    for (FileSet *files : state_->file_sets())
        files->apply_exclusions();
    for (GoBuild &build : state_->go_builds)
        build.apply_exclusions();
}

Digest Fingerprints::tree() const {
    return state_->tree.digest();
}

Digest Fingerprints::of(const std::string &package, const std::string &selection) const {
    const GoBuild *build = state_->own_build(package);
    Hasher hasher;
    hasher.field(scheme).field(selection);
    const auto add_parts = [&](const std::vector<State::Part> &parts) {
        for (const State::Part &part : parts)
            if (!part.files.files().empty())
                hasher.field(part.role).field(part.files.digest());
    };
    if (build != nullptr) {
        hasher.field(build->packages().at(package).test_digest.value_or(Digest()));
    } else {
        hasher.field(tree());
        add_parts(state_->executed);
    }
    add_parts(state_->inputs);
    for (const auto &[name, value] : state_->variant_of(build))
        hasher.field(name).field(value);
    return hasher.digest();
}

Strings Fingerprints::go_packages() const {
    Strings names;
    for (const auto &[name, index] : state_->go_packages)
        names.push_back(name);
    return names;
}

Strings Fingerprints::go_tests(const std::string &package) const {
    const auto found = state_->go_packages.find(package);
    const std::optional<size_t> index = found != state_->go_packages.end() ? found->second : std::nullopt;
    return index ? state_->go_builds[*index].test_names(package) : Strings();
}

std::map<std::string, std::string> Fingerprints::labels() const {
    std::map<std::string, std::string> labels = machine_variant();
    labels.insert({{"race", "false"}, {"tags", ""}});
    const Variant variant = state_->variant_of(nullptr);
    for (const auto &[label, name] :
         Variant{{"arch", "go GOARCH"}, {"os", "go GOOS"}, {"race", "go -race"}, {"tags", "go -tags"}})
        if (const auto found = variant.find(name); found != variant.end())
            labels[label] = found->second;
    for (const auto &[name, value] : state_->workspace.options.pairs("variant"))
        labels[name] = value;
    return labels;
}

void Fingerprints::recheck() {
    for (FileSet *files : state_->file_sets())
        files->recheck();
    for (GoBuild &build : state_->go_builds)
        build.recheck();
}

Strings Fingerprints::changed_inputs(const std::string &package) const {
    std::set<std::string> names;
    const auto add = [&](const FileSet &files) {
        for (const std::string &path : files.changed())
            names.insert(state_->display(path));
    };
    for (const State::Part &part : state_->inputs)
        add(part.files);
    const GoBuild *build = state_->own_build(package);
    if (build == nullptr) {
        add(state_->tree);
        for (const State::Part &part : state_->executed)
            add(part.files);
        return {names.begin(), names.end()};
    }
    for (const std::string &path : build->module_files())
        if (state_->tree.changed().contains(path))
            names.insert(state_->display(path));
    if (build->has_changes()) {
        add(build->packages().at(package).library);
        add(build->packages().at(package).tests);
        for (const std::string &dependency : build->dependencies(package))
            add(build->packages().at(dependency).library);
    }
    return {names.begin(), names.end()};
}

Digest Fingerprints::latest_tree() const {
    return state_->tree.latest_digest();
}

} // namespace tg
