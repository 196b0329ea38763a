#include "contract/replay.h"

#include <set>

#include "base/error.h"
#include "contract/values.h"

namespace tg::contract {
namespace {

using Ids = std::set<std::string>;

// An id that the store has taken in a write is extreme no more: what it stored, it must give back.
std::string_view extremity_of(const Contract &contract, const Operation &operation, const Ids &written) {
    for (const Field &field : operation.fields.all()) {
        const FieldKind kind = contract.kind_of(field.name);
        if (kind == FieldKind::id && written.contains(operation.session()))
            continue;
        if (const std::string_view extreme = extremity(kind, field.value); !extreme.empty())
            return extreme;
    }
    return "";
}

Mismatch unexpected_error(const Operation &operation, const Reply &reply) {
    return {{"unexpected-error", fmt::format("{} failed on input that a store must take: {}", operation.name,
                                             reply.message.substr(0, 500))},
            "no error",
            "an error"};
}

// One store's life, from a reset.
struct Life {
    std::unique_ptr<Model> model;
    Ids ensured{};
    Ids written{};
};

Task<std::optional<Mismatch>> play(Subject &subject, Life &life, const Operation &operation) {
    const std::string session = operation.session();
    const bool writes = operation.name == subject.contract.write;
    Reply reply;
    if (writes && subject.contract.ensures_session && !life.ensured.contains(session)) {
        reply = co_await ensure_session(session);
        if (reply.ok())
            life.ensured.insert(session);
    }
    if (reply.ok())
        reply = co_await perform(operation);
    ++subject.operations;

    if (reply.status == TG_REPLY_UNSUPPORTED) {
        subject.lacks_reopen = true;
        co_return std::nullopt;
    }
    if (reply.ok()) {
        if (writes)
            life.written.insert(session);
        co_return life.model->observe(operation, reply.fields);
    }
    if (operation.name == "reopen" && life.written.empty())
        fail(TG_ERROR_IO, "reopen failed on an empty store: {}", reply.message);
    const std::string_view by_state = life.model->refused(operation);
    const std::string_view by_input = extremity_of(subject.contract, operation, life.written);
    if (by_input.empty() && by_state.empty())
        co_return unexpected_error(operation, reply);
    subject.refusals.try_emplace(std::string(by_input.empty() ? by_state : by_input),
                                 reply.message.substr(0, 200));
    co_return std::nullopt;
}

} // namespace

Task<Reply> perform(const Operation &operation) {
    Reply reply = co_await call(operation.name, operation.fields);
    if (reply.status == TG_REPLY_UNSUPPORTED && operation.name != "reopen")
        fail(TG_ERROR_IO, "{}",
             reply.message.empty() ? operation.name + " is not optional, but is unsupported" : reply.message);
    co_return reply;
}

Task<> reset_store() {
    const Operation reset{"reset"};
    const Reply reply = co_await perform(reset);
    if (!reply.ok())
        fail(TG_ERROR_IO, "no fresh store could be made: {}", reply.message);
}

Task<Reply> ensure_session(std::string session) {
    Reply reply = co_await call("ensure_session", Fields().add("session", session));
    if (reply.status == TG_REPLY_UNSUPPORTED)
        reply.status = TG_REPLY_OK;
    if (!reply.ok() && is_uuid(session))
        fail(TG_ERROR_IO, "ensure_session failed for {}: {}", session, reply.message);
    co_return reply;
}

Task<std::optional<Failure>> replay(Subject &subject, const Sequence &sequence) {
    Life life;
    for (auto operation = sequence.begin(); operation != sequence.end(); ++operation) {
        if (operation == sequence.begin() || operation->name == "reset") {
            co_await reset_store();
            life = Life{subject.contract.make_model(subject.options)};
        }
        if (operation->name == "reset")
            continue;
        std::optional<Mismatch> mismatch = co_await play(subject, life, *operation);
        if (mismatch) {
            Failure failure{Sequence(sequence.begin(), operation + 1), std::move(*mismatch)};
            co_return failure;
        }
    }
    co_return std::nullopt;
}

} // namespace tg::contract
