// What the kind of a field means: how it is compared, shown and simplified, and when a store may refuse it.
#pragma once

#include "contract/contract.h"

namespace tg::contract {

// The value in a form that is equal for equal values. A field that was left out is empty or zero.
std::string normal_form(const FieldSpec &field, const Fields &fields);

// Cut short in the middle if it is long.
std::string shortened(std::string_view text);
std::string shown(FieldKind kind, const Field::Value &value);

// What makes a value one that a store may refuse with an error; empty if it is ordinary.
std::string_view extremity(FieldKind kind, const Field::Value &value);

constexpr std::string_view plain_text_stem = "text ";
// The dullest value for a sequence's nth operation of its name. Shrinking moves towards it.
std::optional<Field::Value> plain_value(FieldKind kind, int64_t nth);

// Why a value came back changed. It goes by the value's traits, of which a shrunk value has only one.
Mismatch alteration(const FieldSpec &field, const std::string &expected_form, const std::string &actual_form);

// Why reading the session `asked` gave what was written to `written`.
Cause confusion(const std::string &asked, const std::string &written);

// The harness fills what a store returned with '#', once it has copied it.
bool is_overwritten(std::string_view form);

inline const Cause aliased_buffer{
    "aliased-buffer", "The store returns its own buffers: changing a result changed what is stored."};
inline const Cause stale_read{"stale-read",
                              "The store repeated an earlier answer: a cache outlives a write."};
inline const Cause lost_on_reopen{"lost-on-reopen", "What was stored did not survive reopening the store."};

} // namespace tg::contract
