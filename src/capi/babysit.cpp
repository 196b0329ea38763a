#include <truegreen/babysit.h>

#include "babysit/babysitter.h"
#include "babysit/workflow.h"
#include "capi/facade.h"
#include "forge/open.h"

struct tg_forge {
    std::unique_ptr<tg::forge::Forge> value;
};
struct tg_babysitter {
    tg::babysit::Babysitter value;
};

using namespace tg::capi;
using namespace tg::babysit;

namespace {

Forge &watching(tg_forge *forge, tg_cancel *cancel) {
    Forge &opened = *required(forge, "forge").value;
    opened.watch(cancel_of(cancel));
    return opened;
}

} // namespace

tg_status tg_forge_open(tg_forge **forge, const tg_options *options, tg_error **error) {
    return create(forge, error, [&] { return tg::forge::open_forge(options_of(options)); });
}

void tg_forge_free(tg_forge *forge) {
    delete forge;
}

tg_status tg_forge_ci(tg_forge *forge, tg_str commit, tg_str branch, tg_cancel *cancel, tg_ci_state *state,
                      tg_findings **findings, tg_error **error) {
    return guard(error, [&] {
        if (findings != nullptr)
            *findings = nullptr;
        required(state, "state") = TG_CI_NONE;
        const Ci ci = tg::forge::commit_ci(watching(forge, cancel), system_text(commit), system_text(branch));
        if (findings != nullptr)
            *findings = new tg_findings{ci_findings(ci, view(commit))};
        *state = ci.state;
    });
}

tg_status tg_babysitter_open(tg_babysitter **babysitter, const tg_options *options, tg_str saved,
                             tg_error **error) {
    return create(babysitter, error,
                  [&] { return open_babysitter(options_of(options), view(saved), "the saved text"); });
}

void tg_babysitter_free(tg_babysitter *babysitter) {
    delete babysitter;
}

tg_status tg_babysitter_step(tg_babysitter *babysitter, tg_forge *forge, tg_cancel *cancel,
                             tg_babysitter_status *status, size_t size, tg_error **error) {
    return guard(error, [&] {
        std::memset(&required(status, "status"), 0, size);
        Babysitter &sitter = required(babysitter, "babysitter").value;
        const Progress progress = step(sitter, watching(forge, cancel), current_moment());
        const Task &task = sitter.task;
        fill(1, 0, status, 1, size, [&](size_t) {
            return tg_babysitter_status{borrow(task.reason),       borrow(task.detail), borrow(sitter.prompt),
                                        borrow(task.branch),       borrow(task.base),   borrow(task.head),
                                        borrow(task.merge_commit), task.pull,           task.iterations,
                                        progress.wait.count(),     task.phase,          progress.needs_fixer,
                                        task.is_finished()};
        });
    });
}

tg_status tg_babysitter_save(const tg_babysitter *babysitter, tg_text **text, tg_error **error) {
    return create(text, error, [&] { return encode_task(required(babysitter, "babysitter").value.task); });
}

tg_status tg_babysitter_fixed(tg_babysitter *babysitter, tg_str failure, tg_error **error) {
    return guard(error, [&] {
        Babysitter &sitter = required(babysitter, "babysitter").value;
        const std::string said = failure.size == 0 ? "" : "failed: " + std::string(view(failure));
        sitter.task = record_fixer(sitter.task, said, sitter.policy, current_moment());
    });
}

tg_status tg_babysitter_approve(tg_babysitter *babysitter, tg_str head, tg_error **error) {
    return guard(error, [&] { required(babysitter, "babysitter").value.task.approved_head = view(head); });
}

tg_status tg_babysitter_resume(tg_babysitter *babysitter, tg_error **error) {
    return guard(error, [&] {
        Babysitter &sitter = required(babysitter, "babysitter").value;
        sitter.task = resume(sitter.task, sitter.policy, current_moment());
    });
}

tg_status tg_babysitter_findings(const tg_babysitter *babysitter, tg_findings **findings, tg_error **error) {
    return create(findings, error, [&] { return findings_of(required(babysitter, "babysitter").value); });
}

size_t tg_babysitter_counters(const tg_babysitter *babysitter, size_t first, tg_counter *out, size_t count,
                              size_t stride) {
    if (babysitter == nullptr)
        return 0;
    const auto &counters = babysitter->value.task.counters;
    return fill(counters.size(), first, out, count, stride, [&](size_t index) {
        const auto &[name, value] = *std::next(counters.begin(), static_cast<ptrdiff_t>(index));
        return tg_counter{borrow(name), value};
    });
}

tg_status tg_babysitter_metrics(const tg_counter *counters, size_t count, size_t stride, tg_text **text,
                                tg_error **error) {
    return create(text, error, [&] {
        std::map<std::string, int64_t> sums;
        for (size_t i = 0; i < count; ++i) {
            const tg_counter counter = record_at(counters, i, stride);
            sums[tg::printable(view(counter.name))] += counter.value;
        }
        return prometheus_text(sums);
    });
}

tg_status tg_babysit(tg_findings **findings, const tg_options *options, tg_cancel *cancel, tg_error **error) {
    return create(findings, error, [&] { return run_workflow(options_of(options), cancel_of(cancel)); });
}
