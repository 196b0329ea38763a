#include "contract/adapter.h"

#include <algorithm>
#include <cmath>

#include <simdjson.h>

#include "base/error.h"
#include "contract/adapter_process.h"
#include "contract/contract.h"
#include "contract/engine.h"
#include "contract/json_value.h"

namespace tg::contract {
namespace {

using simdjson::dom::element;

// Not through Json, which cannot hold a NUL.
std::string member(const Field &field) {
    std::string value = "null";
    if (const auto *text = std::get_if<std::string>(&field.value))
        value = ascii_json_string(*text);
    else if (const auto *integer = std::get_if<int64_t>(&field.value))
        value = std::to_string(*integer);
    return fmt::format("\"{}\":{}", field.name, value);
}

std::string request_line(const OperationSpec &spec, const Action &action) {
    Strings members{fmt::format(R"("op":"{}")", action.name)};
    Strings grouped;
    for (const Field &field : action.fields.all())
        (spec.group.empty() || members.size() <= spec.ungrouped ? members : grouped).push_back(member(field));
    if (!spec.group.empty())
        members.push_back(fmt::format("\"{}\":{{{}}}", spec.group, join(grouped, ",")));
    return "{" + join(members, ",") + "}\n";
}

Field::Value value_of(std::string_view name, element value) {
    if (value.is_null())
        return {};
    if (value.is_string())
        return std::string(std::string_view(value));
    if (value.is_bool())
        return int64_t{bool(value) ? 1 : 0};
    if (value.is_int64())
        return int64_t(value);
    if (!value.is_number())
        fail(TG_ERROR_FORMAT, "'{}' is an object or a list, but raw JSON travels as a string", name);
    // A fraction is no answer that can be right, but it is the store's, so it goes on to be judged.
    const auto number = double(value);
    if (number == std::trunc(number) && std::abs(number) < 0x1p63)
        return static_cast<int64_t>(number);
    return simdjson::minify(value);
}

Fields answer_of(const Contract &contract, const OperationSpec &spec, element answer) {
    Fields fields;
    if (!spec.lists)
        return fields.add(spec.answer, value_of(spec.answer, answer));
    if (answer.is_null())
        return fields;
    size_t row = 0;
    for (const element item : answer.get_array()) {
        fields.add("", {}, row); // so that an empty item is still a row
        for (const auto [name, value] : item.get_object())
            if (std::ranges::count(contract.fields, name, &FieldSpec::name) > 0)
                fields.add(name, value_of(name, value), row);
        ++row;
    }
    return fields;
}

class Adapter {
public:
    Adapter(const Contract &contract, const Strings &command, const Options &options, Cancel *cancel)
        : contract_(contract), timeout_(options.duration("reply-timeout")),
          process_(command, static_cast<int>(options.integer("stream-fd")), cancel) {}

    // A broken adapter supports nothing more, which ends the check and keeps what it has found.
    Reply perform(const Action &action) {
        const auto spec = std::ranges::find(contract_.operations, action.name, &OperationSpec::name);
        const OperationSpec hook{action.name};
        try {
            if (breakdown_.empty())
                return exchange(spec != contract_.operations.end() ? *spec : hook, action);
        } catch (const Error &error) {
            if (error.status() == TG_ERROR_CANCELLED)
                throw;
            breakdown_ = fmt::format("in {}, {}", action.name, error.what());
        }
        return {TG_REPLY_UNSUPPORTED, breakdown_};
    }

private:
    Reply exchange(const OperationSpec &spec, const Action &action) {
        const std::string line = process_.ask(request_line(spec, action), timeout_);
        try {
            std::string_view json = line;
            consume(json, "\xef\xbb\xbf");
            return read_reply(spec, json);
        } catch (const simdjson::simdjson_error &error) {
            // The mark of a store that cuts or re-encodes text, passed on by an honest adapter.
            if (error.error() == simdjson::UTF8_ERROR || error.error() == simdjson::STRING_ERROR)
                return {TG_REPLY_ERROR,
                        "the reply holds text that is not valid Unicode: a character was cut or garbled"};
            fail(TG_ERROR_FORMAT,
                 "the adapter's reply is not one JSON object of the right shape (its logs belong on standard "
                 "error): {}",
                 printable(trim(line).substr(0, 100)));
        }
    }

    Reply read_reply(const OperationSpec &spec, std::string_view json) {
        const simdjson::dom::object reply = parser_.parse(json.data(), json.size()).get_object();
        element value;
        if (reply["error"].get(value) == simdjson::SUCCESS && !value.is_null())
            return {TG_REPLY_ERROR,
                    value.is_string() ? std::string(std::string_view(value)) : simdjson::minify(value)};
        if (bool unsupported = false;
            reply["unsupported"].get(unsupported) == simdjson::SUCCESS && unsupported)
            return {TG_REPLY_UNSUPPORTED};
        if (spec.answer.empty() || reply[spec.answer].get(value) != simdjson::SUCCESS)
            return {};
        return {.fields = answer_of(contract_, spec, value)};
    }

    const Contract &contract_;
    Duration timeout_;
    AdapterProcess process_;
    simdjson::dom::parser parser_;
    std::string breakdown_;
};

} // namespace

Findings check_adapter(std::string_view contract, const Strings &command, const Options &given,
                       Cancel *cancel) {
    Options options = contract_options(contract, given);
    options.set("callers", 1); // the protocol has one request in flight
    Checker checker = make_checker(contract, options);
    Adapter adapter(contract_named(contract), command, options, cancel);
    Findings findings = drive(
        checker, [&](const Action &action) { return adapter.perform(action); }, cancel);
    const auto shows_a_pass = [](const auto &counter) {
        return counter.first == "passed" && counter.second > 0;
    };
    if (findings.verdict == TG_VERDICT_GREEN && std::ranges::none_of(findings.counters, shows_a_pass) &&
        std::ranges::count(findings.items, TG_SEVERITY_WARNING, &Finding::severity) == 0)
        return unjudged("every chosen case was skipped, so nothing was checked");
    return findings;
}

} // namespace tg::contract
