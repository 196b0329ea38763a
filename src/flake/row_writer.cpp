#include "flake/row_writer.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/json_string.h"
#include "base/text.h"
#include "flake/line_reader.h"

namespace tg {
namespace {

constexpr size_t piece_size = size_t{256} << 10;
constexpr size_t longest_detail = size_t{64} << 10;

// Keeps both ends, where the cause usually is. Clipping the result again changes nothing.
std::string clip(std::string_view detail) {
    std::string text = valid_utf8(detail);
    if (text.size() <= longest_detail)
        return text;
    constexpr size_t kept = longest_detail / 2 - 16;
    const std::string_view whole = text;
    return valid_utf8(fmt::format("{}\n[...]\n{}", whole.substr(0, kept), whole.substr(whole.size() - kept)));
}

} // namespace

// Inlined, each opening is copied by a move or two.
[[gnu::always_inline]] inline void RowWriter::put(std::string_view bytes) {
    if (used_ + bytes.size() > buffer_.size()) [[unlikely]]
        buffer_.resize((used_ + bytes.size()) * 2);
    std::copy(bytes.begin(), bytes.end(), buffer_.data() + used_);
    used_ += bytes.size();
}

[[gnu::always_inline]] inline void RowWriter::text(std::string_view opening, std::string_view value) {
    put(opening);
    if (plain_json_prefix(value) == value.size()) {
        put("\"");
        put(value);
        put("\"");
    } else {
        put(json_string(value));
    }
}

[[gnu::always_inline]] inline void RowWriter::number(std::string_view opening, int64_t value) {
    const fmt::format_int digits(value);
    put(opening);
    put({digits.data(), digits.size()});
}

void RowWriter::add(const Row &row) {
    const size_t start = used_;
    text(R"({"package":)", row.package);
    text(R"(,"test":)", row.test);
    text(R"(,"fingerprint":)", row.fingerprint);
    text(R"(,"verdict":)", verdict_word(row.outcome));
    text(R"(,"source":)", row.source);
    if (!row.detail.empty())
        text(R"(,"detail":)", clip(row.detail));
    number(R"(,"unix":)", row.last_unix);
    if (!row.tree.empty())
        text(R"(,"tree":)", row.tree);
    if (row.duration_us != 0)
        number(R"(,"duration_us":)", row.duration_us);
    if (row.times != 1) {
        number(R"(,"times":)", row.times);
        number(R"(,"first_unix":)", row.first_unix);
    }
    if (!row.origin.empty())
        text(R"(,"origin":)", row.origin);
    put("}\n");
    if (used_ - start > longest_line)
        fail(TG_ERROR_LIMIT, "an observation of '{}' is larger than the limit of {} bytes",
             printable(row.test.substr(0, 100)), longest_line);
    if (used_ >= piece_size)
        flush();
}

void RowWriter::flush() {
    if (used_ > 0)
        sink_({buffer_.data(), std::exchange(used_, 0)});
}

} // namespace tg
