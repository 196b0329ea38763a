#include "contract/concurrent.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "contract/history.h"

namespace tg::contract {
namespace {

// Many short races rather than one long one, because a session's first write is a race of its own.
constexpr std::array calls_per_caller{3, 3, 3, 3, 3, 3, 40, 40, 40, 40};
constexpr int64_t unknown_value = -1;

struct Call {
    enum class Role { write, read, bystander };
    Role role;
    Operation operation;
    int64_t number = 0; // the value written, or the limit of a read
    size_t caller = 0;
    int64_t started = 0;
    int64_t ended = 0;
    Reply reply{};
};
using Calls = std::vector<Call>;

// The times bracket the real call, so they can only make a history look more concurrent than it was.
Task<> make_calls(std::span<Call> calls, std::atomic<int64_t> &clock) {
    for (Call &each : calls) {
        each.started = ++clock;
        each.reply = co_await perform(each.operation);
        each.ended = ++clock;
    }
}

Calls plan(const Workload &workload, const Strings &sessions, size_t callers, int length, Random &random) {
    Calls calls;
    for (size_t caller = 1; caller <= callers; ++caller) {
        for (int i = 0; i < length; ++i) {
            const int64_t value = std::ssize(calls);
            const int64_t limit = random.between(1, 6);
            const std::string session = i == 0 ? sessions[0] : random.pick(sessions);
            if (i == 0 || random.one_in(2))
                calls.push_back({Call::Role::write, workload.write(session, value), value, caller});
            else if (workload.bystander != nullptr && session == sessions[0] && random.one_in(2))
                calls.push_back({Call::Role::bystander, workload.bystander(session), 0, caller});
            else
                calls.push_back({Call::Role::read, workload.read(session, limit), limit, caller});
        }
    }
    const int64_t everything = std::ssize(calls) * 2;
    for (const std::string &session : sessions)
        calls.push_back({Call::Role::read, workload.read(session, everything), everything});
    return calls;
}

std::optional<Finding> judge(const Subject &subject, const Calls &calls, const std::string &session) {
    const Workload &workload = subject.contract.workload;
    std::vector<const Call *> relevant;
    std::map<std::string, int64_t> written;
    for (const Call &call : calls) {
        const bool writes = call.role == Call::Role::write;
        if (call.operation.session() != session || call.role == Call::Role::bystander ||
            (!writes && !call.reply.ok()))
            continue;
        relevant.push_back(&call);
        if (writes)
            written[workload.values(call.operation.fields, subject.options).at(0)] = call.number;
    }

    std::vector<std::vector<int64_t>> read(relevant.size());
    std::vector<tg_history_call> history;
    for (const Call *call : relevant) {
        std::vector<int64_t> &values = read[history.size()];
        const bool writes = call->role == Call::Role::write;
        for (const std::string &value :
             writes ? Strings() : workload.values(call->reply.fields, subject.options))
            values.push_back(written.contains(value) ? written[value] : unknown_value);
        history.push_back({call->started, call->reply.ok() ? call->ended : TG_NEVER_ENDED, call->number,
                           values.data(), values.size(),
                           writes || call->caller == 0 ? 0 : static_cast<size_t>(call->number), writes});
    }
    const std::optional<Anomaly> anomaly = find_anomaly(workload.kind, history);
    if (!anomaly)
        return std::nullopt;
    Finding finding = finding_of(*anomaly, history, [&](size_t place) {
        const Call &call = *relevant[place];
        return call.caller == 0 ? "the final " + call.operation.name
                                : fmt::format("caller {}'s {}", call.caller, call.operation.name);
    });
    if (anomaly->kind == late_append && !subject.options.flag("strict-visibility"))
        finding.severity = TG_SEVERITY_WARNING;
    return finding;
}

Task<Calls> race(Subject &subject, Strings sessions, int length, Random &random) {
    co_await reset_store();
    for (const std::string &session : sessions)
        if (subject.contract.ensures_session)
            co_await ensure_session(session);
    const auto callers = static_cast<size_t>(subject.options.integer("callers"));
    Calls calls = plan(subject.contract.workload, sessions, callers, length, random);
    std::atomic<int64_t> clock = 0;
    std::vector<Task<>> lanes;
    for (size_t caller = 0; caller < callers; ++caller)
        lanes.push_back(make_calls(std::span(calls).subspan(caller * length, length), clock));
    co_await in_parallel(std::move(lanes));
    co_await make_calls(std::span(calls).last(sessions.size()), clock);
    subject.operations += std::ssize(calls);
    co_return calls;
}

// A store may turn a caller away while it is busy. It is only what it acknowledges that it must keep.
struct Errors {
    size_t count = 0;
    size_t writes_done = 0;
    std::string first{};

    void add(const Call &call) {
        if (call.reply.ok())
            writes_done += call.role == Call::Role::write ? 1 : 0;
        else if (count++ == 0)
            first = fmt::format("{}: {}", call.operation.name, call.reply.message.substr(0, 200));
    }
};

} // namespace

Task<std::vector<Finding>> race_callers(Subject &subject, Random &random) {
    std::vector<Finding> findings;
    Errors errors;
    for (const int length : calls_per_caller) {
        Strings sessions(length > 10 ? 2 : 1);
        std::ranges::generate(sessions, [&] { return random.uuid(); });
        const Calls calls = co_await race(subject, sessions, length, random);
        for (const Call &call : calls) {
            errors.add(call);
            if (call.caller == 0 && !call.reply.ok()) {
                findings.push_back({"unexpected-error", TG_SEVERITY_ERROR, "",
                                    fmt::format("{} failed once the callers had ended: {}",
                                                call.operation.name, call.reply.message.substr(0, 500))});
                co_return findings;
            }
        }
        for (const std::string &session : sessions) {
            const std::optional<Finding> finding = judge(subject, calls, session);
            if (finding && (findings.empty() || finding->severity == TG_SEVERITY_ERROR))
                findings.assign(1, *finding);
        }
        if (!findings.empty() && findings[0].severity == TG_SEVERITY_ERROR)
            co_return findings;
    }
    if (errors.writes_done == 0)
        fail(TG_ERROR_IO,
             "no concurrent write succeeded ({}); if the store serves one thread only, set the option "
             "callers to 1",
             errors.first);
    if (errors.count > 0)
        findings.push_back({"concurrent-errors", TG_SEVERITY_WARNING, "",
                            fmt::format("{} failed; the first was {}",
                                        count_of(errors.count, "concurrent call"), errors.first)});
    co_return findings;
}

} // namespace tg::contract
