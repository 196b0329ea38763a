#include "results/detail.h"

#include <utility>

#include <fmt/core.h>

#include "results/scan.h"

namespace tg {

void Detail::append(std::string_view text) {
    for (; !text.empty(); text.remove_prefix(std::min(text.size(), kept_))) {
        text_ += text.substr(0, kept_);
        if (text_.size() >= 3 * kept_)
            shorten();
    }
}

void Detail::append_line(std::string_view line) {
    append(line);
    append("\n");
}

void Detail::clear() {
    text_.clear();
    omitted_ = 0;
}

void Detail::shorten() {
    const size_t excess = text_.size() - 2 * kept_;
    text_.erase(kept_, excess);
    omitted_ += excess;
}

std::string Detail::take_raw() {
    // The slack lets text that was cut once pass through again unchanged.
    constexpr size_t slack = 64;
    if (omitted_ > 0 || text_.size() > 2 * kept_ + slack) {
        shorten();
        text_.insert(kept_, fmt::format("\n[{} bytes left out]\n", std::exchange(omitted_, 0)));
    }
    return std::exchange(text_, {});
}

std::string Detail::take() {
    if (empty())
        return {};
    std::string text = take_raw();
    if (has_colour(text))
        text = strip_colour(text);
    text.erase(text.find_last_not_of(" \t\r\n") + 1);
    text.erase(0, text.find_first_not_of("\r\n"));
    return text;
}

std::string join_details(std::string_view first, std::string_view second) {
    Detail joined;
    joined.append_line(first);
    joined.append(second);
    return joined.take();
}

} // namespace tg
