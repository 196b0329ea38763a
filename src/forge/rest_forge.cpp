#include "forge/rest_forge.h"

#include <algorithm>
#include <strings.h>

#include "forge/job_output.h"

namespace tg::forge {
namespace {

constexpr size_t largest_text = size_t{8} << 20;
constexpr int most_commits = 300;

} // namespace

Outcome outcome_of(const Reply &reply) {
    return reply.ok() ? Outcome{} : Outcome{Outcome::Kind::refused, reply.message()};
}

std::string encode_path(std::string_view path) {
    Strings parts;
    for (const std::string_view part : split(path, '/'))
        parts.push_back(net::url_encode(part));
    return join(parts, "/");
}

const JsonValue &first_of(const JsonValue &array) {
    static const JsonValue null;
    return array.items.empty() ? null : array.items.front();
}

std::function<bool(const JsonValue &)> until_commit(const std::string &oldest, std::string_view member) {
    return [oldest, member, seen = std::make_shared<int>()](const JsonValue &commit) {
        return commit[member].text == oldest || ++*seen >= most_commits;
    };
}

RestForge::RestForge(Site site, net::RestSettings settings, std::string root)
    : site_(std::move(site)), api_(std::move(settings)), root_(std::move(root)) {
    // The spelling of GitHub's own command.
    if (std::string_view app = site_.bot; consume(app, "app/"))
        site_.bot = std::string(app) + "[bot]";
}

bool RestForge::is_bot(const std::string &login) {
    if (site_.bot.empty()) {
        const Reply user = api_.get("/user", Need::optional);
        site_.bot = user["login"].text.empty() ? user["username"].text : user["login"].text;
    }
    if (site_.bot.empty())
        fail(TG_ERROR_ARGUMENT,
             "{} does not say whose the token in {} is; name the account with the option 'bot'", site_.url,
             site_.token.source);
    return strcasecmp(login.c_str(), site_.bot.c_str()) == 0;
}

std::string RestForge::default_branch() {
    const Reply repository = api_.get(root_, Need::optional);
    if (repository["default_branch"].text.empty())
        throw Missing(fmt::format("{} has no repository {} that the token in {} can read", site_.url,
                                  site_.repo, site_.token.source));
    return repository["default_branch"].text;
}

Reply RestForge::read_pull(const std::string &path, int64_t number) {
    Reply reply = api_.get(path, Need::optional);
    if (!reply.ok())
        throw Missing(
            fmt::format("{} has no pull request {} in the repository {} that the token in {} can read ({})",
                        site_.url, number, site_.repo, site_.token.source, reply.status));
    return reply;
}

bool RestForge::any_comment_has(const std::string &path, std::string_view marker) {
    return std::ranges::any_of(api_.list(path, "", Need::optional), [&](const JsonValue &comment) {
        return contains(comment["body"].text, marker);
    });
}

std::optional<std::string> RestForge::read_file(const std::string &path, const std::string &accept) {
    return api_.download(path, largest_text, accept);
}

std::string RestForge::read_log(const std::string &path) {
    try {
        return api_.masked(plain_log(api_.download(path, largest_text).value_or("")));
    } catch (const net::Unavailable &) {
        return "";
    }
}

Outcome RestForge::explain_refusal(const Reply &reply, int64_t number) {
    const Pull now = pull(number);
    if (now.state == Pull::State::merged)
        return {Outcome::Kind::accepted};
    if (now.obstacle == Pull::Obstacle::conflict)
        return {Outcome::Kind::conflict};
    return now.obstacle == Pull::Obstacle::behind ? Outcome{Outcome::Kind::behind} : outcome_of(reply);
}

} // namespace tg::forge
