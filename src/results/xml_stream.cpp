#include "results/xml_stream.h"

#include <algorithm>
#include <charconv>

#include <expat.h>
#include <fmt/core.h>
#include <simdjson.h>

#include "results/plain_case.h"
#include "results/scan.h"

namespace tg {
namespace {

constexpr size_t usual_block = size_t{64} << 10;
constexpr size_t longest_prolog = size_t{64} << 10;
constexpr size_t longest_tag = size_t{64} << 20;
constexpr size_t deepest_element = 256;
constexpr size_t longest_reference = 12;

bool is_forbidden_byte(unsigned char c) {
    return c < ' ' && c != '\t' && c != '\n' && c != '\r';
}

bool is_forbidden_character(uint32_t code) {
    return (code < ' ' && is_forbidden_byte(static_cast<unsigned char>(code))) ||
           (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
}

// "&#27;" becomes the stand-in for ESC, and another forbidden reference becomes plain text.
void mend_references(std::string &text) {
    for (size_t at = text.find("&#"); at != not_found; at = text.find("&#", at + 1)) {
        const bool hex = text[at + 2] == 'x';
        uint32_t code = 0;
        char *const start = &text[at];
        const auto [end, error] =
            std::from_chars(start + (hex ? 3 : 2), text.data() + text.size(), code, hex ? 16 : 10);
        if (error != std::errc() || *end != ';' || !is_forbidden_character(code))
            continue;
        if (code == escape_byte)
            std::fill_n(start, end - start + 1, escape_stand_in);
        else
            *start = '\\';
    }
}

// Test output reaches reports unescaped, and one such byte would make expat give up the whole document.
void mend(std::string &text) {
    // Counted without a branch, in runs of a fixed length, so that the compiler can use vectors.
    constexpr size_t run = 64;
    const size_t size = text.size();
    text.append(run, ' ');
    unsigned char suspects = 0;
    for (size_t at = 0; at < size; at += run) {
        const auto *bytes = reinterpret_cast<const unsigned char *>(&text[at]);
        for (size_t i = 0; i < run; ++i)
            suspects |= static_cast<unsigned char>((bytes[i] < ' ') & (bytes[i] != '\t') &
                                                   (bytes[i] != '\n') & (bytes[i] != '\r'));
    }
    text.resize(size);
    for (size_t at = 0; suspects != 0 && at < size; ++at) {
        if (is_forbidden_byte(static_cast<unsigned char>(text[at])))
            text[at] = text[at] == escape_byte ? escape_stand_in : '?';
    }
    if (!simdjson::validate_utf8(text))
        text = valid_utf8(text);
    for (size_t at = text.find("\xef\xbf"); at != not_found; at = text.find("\xef\xbf", at + 1))
        text[at + 2] = std::min<char>(text[at + 2], '\xbd'); // U+FFFE and U+FFFF become U+FFFD
    mend_references(text);
}

// The size of `text` less any character or reference that may go on in the next block.
size_t whole_part(std::string_view text) {
    const std::string_view tail = text.substr(text.size() - std::min(text.size(), longest_reference));
    size_t kept = std::min(tail.size(), tail.rfind('&'));
    if (kept == tail.size()) {
        while (kept > 0 && (static_cast<unsigned char>(tail[kept - 1]) & 0xc0) == 0x80)
            --kept;
        if (kept > 0 && static_cast<unsigned char>(tail[kept - 1]) >= 0xc0)
            --kept;
    }
    return text.size() - tail.size() + kept;
}

} // namespace

// No exception may cross expat's frames.
template <typename Body>
void XmlStream::dispatch(void *self, Body body) noexcept {
    auto &stream = *static_cast<XmlStream *>(self);
    try {
        if (stream.state_ == State::reading)
            body(stream);
    } catch (...) {
        stream.exception_ = std::current_exception();
        stream.state_ = State::damaged;
        XML_StopParser(stream.parser_.get(), XML_FALSE);
    }
}

XmlStream::XmlStream(Handler &handler)
    : handler_(handler), parser_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
    if (!parser_)
        throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void *self, const char *element, const char **attributes) {
            dispatch(self, [&](XmlStream &stream) { stream.on_open(element, attributes); });
        },
        [](void *self, const char *) { dispatch(self, [](XmlStream &stream) { stream.on_close(); }); });
    XML_SetCharacterDataHandler(parser_.get(), [](void *self, const char *text, int size) {
        dispatch(self, [&](XmlStream &stream) { stream.handler_.text({text, static_cast<size_t>(size)}); });
    });
    XML_SetCdataSectionHandler(
        parser_.get(), [](void *self) { static_cast<XmlStream *>(self)->in_cdata_ = true; },
        [](void *self) { static_cast<XmlStream *>(self)->in_cdata_ = false; });
    // Entities and default attributes both let a small document expand without bound.
    XML_SetStartDoctypeDeclHandler(
        parser_.get(), [](void *self, const char *, const char *, const char *, int subset) {
            dispatch(self, [&](XmlStream &stream) {
                if (subset != 0)
                    stream.stop(State::refused,
                                "the XML declares entities or other markup of its own, which is refused");
            });
        });
}

void XmlStream::stop(State state, std::string fault) {
    state_ = state;
    fault_ = std::move(fault);
    XML_StopParser(parser_.get(), XML_FALSE);
}

void XmlStream::on_open(const char *element, Attributes attributes) {
    if (depth_ == 0 && !handler_.accepts(element)) {
        stop(State::foreign);
    } else if (++depth_ > deepest_element) {
        stop(State::refused, fmt::format("the XML nests more than {} elements", deepest_element));
    } else {
        saw_root_ = true;
        handler_.open(element, attributes);
    }
}

void XmlStream::on_close() {
    handler_.close();
    if (--depth_ > 0)
        return;
    int offset = 0;
    int size = 0;
    const char *buffer = XML_GetInputContext(parser_.get(), &offset, &size);
    offset += XML_GetCurrentByteCount(parser_.get());
    rest_.assign(buffer != nullptr ? std::string_view(buffer + offset, static_cast<size_t>(size - offset))
                                   : "");
    stop(State::ended);
}

size_t XmlStream::unfinished() const {
    return parsed_ - static_cast<size_t>(std::max<XML_Index>(0, XML_GetCurrentByteIndex(parser_.get())));
}

// Stops expat before each case. If it is then between elements, plain cases can go around it.
bool XmlStream::parse_pieces(bool last) {
    size_t at = 0;
    // expat puts off a tag that came in two parts until it has more, so the first stops may not do.
    constexpr int patience = 4;
    int tries = saw_root_ && !last && unfinished() < usual_block ? patience : 0;
    XML_Status status = XML_STATUS_OK;
    do {
        const size_t end = std::min(block_.size(), tries > 0 ? block_.find(case_start, at + 1) : not_found);
        parsed_ += end - at;
        status = XML_Parse(parser_.get(), block_.data() + at, static_cast<int>(end - at), last ? 1 : 0);
        at = end;
        const bool is_between_elements = status == XML_STATUS_OK && !in_cdata_ && unfinished() == 0;
        tries = is_between_elements && tries > 0 ? patience : tries - 1;
        if (tries == patience && state_ == State::reading)
            at += read_plain_cases(std::span(block_).subspan(at), handler_, bypassed_lines_);
    } while (at < block_.size() && status == XML_STATUS_OK && state_ == State::reading);
    if (exception_)
        std::rethrow_exception(exception_);
    if (state_ == State::ended)
        rest_.append(block_, at);
    return status == XML_STATUS_OK;
}

void XmlStream::parse_block(bool last) {
    const size_t whole = last ? block_.size() : whole_part(block_);
    const std::string held = block_.substr(whole);
    block_.resize(whole);
    if (!saw_root_)
        rest_ += block_;
    mend(block_);
    const bool is_well_formed = parse_pieces(last);
    block_ = held;

    // expat scans an unfinished tag again with each block, so blocks grow with it.
    const size_t unfinished = this->unfinished();
    block_size_ = std::max(std::min(2 * block_size_, usual_block), unfinished);
    if (state_ != State::reading) {
        rest_ += held;
    } else if (!saw_root_ && (!is_well_formed || parsed_ > longest_prolog) &&
               !contains(rest_, "<testsuite")) {
        state_ = State::foreign;
        rest_ += held;
    } else if (!is_well_formed) {
        const XML_Error code = XML_GetErrorCode(parser_.get());
        const bool cut = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
                         code == XML_ERROR_PARTIAL_CHAR || code == XML_ERROR_UNCLOSED_CDATA_SECTION;
        state_ = State::damaged;
        fault_ = cut ? "the XML is cut off"
                     : fmt::format("the XML is damaged at line {}: {}",
                                   XML_GetCurrentLineNumber(parser_.get()) + bypassed_lines_,
                                   XML_ErrorString(code));
    } else if (unfinished > longest_tag || (!saw_root_ && parsed_ > longest_tag)) {
        state_ = State::refused;
        fault_ = fmt::format("the XML has a tag longer than {} MiB", longest_tag >> 20);
    }
}

void XmlStream::feed(std::string_view &bytes) {
    while (state_ == State::reading && !bytes.empty()) {
        const std::string_view part = bytes.substr(0, block_size_ - block_.size());
        block_ += part;
        bytes.remove_prefix(part.size());
        if (block_.size() == block_size_)
            parse_block(false);
    }
}

void XmlStream::finish() {
    if (state_ == State::reading)
        parse_block(true);
}

} // namespace tg
