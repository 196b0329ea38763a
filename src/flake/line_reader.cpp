#include "flake/line_reader.h"

#include <algorithm>
#include <cstring>
#include <unistd.h>

#include "base/error.h"

namespace tg {
namespace {

// Small enough to still be in the processor's cache when it is decoded.
constexpr uint64_t piece_size = uint64_t{128} << 10;

} // namespace

LineReader::LineReader(const Extent &extent, Cancel *cancel)
    : left_(extent), cancel_(cancel), buffer_(std::min(piece_size, extent.size() + 1), '\0') {}

std::optional<std::string_view> LineReader::next() {
    bool too_long = false;
    size_t length = unread_.find('\n');
    while (length == std::string_view::npos && left_.size() > 0) {
        if (unread_.size() >= longest_line) {
            too_long = true;
            unread_ = {};
        }
        refill();
        length = unread_.find('\n');
    }
    if (unread_.empty() && !too_long)
        return std::nullopt;
    const std::string_view line = unread_.substr(0, length);
    unread_.remove_prefix(std::min(line.size() + 1, unread_.size()));
    static constexpr char nul = 0;
    return too_long ? std::string_view(&nul, 1) : line;
}

void LineReader::refill() {
    const size_t kept = unread_.size();
    if (kept > 0)
        std::memmove(buffer_.data(), unread_.data(), kept);
    if (kept == buffer_.size())
        buffer_.resize(kept * 2);
    const size_t wanted = std::min<uint64_t>(buffer_.size() - kept, left_.size());
    const ssize_t size =
        TEMP_FAILURE_RETRY(pread(left_.fd, buffer_.data() + kept, wanted, static_cast<off_t>(left_.begin)));
    if (size < 0)
        fail_errno("read", left_.name);
    if (size == 0)
        fail(TG_ERROR_IO, "{} was cut short while it was being read", left_.name);
    left_.begin += size;
    unread_ = {buffer_.data(), kept + size};
    checkpoint(cancel_, size);
}

std::vector<Extent> split_lines(const Extent &extent, size_t count) {
    std::vector<Extent> parts;
    Extent rest = extent;
    for (; count > 1; --count) {
        LineReader reader({rest.fd, rest.name, rest.begin + rest.size() / count, rest.end}, nullptr);
        reader.next();
        parts.push_back({rest.fd, rest.name, rest.begin, reader.position()});
        rest.begin = reader.position();
    }
    parts.push_back(rest);
    return parts;
}

} // namespace tg
