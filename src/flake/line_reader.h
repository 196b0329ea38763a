#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"

namespace tg {

constexpr size_t longest_line = size_t{64} << 20;

// Whole lines of an open file. It borrows the descriptor and the name, which is for error messages.
struct Extent {
    int fd = -1;
    std::string_view name;
    uint64_t begin = 0;
    uint64_t end = 0;

    uint64_t size() const { return end - begin; }
};

// Reads by position, so that many threads can share a descriptor.
class LineReader {
public:
    LineReader(const Extent &extent, Cancel *cancel);

    // The next line without its newline, valid until the next call. One past the limit comes as a lone NUL.
    std::optional<std::string_view> next();
    // Where the next line starts.
    uint64_t position() const { return left_.begin - unread_.size(); }

private:
    void refill();

    Extent left_;
    Cancel *cancel_;
    std::string buffer_;
    std::string_view unread_;
};

// Cuts at the ends of lines, into `count` parts of about one size.
std::vector<Extent> split_lines(const Extent &extent, size_t count);

} // namespace tg
