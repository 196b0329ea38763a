#include "capi/checker.h"

using namespace tg::capi;

namespace {

tg_field borrow_field(const tg::Field &field) {
    tg_field borrowed{borrow(field.name), borrow(""), 0, field.row, TG_FIELD_NULL};
    if (const auto *text = std::get_if<std::string>(&field.value)) {
        borrowed.text = borrow(*text);
        borrowed.type = TG_FIELD_TEXT;
    } else if (const auto *integer = std::get_if<int64_t>(&field.value)) {
        borrowed.integer = *integer;
        borrowed.type = TG_FIELD_INT;
    }
    return borrowed;
}

tg::Field::Value value_of(const tg_field &field) {
    switch (field.type) {
    case TG_FIELD_NULL:
        return {};
    case TG_FIELD_INT:
        return field.integer;
    case TG_FIELD_TEXT:
        return std::string(view(field.text));
    }
    tg::fail(TG_ERROR_ARGUMENT, "the field '{}' has an unknown type", view(field.name));
}

} // namespace

tg_status tg_checker_next(tg_checker *checker, size_t lane, const tg_action **action, tg_error **error) {
    return guard(error, [&] {
        required(action, "action") = nullptr;
        const tg::Action &next = required(checker, "checker").value.next(lane);
        auto &[borrowed, fields] = checker->views.at(lane);
        fields.resize(next.fields.all().size());
        std::ranges::transform(next.fields.all(), fields.begin(), borrow_field);
        borrowed = {borrow(next.name), fields.data(), fields.size(), sizeof(tg_field),
                    next.wait.count(), next.lanes,    next.kind};
        *action = &borrowed;
    });
}

tg_status tg_checker_reply(tg_checker *checker, size_t lane, tg_reply_status status, tg_str message,
                           const tg_field *fields, size_t count, size_t stride, tg_error **error) {
    return guard(error, [&] {
        tg::Reply reply{status, std::string(view(message))};
        for (size_t i = 0; i < count; ++i) {
            const tg_field field = record_at(fields, i, stride);
            reply.fields.add(view(field.name), value_of(field), field.row);
        }
        required(checker, "checker").value.reply(lane, std::move(reply));
    });
}

tg_status tg_checker_finish(const tg_checker *checker, tg_findings **findings, tg_error **error) {
    return create(findings, error, [&] { return required(checker, "checker").value.finish(); });
}

void tg_checker_free(tg_checker *checker) {
    delete checker;
}
