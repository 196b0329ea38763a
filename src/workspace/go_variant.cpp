#include "workspace/go_variant.h"

#include <algorithm>
#include <array>
#include <set>

#include <simdjson.h>

#include "base/hash.h"
#include "base/process.h"
#include "workspace/file_set.h"

namespace tg {
namespace {

bool is_among(std::string_view name, std::string_view names) {
    return std::ranges::count(split(names, ' '), name) != 0;
}

// Any other flag matters, so that one which Go adds later splits evidence rather than invents a flake.
bool is_harmless(std::string_view name) {
    return name.ends_with("profile") ||
           is_among(name,
                    "C a buildvcs c count cover covermode coverpkg failfast fullpath json mod modcacherw "
                    "modfile n o outputdir p shuffle trace v vet work x");
}

// Spaces separate the words of GOFLAGS, and a whole word may be quoted.
Strings split_words(std::string_view text) {
    Strings words;
    while (!(text = trim(text)).empty()) {
        const std::string_view quote = text.substr(0, 1);
        const bool is_quoted = consume(text, "\"") || consume(text, "'");
        const size_t end = std::min(text.size(), text.find_first_of(is_quoted ? quote : " \t\r\n"));
        words.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(text.size(), end + 1));
    }
    return words;
}

std::string sorted_tags(std::string_view value) {
    std::string spaced(value);
    std::ranges::replace(spaced, ',', ' ');
    const Strings words = split_words(spaced);
    const std::set<std::string> tags(words.begin(), words.end());
    return join({tags.begin(), tags.end()}, ",");
}

void apply_flag(GoFlags &flags, std::string_view word) {
    if (!consume(word, "--") && !consume(word, "-"))
        return;
    consume(word, "test.");
    const size_t equals = word.find('=');
    const std::string name(word.substr(0, equals));
    std::string value(equals == std::string_view::npos ? "true" : word.substr(equals + 1));

    if (is_among(name, "asan benchmem linkshared msan race short trimpath"))
        value = is_among(value, "0 f F false FALSE False") ? "" : "true";
    else if (name == "tags")
        value = sorted_tags(value);
    else if (is_among(name, "asmflags gccgoflags gcflags ldflags") && flags.contains(name))
        value = flags[name] + "; " + value; // each may be for other packages

    if (value.empty())
        flags.erase(name);
    else
        flags[name] = value;
}

// Each file that an overlay replaces, and the hash of what replaces it.
std::string describe_overlay(const Path &overlay, const Path &directory) {
    const std::string json = read_if_regular(directory / overlay);
    simdjson::dom::parser parser;
    simdjson::dom::object replacements;
    if (parser.parse(json).get_object().at_key_case_insensitive("Replace").get(replacements) !=
        simdjson::SUCCESS)
        return hash_bytes(json).hex();
    std::set<std::string> entries;
    for (const auto [original, value] : replacements) {
        std::string_view path;
        const bool is_removed = value.get(path) != simdjson::SUCCESS || path.empty();
        entries.insert((directory / original).lexically_normal().native() + " " +
                       (is_removed ? "removed" : hash_bytes(read_if_regular(directory / path)).hex()));
    }
    return join({entries.begin(), entries.end()}, ", ");
}

} // namespace

GoFlags parse_go_flags(std::string_view goflags, const Strings &command_line) {
    GoFlags flags;
    for (const Strings &words : {split_words(goflags), command_line})
        for (const std::string &word : words)
            apply_flag(flags, word);
    return flags;
}

Strings go_list_flags(const GoFlags &flags) {
    // Spelled out even when off, since the command line may have overridden GOFLAGS.
    GoFlags chosen{
        {"asan", "false"}, {"buildvcs", "false"}, {"msan", "false"}, {"race", "false"}, {"tags", ""}};
    for (const auto &[name, value] : flags)
        if (is_among(name, "asan compiler mod modfile msan overlay race tags"))
            chosen[name] = name == "mod" && value == "mod" ? "readonly" : value;
    Strings words;
    for (const auto &[name, value] : chosen)
        words.push_back(std::string("-").append(name).append("=").append(value));
    return words;
}

Strings go_variant_settings() {
    return split_words(
        "CGO_ENABLED GO386 GOAMD64 GOARCH GOARM GOARM64 GOEXPERIMENT GOFIPS140 GOMIPS GOMIPS64 "
        "GOOS GOPPC64 GORISCV64 GOVERSION GOWASM");
}

Variant go_variant(const std::map<std::string, std::string> &settings, const GoFlags &flags,
                   const Path &directory) {
    Variant variant;
    for (const std::string &name : go_variant_settings())
        if (const auto found = settings.find(name); found != settings.end())
            variant[name] = found->second;
    // `go env` either does not know these, or runs the C compiler before it answers.
    for (const char *name :
         {"CC", "CGO_CFLAGS", "CGO_CPPFLAGS", "CGO_CXXFLAGS", "CGO_LDFLAGS", "CXX", "GODEBUG", "GORACE"})
        variant[name] = environment_value(name);
    for (const auto &[name, value] : flags)
        if (!is_harmless(name))
            variant["-" + name] = name == "overlay" ? describe_overlay(value, directory) : value;
    std::erase_if(variant, [](const auto &entry) { return entry.second.empty(); });
    return variant;
}

} // namespace tg
