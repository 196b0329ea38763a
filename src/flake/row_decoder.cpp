#include "flake/row_decoder.h"

#include <algorithm>
#include <cmath>

#include <simdjson.h>

#include "base/json_string.h"

namespace tg {
namespace {

// Reads members that are spelled exactly as RowWriter spells them. A member that is not is left unread.
struct Cursor {
    std::string_view rest;

    template <size_t size>
    bool at(const char (&opening)[size]) const {
        return rest.size() >= size && std::memcmp(rest.data(), opening, size - 1) == 0;
    }

    template <size_t size>
    bool text(const char (&opening)[size], std::string_view &value) {
        if (!at(opening))
            return false;
        const std::string_view after = rest.substr(size - 1);
        const size_t length = plain_json_prefix(after);
        if (length == after.size() || after[length] != '"')
            return false;
        value = after.substr(0, length);
        rest = after.substr(length + 1);
        return true;
    }

    template <size_t size>
    bool number(const char (&opening)[size], int64_t &value) {
        if (!at(opening) || rest[size - 1] < '1' || rest[size - 1] > '9')
            return false;
        rest.remove_prefix(size - 1);
        int64_t sum = 0;
        for (int digits = 0; digits < 18 && !rest.empty() && rest[0] >= '0' && rest[0] <= '9'; ++digits) {
            sum = sum * 10 + (rest[0] - '0');
            rest.remove_prefix(1);
        }
        value = sum;
        return true;
    }
};

tg_outcome outcome_of(std::string_view verdict) {
    for (const tg_outcome outcome : {TG_OUTCOME_PASS, TG_OUTCOME_FAIL, TG_OUTCOME_TIMEOUT, TG_OUTCOME_SKIP})
        if (verdict == verdict_word(outcome))
            return outcome;
    return TG_OUTCOME_UNKNOWN;
}

bool read_value(simdjson::dom::element value, std::string_view &text) {
    return value.get(text) == simdjson::SUCCESS;
}

// Scripts often write times with a fraction.
bool read_value(simdjson::dom::element value, int64_t &number) {
    double real = 0;
    if (value.get(number) == simdjson::SUCCESS)
        return true;
    if (value.get(real) != simdjson::SUCCESS || std::abs(real) > 1e18)
        return false;
    number = static_cast<int64_t>(real);
    return true;
}

// Assigning a whole Row would clear it with a string instruction that costs as much as decoding.
void clear_optional_members(Row &row) {
    row.detail = row.tree = row.origin = {};
    row.times = 1;
    row.first_unix = INT64_MAX;
    row.duration_us = 0;
}

} // namespace

struct RowDecoder::Parser {
    simdjson::dom::parser json;
};

RowDecoder::RowDecoder() : parser_(std::make_unique<Parser>()) {}
RowDecoder::~RowDecoder() = default;

const Row *RowDecoder::decode(std::string_view line) {
    if (!read_usual(line) && !read_any(line))
        return nullptr;
    row_.outcome = outcome_of(verdict_);
    row_.first_unix = row_.times == 1 ? row_.last_unix : std::min(row_.first_unix, row_.last_unix);
    if (row_.test.empty() || row_.fingerprint.empty())
        refuse(R"(it needs a "test" and a "fingerprint")");
    else if (row_.outcome == TG_OUTCOME_UNKNOWN)
        refuse(R"(its "verdict" is not pass, fail, timeout or skip)");
    else if (row_.times < 1 || row_.times > most_times || row_.duration_us < 0 ||
             row_.duration_us > most_duration_us)
        refuse(R"(its "times" or "duration_us" is out of range)");
    else
        return &row_;
    return nullptr;
}

// Nearly every line has this one shape, which reads several times faster without a general parser.
bool RowDecoder::read_usual(std::string_view line) {
    clear_optional_members(row_);
    Cursor cursor{line};
    if (!cursor.text(R"({"package":")", row_.package) || !cursor.text(R"(,"test":")", row_.test) ||
        !cursor.text(R"(,"fingerprint":")", row_.fingerprint) || !cursor.text(R"(,"verdict":")", verdict_) ||
        !cursor.text(R"(,"source":")", row_.source))
        return false;
    cursor.text(R"(,"detail":")", row_.detail);
    if (!cursor.number(R"(,"unix":)", row_.last_unix))
        return false;
    cursor.text(R"(,"tree":")", row_.tree);
    cursor.number(R"(,"duration_us":)", row_.duration_us);
    cursor.number(R"(,"times":)", row_.times);
    cursor.number(R"(,"first_unix":)", row_.first_unix);
    cursor.text(R"(,"origin":")", row_.origin);
    return cursor.rest == "}";
}

bool RowDecoder::read_any(std::string_view line) {
    clear_optional_members(row_);
    row_.package = row_.test = row_.fingerprint = row_.source = verdict_ = {};
    row_.last_unix = 0;
    simdjson::dom::object object;
    const simdjson::error_code error = parser_->json.parse(line.data(), line.size()).get(object);
    if (error == simdjson::MEMALLOC)
        throw std::bad_alloc();
    if (error != simdjson::SUCCESS)
        return refuse(error == simdjson::UTF8_ERROR ? "it is not UTF-8" : "it is not one JSON object");
    bool has_package = false;
    for (const simdjson::dom::key_value_pair member : object) {
        bool fits = true;
        const auto take = [&](std::string_view name, auto &value) {
            if (member.key != name)
                return false;
            fits = member.value.is_null() || read_value(member.value, value);
            return true;
        };
        if (take("package", row_.package))
            has_package = true;
        else
            static_cast<void>(take("test", row_.test) || take("fingerprint", row_.fingerprint) ||
                              take("verdict", verdict_) || take("source", row_.source) ||
                              take("unix", row_.last_unix) || take("detail", row_.detail) ||
                              take("tree", row_.tree) || take("duration_us", row_.duration_us) ||
                              take("times", row_.times) || take("first_unix", row_.first_unix) ||
                              take("origin", row_.origin));
        if (!fits)
            return refuse("one of its fields has the wrong type");
    }
    return has_package || refuse(R"(it has no "package")");
}

bool RowDecoder::refuse(std::string_view fault) {
    fault_ = fault;
    return false;
}

} // namespace tg
