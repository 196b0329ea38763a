// The tree that manifests, kubeconfigs and the server's answers are read into.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tg::kube {

struct Value {
    // A literal is a number, a boolean, or a bare word of YAML that might be one. It keeps its spelling,
    // so that the server decides what `on` and `0644` mean.
    enum class Kind { absent, null, literal, string, list, map };

    Kind kind = Kind::absent;
    std::string text{};
    std::vector<Value> items{}; // a map's are sorted by key
    std::string key{};          // in the map that holds this value
    bool literal_key = false;

    // A missing member is absent, so look-ups chain.
    const Value &operator[](std::string_view name) const;
    Value *find(std::string_view name);
    void erase(std::string_view name);
    // Makes `items` a map's. Of equal keys the last wins.
    void sort_members();

    bool is_set() const { return kind != Kind::absent && kind != Kind::null; }
    bool operator==(const Value &) const = default;
};

// One line that the server's YAML parser reads back unchanged. It is JSON if the source was.
std::string dump(const Value &value);
std::string quote(std::string_view text);

// Throws TG_ERROR_FORMAT, naming `source`.
Value parse_json(std::string_view text, std::string_view source);
// Any number of values, one after another. Nothing if the text is not JSON.
std::optional<std::vector<Value>> parse_json_stream(std::string_view text);

// The documents of a YAML or JSON stream, read as kubectl reads them. Errors name `source` and the line.
std::vector<Value> parse_documents(std::string_view text, std::string_view source);

std::optional<std::string> decode_base64(std::string_view text);
std::string encode_base64(std::string_view bytes);

} // namespace tg::kube
