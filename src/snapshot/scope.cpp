#include "snapshot/scope.h"

#include <algorithm>

#include "base/error.h"
#include "base/walk.h"
#include "snapshot/domains.h"
#include "snapshot/store.h"

namespace tg::snapshot {
namespace {

Strings sorted(Strings texts) {
    std::ranges::sort(texts);
    texts.erase(std::unique(texts.begin(), texts.end()), texts.end());
    return texts;
}

Strings default_paths() {
    return {"/boot", "/etc", "/opt", "/usr/local/bin", "/usr/local/lib", "/usr/local/sbin"};
}

Strings chosen_paths(const Options &options) {
    Strings paths;
    for (std::string path : options.list("path")) {
        if (path.empty())
            fail(TG_ERROR_ARGUMENT, "the option 'path' is empty");
        if (path.size() > 1 && path.ends_with('/'))
            path.pop_back();
        // No link is followed, so the target of a link that the user names would go unwatched.
        std::error_code error;
        if (std::filesystem::is_symlink(path, error))
            if (const Path target = std::filesystem::weakly_canonical(
                    Path(path).parent_path() / std::filesystem::read_symlink(path, error), error);
                !error)
                paths.push_back(target);
        paths.push_back(std::move(path));
    }
    return paths.empty() ? default_paths() : sorted(std::move(paths));
}

void choose_domains(Scope &scope, const Options &options, Observer observer) {
    const auto commands = options.pairs("domain-command");
    Strings known{"default"};
    Strings defaults;
    for (const DomainSpec &spec : domain_table()) {
        known.emplace_back(spec.name);
        if (spec.default_from && observer >= *spec.default_from)
            defaults.emplace_back(spec.name);
    }
    for (const auto &[name, command] : commands) {
        check_domain_name(name);
        known.push_back(name);
        defaults.push_back(name);
    }

    Strings named = options.list("domain");
    for (const std::string &name : named)
        if (std::ranges::count(known, name) == 0)
            fail(TG_ERROR_ARGUMENT, "there is no domain named '{}'; the choices are {}", printable(name),
                 join(known, ", "));
    if (named.empty() || std::erase(named, "default") > 0)
        scope.domains = defaults;
    if (!options.list("path").empty())
        named.emplace_back("files");
    scope.required = sorted(named);
    scope.domains.insert(scope.domains.end(), named.begin(), named.end());
    scope.domains = sorted(scope.domains);
}

Strings built_in_ignores(std::string_view domain) {
    const DomainSpec *spec = find_domain(domain);
    if (spec == nullptr || spec->ignored.empty())
        return {};
    const std::vector<std::string_view> patterns = split(spec->ignored, ' ');
    return {patterns.begin(), patterns.end()};
}

} // namespace

bool Scope::requires_domain(std::string_view domain) const {
    return std::ranges::count(required, domain) > 0;
}

bool Scope::has_default_paths() const {
    return paths == default_paths();
}

std::optional<size_t> Scope::root_length(std::string_view path) const {
    std::optional<size_t> length;
    for (const std::string &root : paths)
        if (path_within(root, path))
            length = std::max(length.value_or(0), root.size());
    return length;
}

Strings patterns_of(const Workspace &workspace, std::string_view option) {
    Strings patterns = workspace.options.list(option);
    for (std::string &pattern : patterns)
        pattern = anchor_pattern(pattern, workspace.root);
    return sorted(std::move(patterns));
}

Scope make_scope(const Workspace &workspace, Observer observer) {
    Scope scope;
    choose_domains(scope, workspace.options, observer);
    if (std::ranges::count(scope.domains, "files") > 0)
        scope.paths = chosen_paths(workspace.options);
    scope.ignore = patterns_of(workspace, "ignore");
    scope.watch = patterns_of(workspace, "watch");
    scope.content = patterns_of(workspace, "content");
    scope.sha256 = workspace.options.flag("sha256");
    // Our own files are no change, even beneath a watched path.
    if (const Path store = store_directory(workspace.options); scope.root_length(store.native())) {
        prepare_store(store);
        std::ranges::move(store_patterns(store), std::back_inserter(scope.ignore));
        scope.ignore = sorted(scope.ignore);
    }
    return scope;
}

bool is_domain_name(std::string_view name) {
    return !name.empty() &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
}

void check_domain_name(std::string_view name) {
    if (!is_domain_name(name))
        fail(TG_ERROR_ARGUMENT, "'{}' cannot name a domain: use lower-case letters, digits, '-' and '_'",
             printable(name));
    if (find_domain(name) != nullptr || name == "default")
        fail(TG_ERROR_ARGUMENT, "the domain '{}' is built in; give yours another name", name);
}

Filter::Filter(const Scope &scope, std::string_view domain)
    : scope_(scope), is_files_(domain == "files"), built_in_(built_in_ignores(domain), domain),
      ignore_(scope.ignore, domain), watch_(scope.watch, domain) {}

bool Filter::ignores(std::string_view name) const {
    // A path that the user names is never ignored, whatever matches it or the directories above it.
    const size_t floor = is_files_ ? scope_.root_length(name).value_or(0) : 0;
    return (built_in_.covers(name, floor) || ignore_.covers(name, floor)) && !watch_.covers(name, floor);
}

} // namespace tg::snapshot
