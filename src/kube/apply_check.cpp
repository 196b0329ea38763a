#include <algorithm>
#include <span>

#include "base/error.h"
#include "kube/apply_record.h"
#include "kube/calls.h"
#include "kube/checks.h"

namespace tg::kube {
namespace {

constexpr int fewest_applies = 3;
// For objects that the usual applies leave undecided.
constexpr int extra_applies = 4;
// Small enough that the first batch's second passes while the later ones are applied.
constexpr size_t batch_size = 50;

struct Payload {
    ObjectName name;
    Value value;
};

// By identity.
using Render = std::map<std::string, Payload>;

struct Pending {
    ApplyRecord *record;
    Value payload;
    Value before{}; // read just before the apply
    Value after{};
};

using Batch = std::span<Pending>;

std::vector<Batch> batches_of(std::vector<Pending> &pending) {
    const auto wave = [](const Pending &item) { return wave_of(item.record->name); };
    std::ranges::stable_sort(pending, std::less(), wave);
    std::vector<Batch> batches;
    for (size_t first = 0, last = 0; first < pending.size(); first = last) {
        while (last < pending.size() && last - first < batch_size &&
               wave(pending[last]) == wave(pending[first]))
            ++last;
        batches.push_back(Batch(pending).subspan(first, last - first));
    }
    return batches;
}

class ApplyCheck {
public:
    explicit ApplyCheck(Options options)
        : options_(std::move(options)), manager_(options_.text("field-manager")) {}

    Task<Findings> run() {
        co_await apply_first();
        for (round_ = 2; round_ <= usual_applies() + extra_applies; ++round_) {
            const std::optional<Instant> ready = earliest_ready();
            if (!ready)
                break;
            if (round_ >= fewest_applies)
                co_await wait_until(*ready);
            co_await apply_again();
        }
        co_return conclusion();
    }

private:
    int64_t usual_applies() const { return options_.integer("applies"); }
    ApplyRound round() const { return {round_, manager_, secrets_}; }

    bool takes_part(const ApplyRecord &record) const {
        return !record.is_decided() &&
               (round_ <= usual_applies() || record.state == ApplyRecord::State::open);
    }

    std::optional<Instant> earliest_ready() const {
        std::optional<Instant> ready;
        for (const auto &[identity, record] : records_)
            if (takes_part(record))
                ready = std::min(ready.value_or(Instant::max()), record.ready);
        return ready;
    }

    Task<Render> render() {
        const Reply reply = co_await call("render", Fields().add("apply", int64_t{round_}));
        require_ok(reply, "render");
        Render payloads;
        for (const Fields &row : reply.fields.rows()) {
            const std::string_view source = row.text("source").value_or("the payload");
            for (Value &object : read_manifest(row.text("text").value_or(""), source)) {
                secrets_.learn(object);
                ObjectName name = name_of(object);
                if (name.namespace_name.empty())
                    name.namespace_name = options_.text("namespace");
                if (!payloads.emplace(name.identity(), Payload{name, std::move(object)}).second)
                    fail(TG_ERROR_FORMAT, "{}: {} is defined a second time", source, name.subject());
            }
        }
        co_return payloads;
    }

    Task<> read_before(std::vector<Pending *> items) {
        std::vector<ObjectName> names;
        for (const Pending *item : items)
            names.push_back(item->record->name);
        std::vector<Value> objects = co_await get_objects(std::move(names));
        for (size_t i = 0; i < items.size(); ++i) {
            secrets_.learn(objects[i]);
            items[i]->before = std::move(objects[i]);
        }
    }

    // Leaves `after` absent where the server refused.
    Task<> apply(Batch batch) {
        Fields fields;
        for (size_t i = 0; i < batch.size(); ++i) {
            add_name(fields, batch[i].record->name, i);
            fields.add("manager", manager_, i).add("body", dump(batch[i].payload), i);
        }
        const Reply reply = co_await call("apply", std::move(fields));
        const std::vector<Fields> rows = reply_rows(reply, "apply", batch.size());
        for (size_t i = 0; i < batch.size(); ++i) {
            if (const auto json = rows[i].text("object"))
                batch[i].after = parse_stored(*json, batch[i].record->name);
            else
                record_refusal(*batch[i].record, round(), batch[i].payload, rows[i]);
        }
    }

    bool refuses_existing(const std::vector<Pending> &pending) {
        if (options_.flag("allow-existing"))
            return false;
        for (const Pending &item : pending) {
            if (!item.before.is_set())
                continue;
            const bool is_leaving = item.before["metadata"]["deletionTimestamp"].is_set();
            findings_.add({.kind = "already-exists",
                           .subject = name_of(item.before).subject(),
                           .message = fmt::format("It {}, so nothing was applied.",
                                                  is_leaving ? "is still being deleted" : "already exists"),
                           .advice = "Use an empty namespace, or pass --allow-existing to overwrite it."});
            judged_ = false;
        }
        return !judged_;
    }

    Task<> apply_first() {
        Render payloads = co_await render();
        if (payloads.empty())
            fail(TG_ERROR_FORMAT, "the payload holds no objects, so there is nothing to check");
        std::vector<Pending> pending;
        for (auto &[identity, payload] : payloads)
            pending.push_back({&(records_[identity] = {payload.name, {}}), std::move(payload.value)});
        std::vector<Pending *> all;
        for (Pending &item : pending)
            all.push_back(&item);
        co_await read_before(std::move(all));
        if (refuses_existing(pending)) {
            records_.clear();
            co_return;
        }
        for (const Batch batch : batches_of(pending)) {
            co_await apply(batch);
            for (Pending &item : batch) {
                item.record->payload = std::move(item.payload);
                item.record->stored = std::move(item.after);
                item.record->ready = now() + second_gap;
                record_first(*item.record, round(), item.before);
            }
        }
    }

    Finding unstable_object(const std::string &subject, std::string_view verb) const {
        return {.kind = "unstable-object",
                .subject = subject,
                .message = fmt::format("It {} in render {}.", verb, round_),
                .advice = "Look for a random or dated name, or a condition that depends on one."};
    }

    // An object that appears is reported but never applied: nothing has checked that it is safe to.
    std::vector<Pending> match(Render payloads) {
        std::vector<Pending> pending;
        for (auto &[identity, record] : records_) {
            auto node = payloads.extract(identity);
            if (!node && !record.is_decided()) {
                record.state = ApplyRecord::State::violated;
                record.findings.push_back(unstable_object(record.subject(), "vanished"));
            }
            if (node && takes_part(record))
                pending.push_back({&record, std::move(node.mapped().value)});
        }
        for (const auto &[identity, payload] : payloads) {
            ApplyRecord &record = records_[identity] = {payload.name, {}};
            record.state = ApplyRecord::State::violated;
            record.findings.push_back(unstable_object(record.subject(), "appeared"));
        }
        return pending;
    }

    Task<> apply_again() {
        Render payloads = co_await render();
        std::vector<Pending> pending = match(std::move(payloads));
        for (const Batch batch : batches_of(pending)) {
            Instant ready;
            std::vector<Pending *> suspects;
            for (Pending &item : batch) {
                ready = std::max(ready, item.record->ready);
                if (item.record->has_moved)
                    suspects.push_back(&item);
            }
            if (round_ >= fewest_applies)
                co_await wait_until(ready);
            co_await read_before(std::move(suspects));
            co_await apply(batch);
            co_await judge(batch);
        }
    }

    Task<> judge(Batch batch) {
        std::vector<Pending *> moved;
        std::vector<Interval> intervals;
        for (Pending &item : batch) {
            if (!item.after.is_set())
                continue;
            if (version_of(item.after) == version_of(item.record->stored)) {
                item.record->state = ApplyRecord::State::settled;
                continue;
            }
            moved.push_back(&item);
            intervals.push_back({&item.record->stored, &item.after});
        }
        const std::vector<std::vector<Value>> histories = co_await get_histories(std::move(intervals));
        for (size_t i = 0; i < moved.size(); ++i)
            judge_movement(*moved[i], histories[i]);
    }

    void judge_movement(Pending &item, const std::vector<Value> &history) {
        ApplyRecord &record = *item.record;
        const bool was_read = item.before.is_set();
        const Value *before = was_read ? &item.before : &record.stored;
        if (history.size() > 1 && version_of(*before) != version_of(item.after))
            before = &history[history.size() - 2];
        const Effect effect = effect_of(
            {manager_, record.payload, item.payload, record.stored, *before, item.after, !history.empty()});
        record.payload = std::move(item.payload);
        record.stored = std::move(item.after);
        record.has_moved = true;
        if (effect.kind != Effect::Kind::none)
            record.ready = now() + second_gap;
        record_effect(record, round(), effect, was_read || !history.empty());
    }

    Findings conclusion() {
        int64_t idempotent = 0;
        for (auto &[identity, record] : records_) {
            close_record(record, round_ - 1);
            judged_ = judged_ && record.state != ApplyRecord::State::unjudged;
            idempotent += record.state == ApplyRecord::State::settled ? 1 : 0;
            std::ranges::move(record.findings, std::back_inserter(findings_.items));
        }
        findings_.counters = {{"objects", std::ssize(records_)}, {"idempotent", idempotent}};
        conclude(findings_, options_, judged_);
        return std::move(findings_);
    }

    Options options_;
    std::string manager_;
    int round_ = 1;
    bool judged_ = true;
    std::map<std::string, ApplyRecord> records_;
    Secrets secrets_;
    Findings findings_;
};

Task<Findings> run(Options options) {
    ApplyCheck check(std::move(options));
    co_return co_await check.run();
}

} // namespace

Task<Findings> check_apply(const Options &options) {
    if (options.integer("applies") < fewest_applies || options.integer("applies") > 1000)
        fail(TG_ERROR_ARGUMENT, "'applies' must be from {} to 1000", fewest_applies);
    if (options.text("field-manager").empty())
        fail(TG_ERROR_ARGUMENT, "'field-manager' cannot be empty");
    return run(options);
}

} // namespace tg::kube
