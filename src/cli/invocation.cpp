#include "invocation.h"

#include <algorithm>
#include <cstdio>
#include <system_error>

namespace cli {

std::vector<tg_str> borrow_all(const Strings &texts) {
    std::vector<tg_str> borrowed(texts.size());
    std::ranges::transform(texts, borrowed.begin(), borrow);
    return borrowed;
}

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

} // namespace cli
