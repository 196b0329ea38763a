#pragma once

#include "forge/forge.h"

namespace tg::forge {

struct Token {
    std::string value;
    std::string source; // for messages
};

// The option "forge-token", else $TRUEGREEN_FORGE_TOKEN, else the forge's usual variable.
Token find_token(const Options &options);
// Every variable that a token for any forge is read from.
Strings token_variables();

// Throws TG_ERROR_ARGUMENT unless it has the form OWNER/NAME. GitLab's may have more parts.
void check_repository_name(std::string_view name);

// With a `branch`, the checks that it requires decide.
Ci commit_ci(Forge &forge, const std::string &commit, const std::string &branch);

// Sends nothing yet.
std::unique_ptr<Forge> open_forge(const Options &options);

} // namespace tg::forge
