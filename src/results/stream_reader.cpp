#include "results/stream_reader.h"

#include <algorithm>

namespace tg {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
// A longer line loses its middle.
constexpr size_t longest_line = size_t{64} << 20;
constexpr size_t kept_line_end = size_t{64} << 10;
// XML often has no line breaks, so a document is told by this much of its first line.
constexpr size_t telling_prefix = 256;

// The encoding in an XML declaration, unless it is one that we have decoded already.
std::string declared_encoding(std::string_view start) {
    std::string_view value = after(start.starts_with("<?xml") ? before(start, "?>") : "", "encoding=");
    value.remove_prefix(std::min<size_t>(1, value.size()));
    value = value.substr(0, value.find_first_of("'\""));
    for (const std::string_view unicode :
         {"UTF", "utf", "Utf", "UCS", "ucs", "US-", "us-", "ASCII", "ascii"}) {
        if (value.starts_with(unicode))
            return {};
    }
    return std::string(value);
}

std::string_view without_margin(std::string_view line) {
    consume(line, utf8_mark);
    consume_blanks(line);
    return line;
}

bool may_start_document(std::string_view line) {
    return !line.starts_with('{') && without_margin(line).starts_with('<');
}

} // namespace

void StreamReader::feed(std::string_view bytes) {
    if (!past_head_) {
        const std::string_view part = bytes.substr(0, telling_prefix - head_.size());
        head_ += part;
        bytes.remove_prefix(part.size());
        if (head_.size() < telling_prefix)
            return;
        read_head();
    }
    decode(bytes);
}

void StreamReader::read_head() {
    past_head_ = true;
    const bool is_utf16 = head_.starts_with("\xff\xfe") || head_.starts_with("\xfe\xff");
    const std::string encoding = is_utf16 ? "UTF-16" : declared_encoding(head_);
    if (!encoding.empty()) {
        if (Transcoder transcoder(encoding); transcoder)
            transcoder_ = std::move(transcoder);
    }
    decode(head_);
}

void StreamReader::decode(std::string_view bytes) {
    if (transcoder_)
        split(transcoder_->convert(bytes));
    else
        split(bytes);
}

void StreamReader::split(std::string_view text) {
    while (!text.empty() && !abandoned_) {
        if (document_ && !document_->by_lines) {
            document_->xml.feed(text);
            settle_document();
            continue;
        }
        const size_t end = text.find('\n');
        const std::string_view part = text.substr(0, end == not_found ? end : end + 1);
        if (line_.empty() && end != not_found && !may_start_document(part)) {
            text.remove_prefix(part.size());
            read_line(part.substr(0, end));
            continue;
        }
        // The start of a line is held by itself, to see whether XML begins there.
        const bool is_start = line_.size() < telling_prefix;
        const std::string_view held = is_start ? part.substr(0, telling_prefix - line_.size()) : part;
        text.remove_prefix(held.size());
        hold(held);
        const bool is_whole = held.ends_with('\n');
        if (is_start && (is_whole || line_.size() == telling_prefix) && open_raw_document())
            continue;
        if (is_whole) {
            const std::string line = std::exchange(line_, {});
            read_line(std::string_view(line).substr(0, line.size() - 1));
        }
    }
}

void StreamReader::hold(std::string_view part) {
    for (; !part.empty(); part.remove_prefix(std::min(part.size(), kept_line_end))) {
        if (line_.size() > longest_line) {
            line_.erase(kept_line_end, line_.size() - 2 * kept_line_end);
            line_[kept_line_end] = '\0'; // so that the ends cannot join into valid JSON
        }
        line_ += part.substr(0, kept_line_end);
    }
}

bool StreamReader::starts_document(std::string_view line) const {
    if (document_ || line_is_text_ || !line.starts_with('<') || router_.busy())
        return false;
    if (line.starts_with("<?xml "))
        return contains(line, "?>");
    if (consume(line, "<testsuite")) {
        consume(line, "s");
        return line.empty() || contains(">/ \t\r\n", line.substr(0, 1));
    }
    return at_start_ && line.starts_with("<!");
}

bool StreamReader::open_raw_document() {
    if (!starts_document(without_margin(line_)))
        return false;
    const std::string start(without_margin(line_));
    line_.clear();
    document_.emplace(builder_, package_);
    at_start_ = stamped_ = false;
    split(start);
    return true;
}

void StreamReader::settle_document() {
    if (!document_ || document_->xml.state() == XmlStream::State::reading)
        return;
    const XmlStream::State state = document_->xml.state();
    const std::string rest = document_->xml.take_rest();
    if (state == XmlStream::State::damaged || state == XmlStream::State::refused) {
        document_->junit.abandon();
        builder_.add_problem(Problem::Kind::incomplete, package_, document_->xml.fault());
        if (state == XmlStream::State::refused)
            refusal_ = document_->xml.fault();
        abandoned_ = true;
    }
    document_.reset();
    line_is_text_ = state == XmlStream::State::foreign;
    split(rest);
}

std::string_view StreamReader::clean(std::string_view line) {
    while (line.ends_with('\r') || (line.ends_with(' ') && !document_))
        line.remove_suffix(1);
    if (line.starts_with('{') && line.ends_with('}'))
        return line;
    consume(line, utf8_mark);
    if (has_colour(line))
        line = plain_line_ = strip_colour(line);
    // Within a test's output, a time is the CI service's only if the runner's own lines have one.
    if (!router_.busy() && !document_)
        stamped_ = consume_timestamp(line);
    else if (stamped_)
        consume_timestamp(line);
    return line;
}

bool StreamReader::read_line(std::string_view raw) {
    std::string_view line = clean(raw);
    if (line.size() != raw.size() && starts_document(without_margin(line))) {
        line = without_margin(line);
        document_.emplace(builder_, package_).by_lines = true;
    }
    line_is_text_ = false;
    at_start_ = at_start_ && trim(line).empty();
    if (!document_)
        return router_.read(line);
    const std::string text = std::string(line) + '\n';
    std::string_view unread = text;
    document_->xml.feed(unread);
    settle_document();
    split(unread);
    return true;
}

void StreamReader::finish() {
    if (!past_head_)
        read_head();
    std::string cut_line;
    // A document hands back what followed it, which may hold another.
    while (!abandoned_ && (document_ || !line_.empty())) {
        if (line_.empty()) {
            document_->xml.finish();
            settle_document();
        } else if (!open_raw_document()) {
            const std::string line = std::exchange(line_, {});
            if (!read_line(line))
                cut_line = clean(line);
        }
    }
    router_.finish(cut_line);
}

} // namespace tg
