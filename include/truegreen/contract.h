/* Store contracts: hold a step store or a session store to its promises. docs/contracts.md lists them.
 * See core.h for the conventions, and checker.h for how a checker is driven.
 *
 * Call            Fields                                               Reply
 * reset           (change to a fresh, empty store)
 * reopen          (optional: close the store and open it again)
 *   "step-store"
 * ensure_session  session (optional: before a session's first append)
 * append          session, index, type, content, tool_args,
 *                 duration_ms, prompt_tokens, completion_tokens, created_at
 * last_n          session, n                                           a row of append's fields per step
 *   "session-store"
 * get             session                                              data
 * exists          session                                              exists, 0 or 1
 * update_data     session, data
 * finalize        session, status, prompt_tokens, completion_tokens,
 *                 step_count, duration_ms, bytes_carried
 *
 * tool_args and data are JSON text, or null. created_at is RFC 3339 text. A field that a reply leaves out
 * counts as empty or zero. The case "concurrent-callers" has lanes, unless the option "callers" is 1.
 */
#ifndef TRUEGREEN_CONTRACT_H
#define TRUEGREEN_CONTRACT_H

#include <truegreen/checker.h>
#include <truegreen/options.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tg_contract_case {
    tg_str name;
    tg_str promise;
} tg_contract_case;

/* A contract's cases, for a harness that makes a test of each. An unknown contract has none. The text is
 * static. Any thread. */
TG_API size_t tg_contract_case_count(tg_str contract);
TG_API size_t tg_contract_cases(tg_str contract, size_t first, tg_contract_case *out, size_t count,
                                size_t stride);

/* Makes a checker for every case, or for those in the option "case". Its findings count the cases as
 * "passed", "failed" and "skipped". TG_ERROR_ARGUMENT for an unknown contract or case, and TG_ERROR_FORMAT
 * or TG_ERROR_IO if the settings cannot be read. */
TG_API tg_status tg_contract_checker(tg_checker **checker, tg_str contract, const tg_options *options,
                                     tg_error **error);

/* Checks the store behind an adapter process, whose standard error goes to the option "stream-fd". An
 * adapter that ends early, hangs or breaks the protocol is a finding, and never green. It fails as
 * tg_contract_checker does, and with TG_ERROR_IO or TG_ERROR_CANCELLED. */
TG_API tg_status tg_contract_check_adapter(tg_findings **findings, tg_str contract, const tg_str *command,
                                           size_t count, const tg_options *options, tg_cancel *cancel,
                                           tg_error **error);

typedef enum tg_history_kind {
    TG_HISTORY_LOG = 1,     /* a write appends; a read gives the newest values, oldest first */
    TG_HISTORY_REGISTER = 2 /* a write replaces; a read gives one value, or none before the first write */
} tg_history_kind;

/* The end of a write that failed or timed out, and so may or may not have taken effect. */
#define TG_NEVER_ENDED INT64_MAX

/* One call in a history. Times are on any one clock, and calls whose times touch count as overlapping. */
typedef struct tg_history_call {
    int64_t started;
    int64_t ended;
    int64_t written; /* a write's value, which no other write may have */
    const int64_t *read;
    size_t read_count;
    size_t limit; /* how many values a read of a log asked for; 0 for all */
    bool is_write;
} tg_history_call;

/* Checks that a history of one object, in any order, is linearizable, in O(n log n) time. A log's history
 * needs a read of the whole log that starts after every other call has ended. Without it, or with a value
 * written twice, the status is TG_ERROR_ARGUMENT. Any thread. */
TG_API tg_status tg_history_check(tg_findings **findings, tg_history_kind kind, const tg_history_call *calls,
                                  size_t count, size_t stride, tg_error **error);

#ifdef __cplusplus
}
#endif

#endif
