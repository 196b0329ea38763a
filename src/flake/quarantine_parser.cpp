// Reads the quarantine file's text. docs/formats.md describes it.
#include <algorithm>
#include <set>

#include <simdjson.h>

#include "base/error.h"
#include "base/json_string.h"
#include "flake/date.h"
#include "flake/quarantine.h"

namespace tg {
namespace {

// On-Demand, because only it gives a value's own text, which keeps numbers of any size exact.
namespace json = simdjson::ondemand;

constexpr int deepest_nesting = 64;

// simdjson refuses a number that no machine type holds, which an unknown field may well have.
bool is_json_number(std::string_view text) {
    const auto digits = [&] {
        const size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
        text.remove_prefix(count);
        return count > 0;
    };
    consume(text, "-");
    if ((!consume(text, "0") && !digits()) || (consume(text, ".") && !digits()))
        return false;
    if (consume(text, "e") || consume(text, "E")) {
        if (!consume(text, "+"))
            consume(text, "-");
        return digits() && text.empty();
    }
    return text.empty();
}

// Ignoring a slip in one of these names would excuse more than was meant.
bool resembles_a_limit(std::string name) {
    std::ranges::transform(name, name.begin(),
                           [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
    return name.starts_with("expir") || name == "variant" || name == "variants";
}

class Reader {
public:
    Reader(std::string_view text, std::string_view name) : text_(text), name_(name), place_(text_.data()) {}

    void read(std::vector<QuarantineEntry> &entries, JsonMembers &unknown) {
        try {
            document_ = parser_.iterate(text_);
            check_version();
            read_members(document_.get_value(), "the file", [&](const std::string &key, json::value value) {
                if (key == "tests")
                    read_entries(value, entries);
                else if (key != "version")
                    unknown.emplace_back(key, exact_text(value));
            });
            if (document_.current_location().error() != simdjson::OUT_OF_BOUNDS)
                refuse("there is more after the closing brace");
        } catch (const simdjson::simdjson_error &error) {
            if (error.error() == simdjson::MEMALLOC)
                throw std::bad_alloc();
            refuse(fmt::format("it is not valid JSON ({})", error.what()));
        }
    }

private:
    [[noreturn]] void refuse(std::string_view why) const {
        const auto line = 1 + std::count(text_.data(), place_, '\n');
        fail(TG_ERROR_FORMAT, "cannot read the quarantine {}{}: {}", name_,
             line > 1 ? fmt::format(" near line {}", line) : "", why);
    }

    // First, since another version may give any field another meaning.
    void check_version() {
        if (document_.type() != json::json_type::object)
            refuse("it is not a JSON object");
        int64_t version = 0;
        const simdjson::error_code error = document_["version"].get(version);
        if (error == simdjson::NO_SUCH_FIELD || error == simdjson::INCORRECT_TYPE ||
            error == simdjson::NUMBER_ERROR)
            refuse(R"(it needs "version": 1)");
        if (error != simdjson::SUCCESS)
            throw simdjson::simdjson_error(error);
        if (version != 1)
            refuse(fmt::format("it is of version {}, and this truegreen reads version 1", version));
        document_.rewind();
    }

    static bool is_null(json::value value) { return trim(value.raw_json_token()) == "null"; }

    void expect(json::value value, json::json_type type, std::string_view what, std::string_view expected) {
        place_ = value.raw_json_token().data();
        if (value.type() != type)
            refuse(fmt::format("{} must be {}", printable(what), expected));
    }

    void read_members(json::value object, std::string_view what,
                      const std::function<void(const std::string &, json::value)> &take) {
        expect(object, json::json_type::object, what, "an object");
        std::set<std::string> seen;
        for (json::field field : object.get_object()) {
            const std::string key(field.unescaped_key().value());
            place_ = field.value().raw_json_token().data();
            if (!seen.insert(key).second)
                refuse(fmt::format("{} appears twice", json_string(key)));
            take(key, field.value());
        }
    }

    void read_entries(json::value list, std::vector<QuarantineEntry> &entries) {
        if (is_null(list))
            return;
        expect(list, json::json_type::array, R"("tests")", "a list");
        for (json::value item : list.get_array()) {
            QuarantineEntry &entry = entries.emplace_back();
            bool has_package = false;
            read_members(item, "each entry", [&](const std::string &key, json::value value) {
                has_package |= key == "package" && !is_null(value);
                read_field(entry, key, value);
            });
            if (!has_package || entry.test.empty())
                refuse(R"(each entry needs a "package" and a "test")");
        }
    }

    void read_field(QuarantineEntry &entry, const std::string &key, json::value value) {
        if (key == "package")
            entry.package = text_of(key, value);
        else if (key == "test")
            entry.test = text_of(key, value);
        else if (key == "note")
            entry.note = text_of(key, value);
        else if (key == "owner")
            entry.owner = text_of(key, value);
        else if (key == "ticket")
            entry.ticket = text_of(key, value);
        else if (key == "addedUnix")
            entry.added_unix = time_of(key, value, INT64_MAX);
        else if (key == "expiresUnix" || key == "expires")
            read_expiry(entry, time_of(key, value, last_date_unix));
        else if (key == "variant")
            read_variant(entry.variant, value);
        else if (resembles_a_limit(key))
            refuse(fmt::format(R"({} is not a field; write "expires" or "variant")", json_string(key)));
        else
            entry.unknown.emplace_back(key, exact_text(value));
    }

    void read_expiry(QuarantineEntry &entry, int64_t time) const {
        if (entry.expires_unix != 0 && time != 0)
            refuse(R"(an entry has both "expires" and "expiresUnix"; keep one)");
        entry.expires_unix += time;
    }

    void read_variant(Labels &variant, json::value labels) {
        if (!is_null(labels))
            read_members(labels, R"("variant")", [&](const std::string &key, json::value value) {
                variant[key] = text_of(key, value);
            });
    }

    std::string text_of(const std::string &key, json::value value) {
        if (is_null(value))
            return {};
        expect(value, json::json_type::string, json_string(key), "text in quotes");
        return valid_utf8(value.get_string().value());
    }

    int64_t time_of(const std::string &key, json::value value, int64_t latest) {
        if (is_null(value))
            return 0;
        std::optional<int64_t> time;
        if (value.type() == json::json_type::string)
            time = parse_date(value.get_string().value());
        else if (int64_t number = 0; value.get(number) == simdjson::SUCCESS)
            time = number;
        if (!time || *time > latest || (*time < 0 && latest == last_date_unix))
            refuse(fmt::format(R"({} must be a date such as "2030-01-31", or whole seconds since 1970)",
                               json_string(key)));
        return *time;
    }

    // On-Demand checks only what is read, so every part of the value is.
    std::string exact_text(json::value value) {
        const std::string_view token = trim(value.raw_json_token());
        const json::json_type type = value.type();
        validate(value, 0);
        if (type != json::json_type::object && type != json::json_type::array)
            return std::string(token);
        return std::string(trim({token.data(), document_.current_location().value()}));
    }

    void validate(json::value value, int depth) {
        const std::string_view token = trim(value.raw_json_token());
        place_ = token.data();
        if (depth > deepest_nesting)
            refuse(fmt::format("values are nested more than {} deep", deepest_nesting));
        if (token == "{") {
            for (json::field field : value.get_object()) {
                field.unescaped_key().value();
                validate(field.value(), depth + 1);
            }
        } else if (token == "[") {
            for (json::value item : value.get_array())
                validate(item, depth + 1);
        } else if (token.starts_with('"')) {
            value.get_string().value();
        } else if (token != "true" && token != "false" && token != "null" && !is_json_number(token)) {
            refuse("it is not valid JSON (a value is misspelled)");
        }
    }

    simdjson::padded_string text_;
    std::string_view name_;
    const char *place_; // of the last value looked at
    json::parser parser_;
    json::document document_;
};

} // namespace

Quarantine Quarantine::parse(std::string_view json, std::string_view name) {
    if (json.starts_with("\xff\xfe") || json.starts_with("\xfe\xff"))
        fail(TG_ERROR_FORMAT, "cannot read the quarantine {}: it is UTF-16; save it as UTF-8", name);
    if (tg::contains(json, "\n<<<<<<< "))
        fail(TG_ERROR_FORMAT, "cannot read the quarantine {}: it holds an unresolved merge conflict", name);
    consume(json, "\xef\xbb\xbf");
    Quarantine quarantine;
    Reader(json, name).read(quarantine.entries_, quarantine.unknown_);
    quarantine.sort_and_index();
    return quarantine;
}

} // namespace tg
