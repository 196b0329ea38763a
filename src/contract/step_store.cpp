// The step store: a log for each session. The model comes first, then the cases.
#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "contract/values.h"

namespace tg::contract {
namespace {

constexpr std::array types{"user", "execute_js", "execute_js_result", "response", "error", "summary"};
constexpr int64_t everything = 10'000;

constexpr size_t content_column = 1;
// created_at is not among them, because a store may set it itself.
constexpr std::array<FieldSpec, 8> kept_fields{{
    {"session", FieldKind::id},
    {"content", FieldKind::text},
    {"index", FieldKind::position},
    {"type", FieldKind::word},
    {.name = "tool_args", .kind = FieldKind::json, .often_null = true},
    {"duration_ms", FieldKind::count, "no-durations"},
    {"prompt_tokens", FieldKind::count, "no-token-counts"},
    {"completion_tokens", FieldKind::count, "no-token-counts"},
}};

using Row = std::array<std::string, kept_fields.size()>;
using Rows = std::vector<Row>;

Rows rows_of(const Fields &fields, const Options &options) {
    const std::vector<Fields> steps = fields.rows();
    Rows rows(steps.size());
    for (size_t column = 0; column < kept_fields.size(); ++column)
        if (const FieldSpec &field = kept_fields[column]; field.waiver.empty() || !options.flag(field.waiver))
            for (size_t i = 0; i < steps.size(); ++i)
                rows[i][column] = normal_form(field, steps[i]);
    return rows;
}

size_t differences(const Row &a, const Row &b) {
    size_t count = 0;
    for (size_t column = 0; column < a.size(); ++column)
        count += a[column] != b[column] ? 1 : 0;
    return count;
}

std::string listed(const Rows &rows) {
    Strings contents;
    for (const Row &row : rows)
        contents.push_back(shortened(row[content_column]));
    if (contents.size() > 7) {
        contents.erase(contents.begin() + 4, contents.end() - 3);
        contents[3] = "...";
    }
    return fmt::format("{}: [{}]", count_of(rows.size(), "step"), join(contents, ", "));
}

class StepModel : public Model {
public:
    explicit StepModel(const Options &options) : options_(options) {}

    std::optional<Mismatch> observe(const Operation &operation, const Fields &answer) override {
        if (operation.name == "append") {
            Log &log = logs_[operation.session()];
            log.rows.push_back(rows_of(operation.fields, options_).at(0));
            log.indexes.push_back(operation.fields.integer("index").value());
            log.times.emplace_back(operation.fields.text("created_at").value());
        }
        reopened_ |= operation.name == "reopen";
        if (operation.name != "last_n")
            return std::nullopt;

        const std::string session = operation.session();
        const Log &log = logs_[session];
        const int64_t wanted = std::min(operation.fields.integer("n").value(), std::ssize(log.rows));
        const Rows expected(log.rows.end() - wanted, log.rows.end());
        Rows actual = rows_of(answer, options_);
        if (actual != expected)
            return explain(session, expected, actual);
        logs_[session].last_answer = std::move(actual);
        return std::nullopt;
    }

private:
    struct Log {
        Rows rows;
        std::vector<int64_t> indexes;
        Strings times;
        std::optional<Rows> last_answer;
    };

    Mismatch explain(const std::string &session, const Rows &expected, const Rows &actual) const {
        const Log &log = logs_.at(session);
        const auto because = [&](Cause cause) {
            return Mismatch{std::move(cause), listed(expected), listed(actual)};
        };
        const auto stray = std::ranges::find_if(
            actual, [&](const Row &row) { return std::ranges::count(log.rows, row) == 0; });
        if (stray == actual.end())
            return because(wrong_selection(log, expected, actual));
        for (const auto &[other, other_log] : logs_)
            for (const Row &row : other_log.rows)
                if (other != session && std::equal(row.begin() + 1, row.end(), stray->begin() + 1))
                    return because(confusion(session, other));
        if (log.rows.empty())
            return because(store_not_empty);
        const Row &written =
            *std::ranges::min_element(log.rows, {}, [&](const Row &row) { return differences(row, *stray); });
        const size_t column = std::ranges::mismatch(written, *stray).in1 - written.begin();
        return alteration(kept_fields[column], written[column], (*stray)[column]);
    }

    // Every step that came back was appended to this session, but they are not the right ones.
    Cause wrong_selection(const Log &log, const Rows &expected, const Rows &actual) const {
        const auto rises = [](const auto &items) {
            return std::ranges::adjacent_find(items, std::greater_equal()) == items.end();
        };
        const bool short_of_steps = actual.size() < expected.size();
        if (reopened_)
            return short_of_steps
                       ? lost_on_reopen
                       : Cause{"wrong-order", "Reopening the store disturbed the order of its steps."};
        if (log.last_answer)
            return actual == log.last_answer
                       ? stale_read
                       : Cause{"read-changes-store", "An earlier last_n changed this one's answer."};
        if (actual.size() > expected.size())
            return {"extra-steps", "last_n gave more steps than it was asked for, or gave some twice."};
        if (short_of_steps && logs_.size() > 1)
            return {"missing-steps", "Steps of another session pushed these out: is the limit applied before "
                                     "the session filter, or shared by all sessions?"};
        if (short_of_steps && !rises(log.indexes))
            return {"missing-steps", "A step replaced, or gave way to, one of the same index. Indexes "
                                     "repeat, so (session, index) is no key."};
        if (short_of_steps && actual.size() >= 10)
            return {"missing-steps",
                    fmt::format("The store keeps or gives at most {} steps.", actual.size())};
        if (short_of_steps)
            return {"missing-steps", "A step that was appended without an error is left out."};
        if (!rises(log.indexes))
            return {"wrong-order", "Steps are ordered by their index, which repeats and restarts. Order by a "
                                   "sequence number of the store's own."};
        if (!rises(log.times))
            return {"wrong-order", "Steps are ordered by their time, but times tie and clocks step back. "
                                   "Order by a sequence number of the store's own."};
        if (log.rows.size() > 10)
            return {
                "wrong-order",
                "The order breaks only in a longer session: is a number compared as text, or does it wrap?"};
        if (actual.size() > 1 && std::equal(actual.rbegin(), actual.rend(), expected.begin()))
            return {"wrong-order", "last_n gives the newest step first. It must give the oldest first."};
        if (std::equal(actual.begin(), actual.end(), log.rows.begin()))
            return {"wrong-steps",
                    "last_n gives the oldest n steps. It must give the newest n, in the order of insertion."};
        return {"wrong-order", "Steps do not come back in the order of insertion."};
    }

    const Options &options_;
    std::map<std::string, Log> logs_;
    bool reopened_ = false;
};

struct Step {
    std::string session;
    int64_t index = 0;
    int64_t second = 0;
    std::string type = "user";
    std::string content{};
    Field::Value tool_args{};
    std::array<int64_t, 3> counts{};
};

Operation append(const Step &step) {
    Fields fields;
    fields.add("session", step.session).add("index", step.index).add("type", step.type);
    fields.add("content", step.content).add("tool_args", step.tool_args).add("duration_ms", step.counts[0]);
    fields.add("prompt_tokens", step.counts[1]).add("completion_tokens", step.counts[2]);
    return {"append", std::move(fields.add("created_at", time_at(step.second)))};
}

Step nth_step(const std::string &session, int64_t nth) {
    return {session, nth, nth, "user", fmt::format("text {}", nth)};
}

Operation last_n(const std::string &session, int64_t n) {
    return {"last_n", Fields().add("session", session).add("n", n)};
}

// Writes a case. Steps are plain and all different, but for what `vary` does to them.
struct Script {
    explicit Script(Random &random) : main(random.uuid()), other(random.uuid()) {}

    Script &add(const std::string &session, int64_t count = 1,
                const std::function<void(Step &, int64_t)> &vary = {}) {
        for (int64_t i = 0; i < count; ++i) {
            Step step = nth_step(session, appended++);
            if (vary)
                vary(step, i);
            sequence.push_back(append(step));
        }
        return *this;
    }
    Script &read(const std::string &session, std::initializer_list<int64_t> limits = {everything}) {
        for (const int64_t n : limits)
            sequence.push_back(last_n(session, n));
        return *this;
    }
    Script &then(const char *hook) {
        sequence.push_back({hook});
        return *this;
    }

    std::string main;
    std::string other;
    Sequence sequence;
    int64_t appended = 0;
};

Case scripted(std::string_view name, std::string_view promise, void (*write)(Script &, Random &)) {
    return {name, promise, [write](Random &random) {
                Script script(random);
                write(script, random);
                return script.sequence;
            }};
}

// Each value has a session of its own, so that no read is larger than one value.
template <auto member>
void round_trip(Script &script, Random &random, const Strings &values) {
    for (const std::string &value : values) {
        const std::string session = random.uuid();
        script.add(session, 1, [&](Step &step, int64_t) { step.*member = value; }).read(session);
    }
}

std::vector<Case> cases() {
    // clang-format off
    return {
        scripted("oldest-first", "last_n gives the steps in the order of insertion.", [](Script &s, Random &) {
            s.add(s.main, 25).read(s.main, {everything, 25, 26});
        }),
        scripted("newest-n", "last_n gives the newest n steps, and changes nothing.", [](Script &s, Random &) {
            s.add(s.main, 6).read(s.main, {2, 1, 5, 6, 7, 2}).add(s.main).read(s.main, {2, 7, 7});
        }),
        scripted("unknown-session", "An unknown session has no steps, and is no error.", [](Script &s, Random &) {
            s.read(s.main).add(s.other).read(s.main, {1, everything}).add(s.main).read(s.main, {1, everything});
        }),
        scripted("sessions-isolated", "Sessions neither see nor displace each other.", [](Script &s, Random &) {
            s.add(s.main, 3).add(s.other, 5).read(s.main, {2, 3, everything}).add(s.main).read(s.other, {1, 5, everything});
            for (const std::string &session : {s.main, s.other})
                s.add(session, 1, [](Step &step, int64_t) { step = nth_step(step.session, 50); });
            s.read(s.main).read(s.other);
        }),
        scripted("every-field", "Every field survives, for every type of step.", [](Script &s, Random &) {
            s.add(s.main, 2 * types.size(), [](Step &step, int64_t i) {
                step.type = types.at(i % types.size());
                step.tool_args = fmt::format(R"({{"checkpoint":{{"kept_from":{}}}}})", i);
                step.counts = {1234 + i, 567 + i, 89 + i};
            }).read(s.main, {everything, 3});
        }),
        scripted("tool-arguments", "Tool arguments survive by value, with exact integers.", [](Script &s, Random &random) {
            round_trip<&Step::tool_args>(s, random, json_samples());
        }),
        scripted("content", "Content survives byte for byte.", [](Script &s, Random &random) {
            round_trip<&Step::content>(s, random, text_samples());
        }),
        scripted("large-numbers", "Indexes, durations and token counts survive or are refused.", [](Script &s, Random &) {
            for (const int64_t large : {int64_t{300}, int64_t{70'001}, int64_t{INT32_MAX}, (int64_t{1} << 32) + 5})
                s.add(s.main, 4, [&](Step &step, int64_t i) { (i < 3 ? step.counts.at(i) : step.index) = large; }).read(s.main);
        }),
        scripted("large-values", "A large value survives whole or is refused.", [](Script &s, Random &random) {
            round_trip<&Step::content>(s, random, long_texts());
            round_trip<&Step::tool_args>(s, random, long_json());
            s.add(s.main, 40, [](Step &step, int64_t) { step.content.resize(30'000, '.'); }).read(s.main);
        }),
        scripted("repeated-indexes", "Indexes may repeat and restart.", [](Script &s, Random &) {
            s.add(s.main, 12, [](Step &step, int64_t i) { step.index = i / 2 % 3; }).read(s.main, {everything, 4});
        }),
        scripted("tied-times", "Times may tie, and a clock may step back.", [](Script &s, Random &random) {
            s.add(s.main, 20, [&](Step &step, int64_t) {
                step.second = 100;
                step.content = random.uuid();
            }).read(s.main, {everything, 3});
            s.add(s.main, 3, [](Step &step, int64_t i) { step.second = 50 - i; }).read(s.main, {everything, 2});
        }),
        scripted("identical-steps", "The same step appended twice is two steps.", [](Script &s, Random &) {
            s.add(s.main, 2, [](Step &step, int64_t) { step.content = "again"; }).read(s.main);
            s.add(s.main, 3, [](Step &step, int64_t) { step = nth_step(step.session, 9); }).read(s.main);
        }),
        scripted("long-session", "A long session keeps and gives all its steps.", [](Script &s, Random &) {
            s.add(s.main, 1100).read(s.main, {everything, 1050, 3});
        }),
        scripted("many-sessions", "A session outlasts many others.", [](Script &s, Random &random) {
            s.add(s.main, 2);
            for (int i = 0; i < 275; ++i)
                s.add(random.uuid(), 4);
            s.read(s.main, {1, everything});
        }),
        scripted("similar-ids", "Ids that differ at all are different sessions, or are refused.", [](Script &s, Random &random) {
            for (const Strings &ids : confusable_ids(random)) {
                for (const std::string &id : ids)
                    s.read(id).add(id);
                for (const std::string &id : ids)
                    s.read(id);
            }
            s.read("");
        }),
        scripted("reopen", "Steps and their order survive reopening the store.", [](Script &s, Random &random) {
            s.then("reopen").add(s.main, 13, [&](Step &step, int64_t i) {
                step = {step.session, 20 - i, 20 - i, random.pick(types), random_text(random), random_json(random), {3, 2, 1}};
            });
            s.add(s.other).then("reopen").read(s.main).read(s.other).then("reopen").add(s.main, 2).read(s.main);
            s.then("reopen").read(s.main, {everything, 3});
        }),
        scripted("reopen-values", "Content and tool arguments survive reopening the store.", [](Script &s, Random &) {
            s.then("reopen").add(s.main, std::ssize(text_samples()), [](Step &step, int64_t i) { step.content = text_samples()[i]; });
            s.add(s.main, std::ssize(json_samples()), [](Step &step, int64_t i) { step.tool_args = json_samples()[i]; });
            s.then("reopen").read(s.main);
        }),
        scripted("fresh-store", "The factory gives an empty store each time.", [](Script &s, Random &) {
            s.add(s.main).then("reset").read(s.main);
        }),
    };
    // clang-format on
}

// Each sequence has habits of its own, which finds more than drawing every step alike.
Sequence random_sequence(Random &random) {
    const Strings sessions = random_sessions(random);
    const int64_t index_range = random.pick(std::array{0, 3, 200});
    const int64_t time_range = random.pick(std::array{0, 1, 100});
    const int64_t read_odds = random.pick(std::array{2, 4, 15});
    const bool reopens = random.one_in(3);
    Sequence sequence;
    for (int64_t nth = 0, length = random.between(5, 60); nth < length; ++nth) {
        const std::string session = random.pick(sessions);
        if (reopens && random.one_in(15))
            sequence.push_back({"reopen"});
        if (random.one_in(read_odds))
            sequence.push_back(last_n(session, random.pick(std::array{1, 2, 3, 3, 5, 10, 50})));
        else
            sequence.push_back(
                append({session,
                        index_range > 0 ? random.below(index_range) : nth,
                        time_range > 0 ? random.below(time_range) : nth,
                        random.pick(types),
                        random_text(random),
                        random_json(random),
                        {random.below(3) * random.below(50'000), random.below(9000), random.below(3)}}));
    }
    for (const std::string &session : sessions)
        sequence.push_back(last_n(session, everything));
    return sequence;
}

Operation append_value(const std::string &session, int64_t value) {
    Step step = nth_step(session, value);
    step.tool_args = fmt::format(R"({{"value":{}}})", value);
    return append(step);
}

Strings values_in(const Fields &fields, const Options &options) {
    Strings values;
    for (const Row &row : rows_of(fields, options))
        values.push_back(join(Strings(row.begin(), row.end()), " "));
    return values;
}

} // namespace

Contract step_store() {
    std::vector<FieldSpec> fields{{"created_at", FieldKind::time}, {"n", FieldKind::limit}};
    fields.insert(fields.end(), kept_fields.begin(), kept_fields.end());
    return {
        .name = "step-store",
        .operations = {{.name = "append", .group = "step"},
                       {.name = "last_n", .answer = "steps", .lists = true}},
        .fields = fields,
        .write = "append",
        .ensures_session = true,
        .cases = cases(),
        .random_sequence = random_sequence,
        .make_model = [](const Options &options) -> std::unique_ptr<Model> {
            return std::make_unique<StepModel>(options);
        },
        .workload = {TG_HISTORY_LOG, append_value, last_n, values_in},
    };
}

} // namespace tg::contract
