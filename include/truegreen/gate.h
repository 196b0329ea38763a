/* The test gate: runs or judges tests, records the evidence, and says whether the result can be believed.
 * See core.h for the conventions.
 *
 * It is green only when the run is complete, some test ran, nothing failed outside a test, and the
 * quarantine excuses every failed attempt. A journal that cannot be used is a warning in the findings,
 * never an error. A quarantine or settings file that does not parse is TG_ERROR_FORMAT.
 */
#ifndef TRUEGREEN_GATE_H
#define TRUEGREEN_GATE_H

#include <truegreen/findings.h>
#include <truegreen/options.h>
#include <truegreen/report.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Runs the test command given as `count` words, with no shell, then retries and confirms as needed. Its
 * output goes to the option "stream-fd". No process that it starts outlives the call.
 *
 * If it is cancelled while a command runs, or an exit status is lost because the host ignores SIGCHLD, the
 * findings are unjudged; cancelled at any other time, it fails with TG_ERROR_CANCELLED.
 * TG_ERROR_NOT_FOUND: there is no such program. */
TG_API tg_status tg_run(tg_findings **findings, const tg_str *command, size_t count,
                        const tg_options *options, tg_cancel *cancel, tg_error **error);

/* The gate for one run that the caller makes. */
typedef struct tg_gate tg_gate;

/* Loads the quarantine and hashes the work tree. Open it before the tests run where you can: then a run
 * during which the code changed is known, and is not recorded. The token must outlive the gate.
 * TG_ERROR_IO, TG_ERROR_LIMIT or TG_ERROR_CANCELLED: the work tree could not be hashed. */
TG_API tg_status tg_gate_open(tg_gate **gate, const tg_options *options, tg_cancel *cancel, tg_error **error);

/* Whether the quarantine excuses a failure of this test, or subtest, under this run's variant. */
TG_API tg_status tg_gate_excuses(const tg_gate *gate, tg_str package, tg_str test, bool *excused,
                                 tg_error **error);

/* Records and judges the run. `exit_code` is the runner's, or minus the signal that killed it. No confirming
 * run can be made, so a non-zero code is red without the option "allow-unconfirmed". The same report is
 * recorded only once. A gate judges one run: a second call is TG_ERROR_ARGUMENT. */
TG_API tg_status tg_gate_judge(tg_gate *gate, const tg_report *report, int exit_code, tg_findings **findings,
                               tg_error **error);

TG_API void tg_gate_free(tg_gate *gate);

#ifdef __cplusplus
}
#endif

#endif
