#include "contract/shrink.h"

#include <algorithm>
#include <bit>
#include <set>

#include "contract/values.h"

namespace tg::contract {
namespace {

// In operations. It bounds the work on any machine alike; the deadline is for slow stores.
constexpr int64_t budget = 50'000;
constexpr size_t longest_to_simplify_singly = 12;
constexpr int most_rounds = 4;

// Gives a field's new value, or nullopt to leave it. `nth` counts the earlier operations of the same name.
using Rewrite = std::function<std::optional<Field::Value>(size_t place, int64_t nth, const Field &)>;

// nullopt if nothing changed.
std::optional<Sequence> rewritten(const Sequence &sequence, const Rewrite &rewrite) {
    Sequence result;
    std::map<std::string, int64_t> counts;
    bool changed = false;
    for (const Operation &operation : sequence) {
        const int64_t nth = counts[operation.name]++;
        Fields fields;
        for (const Field &field : operation.fields.all()) {
            const Field::Value value = rewrite(result.size(), nth, field).value_or(field.value);
            changed |= value != field.value;
            fields.add(field.name, value);
        }
        result.push_back({operation.name, std::move(fields)});
    }
    return changed ? std::optional(std::move(result)) : std::nullopt;
}

size_t character_start(const std::string &text, size_t place) {
    while (place < text.size() && (text[place] & 0xc0) == 0x80)
        ++place;
    return place;
}

class Shrinker {
public:
    Shrinker(Subject &subject, Failure &failure, Instant deadline)
        : subject_(subject), failure_(failure), deadline_(deadline) {}

    Task<bool> run() {
        // If the last operation finds data by itself, every replay would see the leavings of the one before.
        const Sequence probe(1, sequence().back());
        const std::optional<Failure> alone = co_await replay(subject_, probe);
        if (alone && alone->mismatch.cause.kind == store_not_empty.kind) {
            failure_.mismatch.cause = alone->mismatch.cause;
            co_return false;
        }
        if (alone)
            failure_ = *alone;
        size_t combed = 0;
        for (int round = 0, before = -1; round < most_rounds && before != improvements_; ++round) {
            before = improvements_;
            co_await drop_sessions();
            co_await lower_limit();
            co_await drop_run(0);
            co_await drop_run(1);
            // Going through a long sequence again costs much, and finds little unless it has become shorter.
            if (sequence().size() != combed || combed <= longest_to_simplify_singly)
                co_await drop_chunks();
            combed = sequence().size();
            co_await simplify();
        }
        co_return !exhausted() && !cut_short_;
    }

private:
    const Sequence &sequence() const { return failure_.sequence; }
    bool exhausted() const { return spent_ >= budget || now() >= deadline_; }

    // Adopts the candidate if the store fails on it too.
    Task<bool> attempt(std::optional<Sequence> candidate) {
        if (!candidate || candidate->empty() || exhausted())
            co_return false;
        spent_ += 10; // the fresh store
        for (const Operation &operation : *candidate) {
            ++spent_;
            for (const Field &field : operation.fields.all())
                if (const auto *text = std::get_if<std::string>(&field.value))
                    spent_ += std::ssize(*text) / 1000;
        }
        std::optional<Failure> failure = co_await replay(subject_, *candidate);
        if (!failure)
            co_return false;
        failure_ = std::move(*failure);
        ++improvements_;
        co_return true;
    }

    Sequence without(size_t first, size_t count) const {
        Sequence rest(sequence().begin(), sequence().begin() + first);
        rest.insert(rest.end(), sequence().begin() + first + count, sequence().end());
        return rest;
    }

    Task<> drop_sessions() {
        Sequence own = sequence();
        const std::string last = own.back().session();
        std::erase_if(
            own, [&](const Operation &each) { return !each.fields.all().empty() && each.session() != last; });
        if (own.size() < sequence().size())
            co_await attempt(std::move(own));
    }

    // Finds in a few tries how many of a long run are needed, as for a cap on rows.
    Task<> drop_run(size_t first) {
        for (size_t count = std::bit_floor(sequence().size()); count > 0; count /= 2)
            if (first + count < sequence().size())
                co_await attempt(without(first, count));
    }

    Task<> drop_chunks() {
        // Some of the budget is kept for the values, which tell the cause.
        const int64_t limit = spent_ + (budget - spent_) * 3 / 4;
        for (size_t count = std::bit_floor(sequence().size() / 2); count > 0; count /= 2) {
            for (size_t first = 0; first + count < sequence().size() && !exhausted();) {
                if (spent_ > limit) {
                    cut_short_ = true;
                    co_return;
                }
                const bool dropped = co_await attempt(without(first, count));
                first += dropped ? 0 : count;
            }
        }
    }

    // Gives one field of one operation a new value.
    Task<bool> set(size_t place, std::string name, Field::Value value) {
        std::optional<Sequence> candidate =
            rewritten(sequence(), [&](size_t at, int64_t, const Field &field) {
                return at == place && field.name == name ? std::optional(value) : std::nullopt;
            });
        co_return co_await attempt(std::move(candidate));
    }

    // Makes a field plain in one operation, or in all.
    Task<bool> make_plain(std::optional<size_t> place, FieldSpec spec) {
        std::optional<Sequence> candidate =
            rewritten(sequence(), [&](size_t at, int64_t nth, const Field &field) {
                const bool is_null = std::holds_alternative<std::monostate>(field.value);
                return at == place.value_or(at) && field.name == spec.name && !is_null
                           ? plain_value(spec.kind, nth)
                           : std::nullopt;
            });
        co_return co_await attempt(std::move(candidate));
    }

    Task<> make_null(FieldSpec spec) {
        std::optional<Sequence> candidate = rewritten(sequence(), [&](size_t, int64_t, const Field &field) {
            return field.name == spec.name ? std::optional(Field::Value()) : std::nullopt;
        });
        co_await attempt(std::move(candidate));
    }

    Task<> lower_limit() {
        const size_t place = sequence().size() - 1;
        const Fields fields = sequence().back().fields;
        for (const Field &field : fields.all()) {
            if (subject_.contract.kind_of(field.name) != FieldKind::limit)
                continue;
            int64_t failing = std::get<int64_t>(field.value);
            for (int64_t passing = 0; passing + 1 < failing && place < sequence().size();) {
                const int64_t middle =
                    std::min<int64_t>((passing + failing) / 2, std::max<int64_t>(place, passing * 2 + 1));
                const bool fails = co_await set(place, field.name, middle);
                (fails ? failing : passing) = middle;
            }
        }
    }

    Task<> shorten_text(size_t place, std::string name) {
        std::string text(sequence()[place].fields.text(name).value_or(""));
        for (size_t cut = std::bit_floor(text.size()); cut > 0 && !exhausted(); cut /= 2) {
            for (int from_front = 0; from_front < 2 && cut < text.size(); ++from_front) {
                const std::string shorter = from_front != 0
                                                ? text.substr(character_start(text, cut))
                                                : text.substr(0, character_start(text, text.size() - cut));
                const bool fails = co_await set(place, name, shorter);
                if (fails)
                    text = shorter;
            }
        }
    }

    Task<> use_uuids() {
        std::set<std::string> ids;
        for (const Operation &operation : sequence())
            if (!operation.fields.all().empty() && !is_uuid(operation.session()))
                ids.insert(operation.session());
        for (const std::string &id : ids) {
            const Field::Value old_id = id;
            const Field::Value uuid = Random(0, id).uuid();
            std::optional<Sequence> candidate =
                rewritten(sequence(), [&](size_t, int64_t, const Field &field) {
                    return field.name == "session" && field.value == old_id ? std::optional(uuid)
                                                                            : std::nullopt;
                });
            co_await attempt(std::move(candidate));
        }
    }

    Task<> simplify() {
        co_await use_uuids();
        for (const FieldSpec &spec : subject_.contract.fields) {
            if (spec.often_null)
                co_await make_null(spec);
            const bool all_plain = co_await make_plain(std::nullopt, spec);
            for (size_t place = 0;
                 !all_plain && place < sequence().size() && sequence().size() <= longest_to_simplify_singly;
                 ++place) {
                co_await make_plain(place, spec);
                if (spec.kind == FieldKind::text && place < sequence().size() &&
                    !sequence()[place]
                         .fields.text(spec.name)
                         .value_or(plain_text_stem)
                         .starts_with(plain_text_stem))
                    co_await shorten_text(place, std::string(spec.name));
            }
        }
    }

    Subject &subject_;
    Failure &failure_;
    Instant deadline_;
    int64_t spent_ = 0;
    int improvements_ = 0;
    bool cut_short_ = false;
};

} // namespace

Task<bool> shrink(Subject &subject, Failure &failure, Instant deadline) {
    Shrinker shrinker(subject, failure, deadline);
    co_return co_await shrinker.run();
}

} // namespace tg::contract
