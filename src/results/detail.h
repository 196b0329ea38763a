#pragma once

#include <string>
#include <string_view>

namespace tg {

// Collects output in bounded memory, by keeping its head and its tail.
class Detail {
public:
    // `kept` is the size of each end.
    Detail() = default;
    explicit Detail(size_t kept) : kept_(kept) {}

    void append(std::string_view text);
    void append_line(std::string_view line);
    bool empty() const { return text_.empty(); }
    void clear();

    // Gives the text as it came, but for a line in place of what was left out, and starts afresh.
    std::string take_raw();
    // The same, without colour codes or blank lines at the ends.
    std::string take();

private:
    void shorten();

    std::string text_;
    size_t omitted_ = 0;
    size_t kept_ = size_t{8} << 10;
};

// Two outputs as one, within the usual bound.
std::string join_details(std::string_view first, std::string_view second = {});

} // namespace tg
