/* System snapshots, and the guard that blames each change on the test that made it. See core.h for the
 * conventions.
 *
 * The options "domain", "path", "ignore", "watch", "content", "sha256" and "domain-command" set the scope,
 * and "dir" says where snapshots are kept. An unknown domain is TG_ERROR_ARGUMENT, and a settings file that
 * does not parse is TG_ERROR_FORMAT. A domain that fails, or is absent though it was asked for by name, is
 * no error: it makes the findings unjudged.
 *
 * Each changed item is one finding, whose kind is "state-" and the domain, and whose subject is its path or
 * name. The findings' field "report" holds the text for people, with one unified diff per domain.
 *
 * The domain "environment" reads `environ`, so no other thread may call setenv during a call that collects
 * it.
 */
#ifndef TRUEGREEN_SNAPSHOT_H
#define TRUEGREEN_SNAPSHOT_H

#include <truegreen/findings.h>
#include <truegreen/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One item of a domain that the caller collects. The value is stored and shown as it is. */
typedef struct tg_state_item {
    tg_str name;
    tg_str value;
} tg_state_item;

typedef struct tg_snapshot tg_snapshot;

/* Looks at the machine. If `earlier` is not NULL, its scope is used in place of the options', and the option
 * "quick" trusts its stat data. TG_ERROR_CANCELLED. */
TG_API tg_status tg_snapshot_take(tg_snapshot **snapshot, const tg_snapshot *earlier,
                                  const tg_options *options, tg_cancel *cancel, tg_error **error);

/* Adds or replaces a domain of the caller's. A `failure` that is not empty says why it could not be
 * collected. TG_ERROR_ARGUMENT: the name is built in, or holds more than lower-case letters, digits, '-' and
 * '_'. */
TG_API tg_status tg_snapshot_supply(tg_snapshot *snapshot, tg_str domain, const tg_state_item *items,
                                    size_t count, size_t stride, tg_str failure, tg_error **error);

/* Stores it under `name`. The findings' field "file" says where, and they are unjudged if a domain is
 * missing. TG_ERROR_IO: it cannot be written, or another user owns the directory. TG_ERROR_LIMIT: it is too
 * large. */
TG_API tg_status tg_snapshot_save(tg_findings **findings, const tg_snapshot *snapshot, tg_str name,
                                  const tg_options *options, tg_error **error);

/* Reads the newest snapshot of this name, or this file. TG_ERROR_NOT_FOUND, TG_ERROR_IO, TG_ERROR_FORMAT
 * (corrupt, truncated or of another version) or TG_ERROR_LIMIT. */
TG_API tg_status tg_snapshot_load(tg_snapshot **snapshot, tg_str name_or_file, const tg_options *options,
                                  tg_error **error);

/* Red for any change. Unjudged if the two differ in scope or privilege. */
TG_API tg_status tg_snapshot_diff(tg_findings **findings, const tg_snapshot *before, const tg_snapshot *after,
                                  const tg_options *options, tg_error **error);

/* A note for each stored snapshot, oldest first: its subject is the name, and its message the file.
 * TG_ERROR_IO. */
TG_API tg_status tg_snapshot_list(tg_findings **findings, const tg_options *options, tg_error **error);

/* Deletes every stored snapshot of this name. TG_ERROR_NOT_FOUND or TG_ERROR_IO. */
TG_API tg_status tg_snapshot_delete(tg_str name, const tg_options *options, tg_error **error);

TG_API void tg_snapshot_free(tg_snapshot *snapshot);

/* Runs the command given as `count` words between two snapshots. Red for any change, and if the command
 * fails. Its output goes to the option "stream-fd". What it leaves running is reported, and then ended.
 * TG_ERROR_NOT_FOUND: there is no such program. TG_ERROR_CANCELLED. */
TG_API tg_status tg_guard_run(tg_findings **findings, const tg_str *command, size_t count,
                              const tg_options *options, tg_cancel *cancel, tg_error **error);

/* Watches a run in this process. Each test or fixture is a span, and spans may overlap. Guards of one user
 * and scope in other processes are told of them, through a file in the snapshots' directory.
 *
 * The calls that begin, hold, resume and end a span each look at the machine, and can fail with TG_ERROR_IO.
 * They give TG_ERROR_ARGUMENT for a span that has ended, and after tg_guard_finish. */
typedef struct tg_guard tg_guard;

typedef enum tg_span_kind { TG_SPAN_TEST = 0, TG_SPAN_FIXTURE = 1 } tg_span_kind;

/* Takes the first snapshot. TG_ERROR_IO or TG_ERROR_CANCELLED. */
TG_API tg_status tg_guard_open(tg_guard **guard, const tg_options *options, tg_cancel *cancel,
                               tg_error **error);

/* The name of an environment variable. Set it to "1", so that a process is still known as the tests' once its
 * parent has gone. Borrowed, and followed by a NUL. */
TG_API tg_str tg_guard_marker(const tg_guard *guard);

/* As tg_snapshot_supply. The first call for a domain gives its first state. Call it again before every call
 * that looks at the machine, or the findings are unjudged. */
TG_API tg_status tg_guard_supply(tg_guard *guard, tg_str domain, const tg_state_item *items, size_t count,
                                 size_t stride, tg_str failure, tg_error **error);

/* Begins a span, and stores its number, which is never zero. `parent` is zero, or the span that waits while
 * this one runs. `modifies` lists `count` patterns for what it declares that it will change and undo. */
TG_API tg_status tg_guard_begin(tg_guard *guard, tg_span_kind kind, tg_str name, uint64_t parent,
                                const tg_str *modifies, size_t count, tg_str reason, uint64_t *span,
                                tg_error **error);

/* For a fixture that has been set up: it keeps its changes, and is not suspected of others until it resumes.
 */
TG_API tg_status tg_guard_hold(tg_guard *guard, uint64_t span, tg_error **error);
TG_API tg_status tg_guard_resume(tg_guard *guard, uint64_t span, uint64_t parent, tg_error **error);

/* Red for each change that the span has not undone. A change that overlapping spans may have made is judged
 * when the last of them ends, and names them all. */
TG_API tg_status tg_guard_end(tg_guard *guard, uint64_t span, tg_findings **findings, tg_error **error);

/* Ends any open span, hashes every file again, and gives the findings of the whole run. Only these are
 * complete. TG_ERROR_IO or TG_ERROR_CANCELLED. */
TG_API tg_status tg_guard_finish(tg_guard *guard, tg_cancel *cancel, tg_findings **findings,
                                 tg_error **error);

TG_API void tg_guard_free(tg_guard *guard);

#ifdef __cplusplus
}
#endif

#endif
