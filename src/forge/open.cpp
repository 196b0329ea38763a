#include "forge/open.h"

#include <algorithm>

#include "base/process.h"
#include "forge/rest_forge.h"

namespace tg::forge {
namespace {

struct Kind {
    std::string_view name;
    std::string_view default_url;
    const char *variable;
    const char *other_variable;
    std::unique_ptr<Forge> (*open)(const Site &);
};

constexpr Kind kinds[] = {
    {"github", "https://github.com", "GITHUB_TOKEN", "GH_TOKEN", open_github},
    {"gitlab", "https://gitlab.com", "GITLAB_TOKEN", "GL_TOKEN", open_gitlab},
    {"gitea", "", "GITEA_TOKEN", "GITEA_SERVER_TOKEN", open_gitea},
};

const Kind &kind_of(const Options &options) {
    if (!options.is_set("forge"))
        fail(TG_ERROR_ARGUMENT, "the option 'forge' is required: github, gitlab or gitea");
    return *std::ranges::find(kinds, options.text("forge"), &Kind::name);
}

std::string web_root(const Options &options, const Kind &kind) {
    std::string url = options.text("url").empty() ? std::string(kind.default_url) : options.text("url");
    if (url.empty())
        fail(TG_ERROR_ARGUMENT, "the option 'url' is required for {}", kind.name);
    if (net::displayed_url(url) != url)
        fail(TG_ERROR_ARGUMENT, "the option 'url' takes the forge's web root, with no password or query");
    net::origin_of(url);
    url.erase(url.find_last_not_of('/') + 1);
    for (const std::string_view api : {"/api/v1", "/api/v3", "/api/v4"})
        if (url.ends_with(api))
            url.resize(url.size() - api.size());
    return url;
}

} // namespace

Token find_token(const Options &options) {
    const Kind &kind = kind_of(options);
    Token token{options.text("forge-token"), "the option 'forge-token'"};
    for (const char *name : {"TRUEGREEN_FORGE_TOKEN", kind.variable, kind.other_variable})
        if (token.value.empty())
            token = {environment_value(name), name};
    token.value = trim(token.value);
    if (token.value.empty())
        fail(TG_ERROR_ARGUMENT, "there is no token: set TRUEGREEN_FORGE_TOKEN or {}", kind.variable);
    if (std::ranges::any_of(token.value, [](unsigned char c) { return c <= ' ' || c > '~'; }))
        fail(TG_ERROR_ARGUMENT, "the token in {} has a space or a character that no token has", token.source);
    return token;
}

Strings token_variables() {
    Strings names{"TRUEGREEN_FORGE_TOKEN"};
    for (const Kind &kind : kinds)
        names.insert(names.end(), {kind.variable, kind.other_variable});
    return names;
}

void check_repository_name(std::string_view name) {
    const std::vector<std::string_view> parts = split(name, '/');
    const auto is_bad = [](std::string_view part) {
        return part.empty() || part == "." || part == ".." || net::url_encode(part) != part;
    };
    if (parts.size() < 2 || std::ranges::any_of(parts, is_bad))
        fail(TG_ERROR_ARGUMENT, "a repository is named OWNER/NAME, not '{}'",
             printable(net::displayed_url(name)));
}

Ci commit_ci(Forge &forge, const std::string &commit, const std::string &branch) {
    if (commit.empty())
        fail(TG_ERROR_ARGUMENT, "no commit was given");
    const RequiredChecks required = branch.empty() ? RequiredChecks() : forge.required_checks(branch);
    return judge_ci(forge.checks(commit, 0, ""), required);
}

std::unique_ptr<Forge> open_forge(const Options &options) {
    const Kind &kind = kind_of(options);
    if (options.text("repo").empty())
        fail(TG_ERROR_ARGUMENT, "the option 'repo' is required");
    check_repository_name(options.text("repo"));
    return kind.open(
        {web_root(options, kind), options.text("repo"), options.text("bot"), find_token(options)});
}

} // namespace tg::forge
