#include "contract/describe.h"

#include <fmt/core.h>

#include "contract/values.h"

namespace tg::contract {

std::string describe(const Contract &contract, const Operation &operation, std::string_view session,
                     int64_t nth) {
    Strings arguments;
    for (const Field &field : operation.fields.all()) {
        const FieldKind kind = contract.kind_of(field.name);
        if (kind == FieldKind::id)
            arguments.emplace_back(session);
        else if (kind == FieldKind::text || kind == FieldKind::json || field.value != plain_value(kind, nth))
            arguments.push_back(fmt::format("{}={}", field.name, shown(kind, field.value)));
    }
    return fmt::format("{}({})", operation.name, join(arguments, ", "));
}

std::string describe(const Contract &contract, const Failure &failure) {
    constexpr size_t shown_at_each_end = 8;
    const size_t total = failure.sequence.size();
    std::map<std::string, int64_t> counts;
    std::map<std::string, std::string> names;
    std::string legend;
    std::string lines;
    for (size_t place = 0; place < total; ++place) {
        const Operation &operation = failure.sequence[place];
        const int64_t nth = counts[operation.name]++;
        if (place >= shown_at_each_end && place + shown_at_each_end < total) {
            if (place == shown_at_each_end)
                lines += fmt::format("  ... {} more\n", total - 2 * shown_at_each_end);
            continue;
        }
        const std::string id = operation.session();
        if (is_uuid(id) && names.try_emplace(id, 1, static_cast<char>('A' + names.size())).second)
            legend += fmt::format("  {} is the session {}\n", names[id], id);
        const std::string session = is_uuid(id) ? names[id] : shown(FieldKind::id, id);
        lines += fmt::format("  {}. {}\n", place + 1, describe(contract, operation, session, nth));
    }
    return fmt::format("{}{}- expected {}\n+ actual   {}\n", legend, lines, failure.mismatch.expected,
                       failure.mismatch.actual);
}

} // namespace tg::contract
