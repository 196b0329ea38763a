#include <truegreen/snapshot.h>

#include "capi/facade.h"
#include "snapshot/guard.h"
#include "snapshot/run_guard.h"
#include "snapshot/store.h"
#include "snapshot/take.h"

using namespace tg::capi;
namespace core = tg::snapshot;

struct tg_snapshot {
    core::Snapshot value;
};
struct tg_guard {
    core::Guard value;
};

namespace {

core::Domain domain_of(const tg_state_item *items, size_t count, size_t stride, tg_str failure) {
    if (!view(failure).empty())
        return core::failed(std::string(view(failure)));
    core::Items copies;
    for (size_t i = 0; i < count; ++i) {
        const tg_state_item item = record_at(items, i, stride);
        copies.push_back({std::string(view(item.name)), std::string(view(item.value))});
    }
    return core::present(std::move(copies));
}

} // namespace

tg_status tg_snapshot_take(tg_snapshot **snapshot, const tg_snapshot *earlier, const tg_options *options,
                           tg_cancel *cancel, tg_error **error) {
    return create(snapshot, error, [&] {
        return earlier != nullptr ? core::retake(earlier->value, options_of(options), cancel_of(cancel))
                                  : core::take(options_of(options), cancel_of(cancel));
    });
}

tg_status tg_snapshot_supply(tg_snapshot *snapshot, tg_str domain, const tg_state_item *items, size_t count,
                             size_t stride, tg_str failure, tg_error **error) {
    return guard(error, [&] {
        core::supply(required(snapshot, "snapshot").value, system_text(domain),
                     domain_of(items, count, stride, failure));
    });
}

tg_status tg_snapshot_save(tg_findings **findings, const tg_snapshot *snapshot, tg_str name,
                           const tg_options *options, tg_error **error) {
    return create(findings, error, [&] {
        return core::save(required(snapshot, "snapshot").value, system_text(name), options_of(options));
    });
}

tg_status tg_snapshot_load(tg_snapshot **snapshot, tg_str name_or_file, const tg_options *options,
                           tg_error **error) {
    return create(snapshot, error,
                  [&] { return core::load(system_text(name_or_file), options_of(options)); });
}

tg_status tg_snapshot_diff(tg_findings **findings, const tg_snapshot *before, const tg_snapshot *after,
                           const tg_options *options, tg_error **error) {
    return create(findings, error, [&] {
        return core::diff(required(before, "before").value, required(after, "after").value,
                          tg::open_workspace(options_of(options)));
    });
}

tg_status tg_snapshot_list(tg_findings **findings, const tg_options *options, tg_error **error) {
    return create(findings, error, [&] { return core::list(options_of(options)); });
}

tg_status tg_snapshot_delete(tg_str name, const tg_options *options, tg_error **error) {
    return guard(error, [&] { core::remove(system_text(name), options_of(options)); });
}

void tg_snapshot_free(tg_snapshot *snapshot) {
    delete snapshot;
}

tg_status tg_guard_run(tg_findings **findings, const tg_str *command, size_t count, const tg_options *options,
                       tg_cancel *cancel, tg_error **error) {
    return create(findings, error, [&] {
        return core::run_guarded(system_texts(command, count), options_of(options), cancel_of(cancel));
    });
}

tg_status tg_guard_open(tg_guard **guard, const tg_options *options, tg_cancel *cancel, tg_error **error) {
    return create(guard, error, [&] { return core::Guard(options_of(options), cancel_of(cancel)); });
}

tg_str tg_guard_marker(const tg_guard *guard) {
    return guard != nullptr ? borrow(guard->value.marker()) : borrow("");
}

tg_status tg_guard_supply(tg_guard *guard, tg_str domain, const tg_state_item *items, size_t count,
                          size_t stride, tg_str failure, tg_error **error) {
    return tg::capi::guard(error, [&] {
        required(guard, "guard").value.supply(system_text(domain), domain_of(items, count, stride, failure));
    });
}

tg_status tg_guard_begin(tg_guard *guard, tg_span_kind kind, tg_str name, uint64_t parent,
                         const tg_str *modifies, size_t count, tg_str reason, uint64_t *span,
                         tg_error **error) {
    return tg::capi::guard(error, [&] {
        required(span, "span") = 0;
        *span = required(guard, "guard")
                    .value.begin({.title = (kind == TG_SPAN_FIXTURE ? "fixture " : "test ") +
                                           tg::printable(view(name)),
                                  .parent = parent,
                                  .modifies = system_texts(modifies, count),
                                  .reason = std::string(view(reason))});
    });
}

tg_status tg_guard_hold(tg_guard *guard, uint64_t span, tg_error **error) {
    return tg::capi::guard(error, [&] { required(guard, "guard").value.hold(span); });
}

tg_status tg_guard_resume(tg_guard *guard, uint64_t span, uint64_t parent, tg_error **error) {
    return tg::capi::guard(error, [&] { required(guard, "guard").value.resume(span, parent); });
}

tg_status tg_guard_end(tg_guard *guard, uint64_t span, tg_findings **findings, tg_error **error) {
    return create(findings, error, [&] { return required(guard, "guard").value.end(span); });
}

tg_status tg_guard_finish(tg_guard *guard, tg_cancel *cancel, tg_findings **findings, tg_error **error) {
    return create(findings, error, [&] { return required(guard, "guard").value.finish(cancel_of(cancel)); });
}

void tg_guard_free(tg_guard *guard) {
    delete guard;
}
