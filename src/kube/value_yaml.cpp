#include <algorithm>
#include <map>

#include <yaml.h>

#include "base/error.h"
#include "base/text.h"
#include "kube/value.h"

namespace tg::kube {
namespace {

constexpr size_t deepest = 200;
// How much aliases may copy, so that a few lines cannot fill the memory.
constexpr size_t free_copies = size_t{16} << 20;
constexpr size_t copies_per_byte = 100;

std::string_view view_of(const yaml_char_t *text) {
    return text != nullptr ? reinterpret_cast<const char *>(text) : "";
}

bool is_among(std::string_view word, std::string_view words) {
    return std::ranges::count(split(words, ' '), word) > 0;
}

// Whether YAML 1.1 could read this bare word as a number or a boolean.
bool may_be_literal(std::string_view word) {
    if (word.size() <= 5 &&
        is_among(word, "y Y yes Yes YES n N no No NO on On ON off Off OFF true True TRUE false False FALSE"))
        return true;
    const size_t digit = word.find_first_not_of("+-.");
    return digit <= 2 && word[digit] >= '0' && word[digit] <= '9' &&
           word.find_first_not_of("0123456789abcdefABCDEFoOxX_+-.") == std::string_view::npos;
}

class Reader {
public:
    Reader(std::string_view text, std::string_view source)
        : source_(source), allowance_(free_copies + copies_per_byte * text.size()) {
        if (yaml_parser_initialize(&parser_) == 0)
            throw std::bad_alloc();
        yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char *>(text.data()),
                                     text.size());
    }
    Reader(const Reader &) = delete;
    Reader &operator=(const Reader &) = delete;
    ~Reader() {
        yaml_event_delete(&event_);
        yaml_parser_delete(&parser_);
    }

    std::vector<Value> documents() {
        std::vector<Value> values;
        while (advance() != YAML_STREAM_END_EVENT) {
            if (event_.type != YAML_DOCUMENT_START_EVENT)
                continue;
            anchors_.clear();
            advance();
            values.push_back(node(0));
        }
        return values;
    }

private:
    [[noreturn]] void refuse(std::string_view cause, tg_status status = TG_ERROR_FORMAT) const {
        fail(status, "{}:{}: {}", source_, event_.start_mark.line + 1, cause);
    }

    yaml_event_type_t advance() {
        yaml_event_delete(&event_);
        if (yaml_parser_parse(&parser_, &event_) != 0)
            return event_.type;
        if (parser_.error == YAML_MEMORY_ERROR)
            throw std::bad_alloc();
        if (parser_.error == YAML_READER_ERROR)
            fail(TG_ERROR_FORMAT, "{}: {} at byte {}; save it as UTF-8", source_, parser_.problem,
                 parser_.problem_offset);
        fail(TG_ERROR_FORMAT, "{}:{}: not YAML: {}", source_, parser_.problem_mark.line + 1, parser_.problem);
    }

    void check_depth(size_t depth) const {
        if (depth > deepest)
            refuse(fmt::format("nested more than {} deep", deepest), TG_ERROR_LIMIT);
    }

    void charge_copy(const Value &value, size_t depth) {
        check_depth(depth);
        const size_t size = sizeof value + value.text.size() + value.key.size();
        if (size > allowance_)
            refuse("its aliases expand too far", TG_ERROR_LIMIT);
        allowance_ -= size;
        for (const Value &item : value.items)
            charge_copy(item, depth + 1);
    }

    Value node(size_t depth) {
        check_depth(depth);
        // Every kind of event that starts a node has its anchor first.
        const std::string anchor(view_of(event_.data.alias.anchor));
        if (event_.type == YAML_ALIAS_EVENT) {
            const auto found = anchors_.find(anchor);
            if (found == anchors_.end())
                refuse("an alias has no anchor; a value that starts with * needs quotes");
            charge_copy(found->second, depth);
            return found->second;
        }
        Value value = event_.type == YAML_SCALAR_EVENT           ? scalar()
                      : event_.type == YAML_SEQUENCE_START_EVENT ? list(depth)
                                                                 : map(depth);
        if (!anchor.empty()) {
            charge_copy(value, depth);
            anchors_[anchor] = value;
        }
        return value;
    }

    Value scalar() const {
        const auto &scalar = event_.data.scalar;
        std::string text(reinterpret_cast<const char *>(scalar.value), scalar.length);
        std::string_view tag = view_of(scalar.tag);
        const bool is_bare = tag.empty() && scalar.style == YAML_PLAIN_SCALAR_STYLE;
        consume(tag, "tag:yaml.org,2002:");
        if (tag == "null" || (is_bare && text.size() <= 4 && is_among(text, " ~ null Null NULL")))
            return {Value::Kind::null};
        if (tag == "binary") {
            const std::optional<std::string> bytes = decode_base64(text);
            if (!bytes)
                refuse("a !!binary value is not base64");
            return {Value::Kind::string, valid_utf8(*bytes)};
        }
        const bool is_literal = (is_bare || is_among(tag, "int float bool")) && may_be_literal(text);
        return {is_literal ? Value::Kind::literal : Value::Kind::string, std::move(text)};
    }

    Value list(size_t depth) {
        Value list{Value::Kind::list};
        while (advance() != YAML_SEQUENCE_END_EVENT)
            list.items.push_back(node(depth + 1));
        return list;
    }

    Value map(size_t depth) {
        Value map{Value::Kind::map};
        while (advance() != YAML_MAPPING_END_EVENT) {
            const bool is_bare = event_.type == YAML_SCALAR_EVENT && event_.data.scalar.plain_implicit != 0;
            Value key = node(depth + 1);
            if (key.kind != Value::Kind::string && key.kind != Value::Kind::literal)
                refuse("a key is not text; is this a template that was not rendered?");
            advance();
            Value member = node(depth + 1);
            if (is_bare && key.text == "<<") {
                merge(map, std::move(member));
                continue;
            }
            member.key = std::move(key.text);
            member.literal_key = key.kind == Value::Kind::literal;
            map.items.push_back(std::move(member));
        }
        map.sort_members();
        return map;
    }

    // As in kubectl, a merge overrides the keys before it, and the first map of a list wins.
    void merge(Value &map, Value merged) const {
        if (merged.kind == Value::Kind::list)
            for (auto item = merged.items.rbegin(); item != merged.items.rend(); ++item)
                merge(map, std::move(*item));
        else if (merged.kind == Value::Kind::map)
            std::ranges::move(merged.items, std::back_inserter(map.items));
        else
            refuse("only maps can be merged with <<");
    }

    std::string_view source_;
    size_t allowance_;
    yaml_parser_t parser_{};
    yaml_event_t event_{};
    std::map<std::string, Value> anchors_;
};

} // namespace

std::vector<Value> parse_documents(std::string_view text, std::string_view source) {
    consume(text, "\xEF\xBB\xBF");
    if (trim(text).empty())
        return {};
    // Some JSON is not YAML: surrogate pairs, and values that follow one another.
    if (trim(text).starts_with('{'))
        if (std::optional<std::vector<Value>> values = parse_json_stream(text))
            return std::move(*values);
    return Reader(text, source).documents();
}

} // namespace tg::kube
