// The session store: a register for each session. The model comes first, then the cases.
#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "contract/values.h"

namespace tg::contract {
namespace {

constexpr FieldSpec data_field{"data", FieldKind::json};

// A store may spell "no data" either way: many have a column that is NOT NULL DEFAULT '{}'.
bool is_blank(const std::string &form) {
    return form == "null" || form == "{}";
}

class SessionModel : public Model {
public:
    std::optional<Mismatch> observe(const Operation &operation, const Fields &answer) override {
        if (operation.name == "reopen") {
            reopened_ = true;
            return std::nullopt;
        }
        Session &session = sessions_[operation.session()];
        if (operation.name == "get")
            return check_get(operation.session(), session, normal_form(data_field, answer));
        if (operation.name == "exists")
            return check_exists(operation.session(), session, answer.integer("exists").value_or(0) != 0);
        if (operation.name == "update_data") {
            session.versions.push_back(normal_form(data_field, operation.fields));
            session.exists = true;
        } else {
            session.finalized = true;
            may_create(session);
        }
        return std::nullopt;
    }

    std::string_view refused(const Operation &operation) override {
        Session &session = sessions_[operation.session()];
        // A store may make the session's row before it finds that it cannot keep the data.
        if (operation.name == "update_data")
            may_create(session);
        return operation.name == "finalize" && session.exists != true ? "finalize of an unknown session" : "";
    }

private:
    struct Session {
        Strings versions;
        std::optional<bool> exists = false; // nullopt while either answer is right
        std::optional<std::string> last_answer;
        bool probed = false;
        bool finalized = false;
    };

    static void may_create(Session &session) {
        if (session.exists == false)
            session.exists.reset();
    }

    std::optional<Mismatch> check_get(const std::string &id, Session &session,
                                      const std::string &actual) const {
        const std::string expected = session.versions.empty() ? "null" : session.versions.back();
        if (actual == expected || (expected == "null" && is_blank(actual))) {
            session.last_answer = actual;
            return std::nullopt;
        }
        Mismatch mismatch = alteration(data_field, expected, actual);
        if (const std::optional<Cause> cause = wrong_data(id, session, actual))
            mismatch.cause = *cause;
        return mismatch;
    }

    // nullopt if the value itself is the likeliest cause.
    std::optional<Cause> wrong_data(const std::string &id, const Session &session,
                                    const std::string &actual) const {
        if (is_overwritten(actual))
            return aliased_buffer;
        for (const auto &[other_id, other] : sessions_)
            if (other_id != id && !is_blank(actual) && std::ranges::count(other.versions, actual) > 0)
                return confusion(id, other_id);
        if (reopened_)
            return lost_on_reopen;
        if (session.finalized && std::ranges::count(session.versions, actual) == 0)
            return Cause{"finalize-changes-data",
                         "finalize wiped or changed the session's data, or blocked its update."};
        if (session.versions.empty())
            return store_not_empty;
        if (session.last_answer)
            return actual == session.last_answer
                       ? stale_read
                       : Cause{"read-changes-store", "An earlier get changed this one's answer."};
        if (std::ranges::count(session.versions, actual) > 0)
            return Cause{"update-ignored", "get gives earlier data: the latest update_data was ignored."};
        if (sessions_.size() > 1)
            return Cause{"sessions-mixed", "Using another session changed this one, or pushed it out."};
        if (session.versions.size() > 1)
            return Cause{"update-merges",
                         "update_data mixes the new data with the old. It must replace it whole."};
        return std::nullopt;
    }

    std::optional<Mismatch> check_exists(const std::string &id, Session &session, bool actual) const {
        if (session.exists.value_or(actual) != actual)
            return Mismatch{wrong_existence(id, session, actual), fmt::format("{}", !actual),
                            fmt::format("{}", actual)};
        session.exists = actual;
        session.probed = true;
        return std::nullopt;
    }

    Cause wrong_existence(const std::string &id, const Session &session, bool actual) const {
        if (!actual && reopened_)
            return lost_on_reopen;
        if (!actual && session.finalized)
            return {"finalize-changes-data", "finalize removed the session."};
        if (!actual)
            return session.probed ? stale_read
                                  : Cause{"session-missing",
                                          "exists is false for a session that update_data has created."};
        if (session.last_answer || session.probed)
            return {"read-creates-session", fmt::format("{} created the session. Only update_data may.",
                                                        session.last_answer ? "get" : "exists")};
        for (const auto &[other_id, other] : sessions_)
            if (other_id != id)
                return confusion(id, other_id);
        return {store_not_empty.kind, "exists is true before anything was written: it is always so, or the "
                                      "factory does not give an empty store."};
    }

    std::map<std::string, Session> sessions_;
    bool reopened_ = false;
};

Operation get(const std::string &session, int64_t /*limit*/ = 0) {
    return {"get", Fields().add("session", session)};
}

Operation exists(const std::string &session) {
    return {"exists", Fields().add("session", session)};
}

Operation update(const std::string &session, Field::Value data) {
    return {"update_data", Fields().add("session", session).add("data", std::move(data))};
}

// Of different lengths, so that a write that is torn, or laid over a longer one, shows.
Operation update_nth(const std::string &session, int64_t nth) {
    return update(session,
                  fmt::format(R"({{"key{0}":{0},"pad":"{1}"}})", nth, std::string(nth * 7 % 40, '.')));
}

Operation finalize_as(const std::string &session, const char *status, int64_t scale) {
    Fields fields;
    fields.add("session", session).add("status", status);
    fields.add("prompt_tokens", 1200 * scale)
        .add("completion_tokens", 340 * scale)
        .add("step_count", 7 * scale);
    return {"finalize", std::move(fields.add("duration_ms", 5600 * scale).add("bytes_carried", 890 * scale))};
}

Operation finalize(const std::string &session) {
    return finalize_as(session, "ok", 1);
}

// Each value goes to a new session, and then over other data.
Sequence round_trips(Random &random, const Strings &values) {
    Sequence sequence;
    const std::string reused = random.uuid();
    for (const std::string &value : values) {
        const std::string fresh = random.uuid();
        sequence.insert(sequence.end(),
                        {update(fresh, value), get(fresh), exists(fresh), finalize(fresh), get(fresh)});
        sequence.insert(sequence.end(), {update_nth(reused, 1), update(reused, value), get(reused)});
    }
    return sequence;
}

Sequence values_after_reopen(Random &random) {
    Sequence sequence{{"reopen"}};
    Sequence reads{{"reopen"}};
    for (const std::string &value : json_samples()) {
        sequence.push_back(update(random.uuid(), value));
        reads.push_back(get(sequence.back().session()));
    }
    sequence.insert(sequence.end(), reads.begin(), reads.end());
    return sequence;
}

Sequence similar_ids(Random &random) {
    Sequence sequence;
    for (const Strings &ids : confusable_ids(random)) {
        for (const std::string &id : ids)
            sequence.insert(sequence.end(), {exists(id), get(id), update_nth(id, std::ssize(sequence))});
        for (const std::string &id : ids)
            sequence.insert(sequence.end(), {get(id), finalize(id)});
    }
    sequence.push_back(get(""));
    return sequence;
}

using Id = const std::string &;

Case with_two_sessions(std::string_view name, std::string_view promise, Sequence (*make)(Id, Id)) {
    return {name, promise, [make](Random &random) {
                const std::string first = random.uuid();
                return make(first, random.uuid());
            }};
}

std::vector<Case> cases() {
    // clang-format off
    return {
        with_two_sessions("unknown-session", "get of an unknown id is no error, and creates nothing.", [](Id a, Id b) -> Sequence {
            return {exists(a), exists(a), get(a), exists(a), get(a), update_nth(b, 1), get(a), exists(a)};
        }),
        with_two_sessions("update-creates", "update_data creates the session.", [](Id a, Id b) -> Sequence {
            return {update_nth(a, 1), exists(a), get(a), get(a), exists(b), get(b), update_nth(b, 2), exists(b), get(b)};
        }),
        with_two_sessions("latest-update", "get reflects the latest update_data.", [](Id a, Id) {
            Sequence sequence{update_nth(a, 1), update_nth(a, 2), get(a), update_nth(a, 1), update_nth(a, 1), get(a)};
            for (int nth = 3; nth < 300; ++nth)
                sequence.insert(sequence.end(), {update_nth(a, nth), get(a)});
            return sequence;
        }),
        with_two_sessions("replaced-whole", "update_data replaces the data whole.", [](Id a, Id) {
            Sequence sequence;
            for (const char *data : {R"({"a":1,"b":{"x":1},"c":[1,2]})", R"({"a":2,"b":{"y":2},"c":[3]})", R"({"a":3,"b":{"y":2},"c":[3]})",
                                     R"({"a":null})", R"({"a":1})", R"({"a":true})", R"({"A":true})", "{}"})
                sequence.insert(sequence.end(), {update(a, data), get(a)});
            return sequence;
        }),
        with_two_sessions("null-data", "Null data is accepted, and replaces what was there.", [](Id a, Id b) -> Sequence {
            return {update(a, {}), exists(a), get(a), update_nth(a, 1), get(a), update_nth(b, 2), update(b, {}), get(b), exists(b)};
        }),
        with_two_sessions("sessions-isolated", "Sessions do not affect each other.", [](Id a, Id b) -> Sequence {
            return {update_nth(a, 1), update_nth(b, 2), get(a), get(b), update_nth(a, 3), get(b), finalize(a), get(b), exists(b),
                    update_nth(b, 3), get(b), update_nth(b, 4), get(a)};
        }),
        with_two_sessions("finalize", "finalize succeeds, twice too, and keeps the data.", [](Id a, Id) -> Sequence {
            return {update_nth(a, 1), finalize(a), get(a), exists(a), finalize(a), get(a), finalize_as(a, "error", 0), get(a), exists(a),
                    update_nth(a, 2), get(a), finalize(a), get(a)};
        }),
        with_two_sessions("finalize-unknown", "finalize of an unknown session leaves it usable.", [](Id a, Id) -> Sequence {
            return {finalize(a), exists(a), get(a), finalize(a), update_nth(a, 1), exists(a), get(a)};
        }),
        {"data", "Data survives by value, with exact integers.", [](Random &random) { return round_trips(random, json_samples()); }},
        {"large-values", "A large value survives whole or is refused.", [](Random &random) { return round_trips(random, long_json()); }},
        {"many-sessions", "A session outlasts many others.", [](Random &random) {
            Sequence sequence;
            for (int nth = 0; nth < 1100; ++nth)
                sequence.push_back(update_nth(random.uuid(), nth));
            for (size_t nth = 0; nth < 1100; nth += 157)
                sequence.insert(sequence.end(), {get(sequence[nth].session()), exists(sequence[nth].session())});
            return sequence;
        }},
        {"similar-ids", "Ids that differ at all are different sessions, or are refused.", similar_ids},
        with_two_sessions("reopen", "Sessions and their latest data survive reopening the store.", [](Id a, Id b) -> Sequence {
            const Operation reopen{"reopen"};
            return {reopen, update_nth(a, 1), get(b), reopen, exists(a), get(a), exists(b), update_nth(a, 2), update(b, {}), reopen, get(a), exists(b),
                    finalize(a), reopen, get(a)};
        }),
        {"reopen-values", "Data survives reopening the store by value.", values_after_reopen},
        with_two_sessions("fresh-store", "The factory gives an empty store each time.", [](Id a, Id) -> Sequence {
            return {update_nth(a, 1), {"reset"}, exists(a), get(a)};
        }),
    };
    // clang-format on
}

Sequence random_sequence(Random &random) {
    const Strings sessions = random_sessions(random);
    // Each sequence has a mix of its own, which finds more than drawing every operation alike.
    std::string mix = "ug";
    for (const char letter : std::string_view("uuuggeeffr"))
        if (random.one_in(2))
            mix += letter;
    Sequence sequence;
    for (int64_t length = random.between(5, 50); length > 0; --length) {
        const std::string session = random.pick(sessions);
        const char letter = random.pick(mix);
        sequence.push_back(letter == 'u'   ? update(session, random_json(random))
                           : letter == 'g' ? get(session)
                           : letter == 'e' ? exists(session)
                           : letter == 'f'
                               ? finalize_as(session, length % 3 == 0 ? "error" : "ok", random.below(4))
                               : Operation{"reopen"});
    }
    for (const std::string &session : sessions)
        sequence.insert(sequence.end(), {exists(session), get(session)});
    return sequence;
}

Strings values_in(const Fields &fields, const Options & /*options*/) {
    const std::string form = normal_form(data_field, fields);
    return is_blank(form) ? Strings() : Strings{form};
}

} // namespace

Contract session_store() {
    return {
        .name = "session-store",
        .operations = {{"get", "data"},
                       {"exists", "exists"},
                       {"update_data"},
                       {.name = "finalize", .group = "summary", .ungrouped = 1}},
        .fields = {{"session", FieldKind::id},
                   data_field,
                   {"status", FieldKind::word},
                   {"prompt_tokens", FieldKind::count},
                   {"completion_tokens", FieldKind::count},
                   {"step_count", FieldKind::count},
                   {"duration_ms", FieldKind::count},
                   {"bytes_carried", FieldKind::count}},
        .write = "update_data",
        .cases = cases(),
        .random_sequence = random_sequence,
        .make_model = [](const Options &) -> std::unique_ptr<Model> {
            return std::make_unique<SessionModel>();
        },
        .workload = {TG_HISTORY_REGISTER, update_nth, get, values_in, finalize},
    };
}

} // namespace tg::contract
