#include <truegreen/gate.h>

#include "capi/facade.h"
#include "capi/report.h"
#include "gate/gate.h"
#include "runner/run.h"

using namespace tg::capi;

struct tg_gate {
    tg::Gate value;
};

tg_status tg_run(tg_findings **findings, const tg_str *command, size_t count, const tg_options *options,
                 tg_cancel *cancel, tg_error **error) {
    return create(findings, error, [&] {
        return tg::run_gated(system_texts(command, count), options_of(options), cancel_of(cancel));
    });
}

tg_status tg_gate_open(tg_gate **gate, const tg_options *options, tg_cancel *cancel, tg_error **error) {
    return create(gate, error,
                  [&] { return tg::Gate(tg::open_workspace(options_of(options)), {}, cancel_of(cancel)); });
}

tg_status tg_gate_excuses(const tg_gate *gate, tg_str package, tg_str test, bool *excused, tg_error **error) {
    return guard(error, [&] {
        required(excused, "excused") = false;
        *excused = required(gate, "gate").value.excuses(view(package), view(test));
    });
}

tg_status tg_gate_judge(tg_gate *gate, const tg_report *report, int exit_code, tg_findings **findings,
                        tg_error **error) {
    return create(findings, error, [&] {
        return required(gate, "gate").value.judge_report(required(report, "report").value, exit_code);
    });
}

void tg_gate_free(tg_gate *gate) {
    delete gate;
}
