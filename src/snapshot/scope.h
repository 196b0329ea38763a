// What a snapshot looks at.
#pragma once

#include "snapshot/patterns.h"
#include "workspace/workspace.h"

namespace tg::snapshot {

// Every list is sorted.
struct Scope {
    Strings domains;
    Strings required; // the domains that were asked for by name
    Strings paths;
    Strings ignore; // the user's, beyond the built-in list
    Strings watch;  // allowed back
    Strings content;
    bool sha256 = false;

    bool requires_domain(std::string_view domain) const;
    bool has_default_paths() const;
    // The length of the longest of `paths` that holds this one, or nullopt.
    std::optional<size_t> root_length(std::string_view path) const;
};

// Who is looking. It decides the default domains.
enum class Observer { snapshot, guard_of_command, guard_in_process };

Strings patterns_of(const Workspace &workspace, std::string_view option);

Scope make_scope(const Workspace &workspace, Observer observer);

bool is_domain_name(std::string_view name);
// Throws TG_ERROR_ARGUMENT unless a user's domain may have this name.
void check_domain_name(std::string_view name);

// Which items of one domain are left out.
class Filter {
public:
    Filter(const Scope &scope, std::string_view domain);

    bool ignores(std::string_view name) const;
    // The same, and quicker, for a walk that has not ignored the directory above.
    bool prunes(std::string_view path) const {
        return watch_.empty() ? matches(path) : ignores(path) && !watch_.leads_beneath(path);
    }
    bool allows_back(std::string_view name) const { return watch_.covers(name); }

private:
    bool matches(std::string_view name) const { return built_in_.matches(name) || ignore_.matches(name); }

    const Scope &scope_;
    bool is_files_;
    Patterns built_in_;
    Patterns ignore_;
    Patterns watch_;
};

} // namespace tg::snapshot
