#include "kube/value.h"

#include <algorithm>
#include <array>
#include <memory>

#include <fmt/core.h>
#include <openssl/evp.h>

namespace tg::kube {
namespace {

// YAML forbids these raw, or reads them as line breaks.
struct Unsafe {
    std::string_view bytes;
    unsigned code;
};
constexpr std::array<Unsafe, 5> unsafe_characters{{{"\xE2\x80\xA8", 0x2028},
                                                   {"\xE2\x80\xA9", 0x2029},
                                                   {"\xEF\xBB\xBF", 0xFEFF},
                                                   {"\xEF\xBF\xBE", 0xFFFE},
                                                   {"\xEF\xBF\xBF", 0xFFFF}}};

std::optional<Unsafe> unsafe_prefix(std::string_view text) {
    const auto byte = [&](size_t i) -> unsigned { return static_cast<unsigned char>(text[i]); };
    if (byte(0) < ' ' || byte(0) == 0x7F)
        return Unsafe{text.substr(0, 1), byte(0)};
    if (byte(0) < 0x80)
        return std::nullopt;
    if (byte(0) == 0xC2 && text.size() > 1 && byte(1) < 0xA0)
        return Unsafe{text.substr(0, 2), byte(1)};
    for (const Unsafe &unsafe : unsafe_characters)
        if (text.starts_with(unsafe.bytes))
            return unsafe;
    return std::nullopt;
}

void append_quoted(std::string &out, std::string_view text) {
    out += '"';
    while (!text.empty()) {
        if (const std::optional<Unsafe> unsafe = unsafe_prefix(text)) {
            out += unsafe->code == '\n' ? "\\n" : fmt::format("\\u{:04x}", unsafe->code);
            text.remove_prefix(unsafe->bytes.size());
            continue;
        }
        if (text[0] == '"' || text[0] == '\\')
            out += '\\';
        out += text[0];
        text.remove_prefix(1);
    }
    out += '"';
}

void append(std::string &out, const Value &value) {
    if (value.kind == Value::Kind::string)
        return append_quoted(out, value.text);
    const bool is_map = value.kind == Value::Kind::map;
    if (!is_map && value.kind != Value::Kind::list) {
        out += value.is_set() ? value.text : "null";
        return;
    }
    out += is_map ? '{' : '[';
    for (const Value &item : value.items) {
        if (&item != value.items.data())
            out += ',';
        if (is_map && item.literal_key) {
            out += item.key + ": ";
        } else if (is_map) {
            append_quoted(out, item.key);
            out += ':';
        }
        append(out, item);
    }
    out += is_map ? '}' : ']';
}

} // namespace

const Value &Value::operator[](std::string_view name) const {
    static const Value absent;
    if (kind != Kind::map)
        return absent;
    const auto found = std::ranges::lower_bound(items, name, std::less(), &Value::key);
    return found != items.end() && found->key == name ? *found : absent;
}

Value *Value::find(std::string_view name) {
    const Value &member = (*this)[name];
    return member.kind != Kind::absent ? &items[&member - items.data()] : nullptr;
}

void Value::erase(std::string_view name) {
    if (const Value *member = find(name))
        items.erase(items.begin() + (member - items.data()));
}

void Value::sort_members() {
    if (std::ranges::adjacent_find(items, std::greater_equal(), &Value::key) == items.end())
        return;
    std::ranges::reverse(items);
    std::ranges::stable_sort(items, std::less(), &Value::key);
    items.erase(std::ranges::unique(items, std::equal_to(), &Value::key).begin(), items.end());
}

std::string dump(const Value &value) {
    std::string out;
    append(out, value);
    return out;
}

std::string quote(std::string_view text) {
    std::string out;
    append_quoted(out, text);
    return out;
}

std::optional<std::string> decode_base64(std::string_view text) {
    const std::unique_ptr<EVP_ENCODE_CTX, void (*)(EVP_ENCODE_CTX *)> decoder(EVP_ENCODE_CTX_new(),
                                                                              EVP_ENCODE_CTX_free);
    if (!decoder)
        throw std::bad_alloc();
    std::string bytes(text.size(), '\0');
    auto *out = reinterpret_cast<unsigned char *>(bytes.data());
    int size = 0;
    int rest = 0;
    EVP_DecodeInit(decoder.get());
    if (EVP_DecodeUpdate(decoder.get(), out, &size, reinterpret_cast<const unsigned char *>(text.data()),
                         static_cast<int>(text.size())) < 0 ||
        EVP_DecodeFinal(decoder.get(), out + size, &rest) < 0)
        return std::nullopt;
    bytes.resize(size + rest);
    return bytes;
}

std::string encode_base64(std::string_view bytes) {
    std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
    text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char *>(text.data()),
                                reinterpret_cast<const unsigned char *>(bytes.data()),
                                static_cast<int>(bytes.size())));
    return text;
}

} // namespace tg::kube
