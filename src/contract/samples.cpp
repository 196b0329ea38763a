#include "contract/samples.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/hash.h"
#include "contract/json_value.h"

namespace tg::contract {
namespace {

using namespace std::string_literals;

// Numbered, so that a piece that is lost or moved makes a difference.
std::string filler(size_t size) {
    std::string text;
    for (size_t line = 0; text.size() < size; ++line)
        text += fmt::format("Line {} of a long result, as a tool that reads a file or a page would give it. ",
                            line);
    text.resize(size - 1);
    return text + '.';
}

std::string holding(std::string_view text) {
    return fmt::format(R"({{"text":{}}})", ascii_json_string(text));
}

std::string random_object(Random &random, int depth) {
    Strings members;
    for (const char *key : {"plan", "count", "state", "items", "done"}) {
        if (random.one_in(2))
            continue;
        const int64_t shape = random.below(depth < 2 ? 5 : 3);
        std::string value = shape == 0   ? std::to_string(random.below(1000))
                            : shape == 1 ? ascii_json_string(random_text(random))
                            : shape == 2 ? random.pick(std::array{"null", "true", "false", "[]", "[3,1,3]"})
                                         : random_object(random, depth + 1);
        members.push_back(fmt::format("\"{}\":{}", key, shape == 4 ? "[" + value + "]" : value));
    }
    return "{" + join(members, ",") + "}";
}

} // namespace

Random::Random(int64_t seed, std::string_view purpose)
    : engine_(Hasher().field(std::to_string(seed)).field(purpose).digest().low) {}

std::string Random::uuid() {
    const uint64_t high = engine_();
    const uint64_t low = engine_();
    return fmt::format("{:08x}-{:04x}-4{:03x}-a{:03x}-{:012x}", high >> 32, high >> 16 & 0xffff, high & 0xfff,
                       low >> 52, low & 0xffffffffffff);
}

bool is_uuid(std::string_view id) {
    const auto fits = [](char c, char shape) {
        return shape == '-' ? c == '-' : contains("0123456789abcdef", {&c, 1});
    };
    return std::ranges::equal(id, std::string_view("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"), fits);
}

std::string time_at(int64_t seconds) {
    return fmt::format("2025-03-01T{:02}:{:02}:{:02}Z", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

const Strings &text_samples() {
    static const Strings samples{
        "",
        " ",
        "  spaces around  ",
        "two  spaces\tand a tab",
        "a line\nand its end\n",
        "a Windows line\r\nand a bare\rreturn",
        "MiXed Case",
        R"(it's "quoted", and ''twice'')",
        R"(C:\new\table \u0041 \x41 \\ \)",
        "100% of %s, %20, {0}, $1, :name, ? and a+b",
        "<b>bold</b> &amp; <!-- hidden -->",
        "commas, pipes | and; semicolons -- too",
        "\x1b[31mred\x1b[0m \x01\x08\x0c\x1f\x7f",
        "caf\u00e9 \u00df \u0130",
        "cafe\u0301 \ufb01 \u212b", // changed by Unicode normalisation
        "\u65e5\u672c\u8a9e \u05e9\u05dc\u05d5\u05dd",
        "a \U0001F600 and a \U0001F469\u200d\U0001F4BB",
        "\ufeffa mark, \u00a0, \u0085, \u2028, \u200b and \ufffd",
        "before\0after"s,
        // Text that a loosely typed store takes for something else.
        "007",
        "1.50",
        "1e3",
        "null",
        "NULL",
        "true",
        "2025-03-01T10:00:00.000+02:00",
        R"({"b": 1,  "a": 2.0})",
    };
    return samples;
}

const Strings &json_samples() {
    static const Strings samples = [] {
        Strings all{
            "{}",
            R"({"b":1,"a":{"d":[3,1,2,1],"c":"x"}})",
            "{\n  \"spaced\": [ 1, 2 ]\n}",
            R"({"nothing":null,"inner":{"nothing":null},"list":[null]})",
            R"({"zero":0,"no":false,"text":"","list":[],"object":{}})",
            R"({"yes":true,"one":1,"text":"1"})",
            R"({"Key":1,"key":2,"camelCase":3,"snake_case":4})",
            R"({"0":"a","1":"b"})",
            R"({"":1,"a.b":2,"$ref":3,"__proto__":4})",
            R"({"n":[-1,2147483648,-4294967297,9007199254740991]})",
            R"({"n":[0.1,-2.5e-7,1.0,1e2,3.141592653589793,0.30000000000000004]})",
            R"({"n":9007199254740993})",
            R"({"n":[9223372036854775807,-9223372036854775807]})",
            R"({"n":18446744073709551615})",
            R"({"n":123456789012345678901234567890})",
            "{\"\u00e9\":\"\u65e5\u672c\"}",
            "{\"\U0001F511\":\"\U0001F600\"}",
            R"({"inner":"{\"a\": 1}"})",
            R"({"deep":)" + std::string(40, '[') + "1" + std::string(40, ']') + "}",
            R"([1,"two",{"three":3}])",
            "[]",
            R"("text")",
            R"("")",
            "42",
            "0",
            "false",
        };
        for (const std::string &text : text_samples())
            all.push_back(holding(text));
        Strings members;
        for (int i = 0; i < 300; ++i)
            members.push_back(fmt::format(R"("k{0}":{0})", i));
        all.push_back("{" + join(members, ",") + "}");
        all.push_back(R"({"list":[{)" + join(members, "},{") + "}]}");
        return all;
    }();
    return samples;
}

Strings long_texts() {
    // Fewer than 65,535 characters, but more bytes.
    std::string wide;
    while (wide.size() < 66'000)
        wide += "\u65e5\u672c\u8a9e";
    return {filler(300), filler(5'000),   filler(20'000),   filler(70'000),
            wide,        filler(300'000), filler(2'200'000)};
}

Strings long_json() {
    Strings all = long_texts();
    for (std::string &text : all)
        text = R"({"text":")" + text + "\"}";
    return all;
}

std::vector<Strings> confusable_ids(Random &random) {
    const std::string uuid = random.uuid();
    const auto changed_at = [&](size_t place) {
        return std::string(uuid).replace(place, 1, uuid[place] == '0' ? "1" : "0");
    };
    const std::string stem(300, 's');
    return {
        {uuid, changed_at(35), changed_at(0), changed_at(20)},
        {"Session-Alpha", "session-alpha", "SESSION-ALPHA"},
        {"team-a", "team_a", "team%", "%"},
        {"run-a", "run.a", "run?a", "run*", "run[-]a"},
        {"chat-1", "chat-10", "my-chat-1", "chat-1:2", "chat-1/2", "chat-1_2", "chat-12"},
        {"padded", "padded ", " padded"},
        {"resume", "r\u00e9sum\u00e9", "re\u0301sume\u0301"},
        {"id-\U0001F600", "id-\U0001F601"},
        {"7", "07", "7.0"},
        {"9007199254740992", "9007199254740993"},
        {"o'clock", "oclock", "o\\clock", "o\"clock"},
        {"cut", "cut\0here"s},
        {stem.substr(0, 70) + "1", stem.substr(0, 70) + "2", stem + "1", stem + "2"},
    };
}

Strings random_sessions(Random &random) {
    if (random.one_in(5))
        return random.pick(confusable_ids(random));
    Strings sessions(random.between(1, 4));
    std::ranges::generate(sessions, [&] { return random.uuid(); });
    return sessions;
}

std::string random_text(Random &random) {
    if (random.one_in(4))
        return random.pick(text_samples());
    return random.one_in(20) ? filler(random.between(100, 3000)) : fmt::format("text {}", random.below(1000));
}

Field::Value random_json(Random &random) {
    if (random.one_in(5))
        return {};
    return random.one_in(4) ? random.pick(json_samples()) : random_object(random, 0);
}

} // namespace tg::contract
