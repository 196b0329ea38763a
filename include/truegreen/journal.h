/* The journal of test verdicts, and the flakes that it shows. See core.h for the conventions.
 *
 * A flake is a test that both passed and failed, or timed out, at one fingerprint. Skips are no evidence.
 *
 * Any number of threads and processes may use one journal at once. Every call on a NULL journal succeeds
 * and does nothing: its results are empty. A call that touches the journal can fail with TG_ERROR_IO, or
 * with TG_ERROR_FORMAT if a later version wrote it, and one that takes a token with TG_ERROR_CANCELLED.
 * A call that fails changes nothing. Malformed lines are skipped and counted.
 */
#ifndef TRUEGREEN_JOURNAL_H
#define TRUEGREEN_JOURNAL_H

#include <truegreen/core.h>
#include <truegreen/options.h>
#include <truegreen/quarantine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One verdict of one test. `test`, `fingerprint` and `outcome` are required. */
typedef struct tg_observation {
    tg_str package;
    tg_str test;
    tg_str fingerprint; /* names the code and the conditions; verdicts conflict only within one */
    tg_str source;      /* what made it, such as "retry"; empty means "run" */
    tg_str detail;      /* a failure's output; the journal keeps both ends of one over 64 KiB */
    tg_str tree;        /* the work tree's hash, if known */
    int64_t unix_time;  /* in seconds; 0 means now */
    double seconds;     /* how long it ran, kept to the microsecond */
    tg_outcome outcome;
} tg_observation;

/* What an import, an export or a compaction did. Its pointer may be NULL; `stride` is its size. */
typedef struct tg_journal_totals {
    uint64_t observations; /* added, written or kept */
    uint64_t duplicates;   /* not added, because the journal held them */
    uint64_t skips;        /* not added, because they are no evidence */
    uint64_t aged_out;
    uint64_t malformed_lines;
} tg_journal_totals;

typedef struct tg_journal tg_journal;

/* Opens the workspace's journal, under the options "directory" and "cache-dir". With "no-cache" it
 * succeeds and gives NULL. Nothing is created until there is something to record, and reading needs no
 * write access. TG_ERROR_NOT_FOUND for a missing directory; TG_ERROR_FORMAT for bad settings. */
TG_API tg_status tg_journal_open(tg_journal **journal, const tg_options *options, tg_error **error);
/* No call may still be using the journal. */
TG_API void tg_journal_free(tg_journal *journal);

/* Appends all of the observations or none. Once it succeeds they survive any process being killed. Now and
 * then it also compacts. TG_ERROR_ARGUMENT if one lacks a required member; TG_ERROR_LIMIT past 64 MiB. */
TG_API tg_status tg_journal_record(tg_journal *journal, const tg_observation *observations, size_t count,
                                   size_t stride, tg_error **error);

/* Adds a file of JSON lines, less what earlier imports or this journal's own records have added already.
 * TG_ERROR_NOT_FOUND; TG_ERROR_FORMAT if it has lines and none is valid; TG_ERROR_LIMIT for an endless
 * line from a pipe. */
TG_API tg_status tg_journal_import(tg_journal *journal, tg_str path, tg_cancel *cancel,
                                   tg_journal_totals *totals, size_t stride, tg_error **error);

/* Replaces the file, atomically, with one JSON line for each observation. A new file is private to its
 * owner. Failure output is left out unless the option "details" is set. */
TG_API tg_status tg_journal_export(const tg_journal *journal, const tg_options *options, tg_str path,
                                   tg_cancel *cancel, tg_journal_totals *totals, size_t stride,
                                   tg_error **error);
/* The same, to a descriptor that stays open. TG_FORMAT_TEXT writes the lines, and TG_FORMAT_JSON one
 * document that lists them under "observations". Another format is TG_ERROR_ARGUMENT. */
TG_API tg_status tg_journal_export_fd(const tg_journal *journal, const tg_options *options, int fd,
                                      tg_format format, tg_cancel *cancel, tg_journal_totals *totals,
                                      size_t stride, tg_error **error);

/* Merges repeated observations, and drops malformed lines and old fingerprints that have no conflict.
 * Detection reports the same flakes afterwards. */
TG_API tg_status tg_journal_compact(tg_journal *journal, tg_cancel *cancel, tg_journal_totals *totals,
                                    size_t stride, tg_error **error);

/* A journal's observations at one moment. Immutable, and independent of the journal's handle. */
typedef struct tg_observations tg_observations;

/* Of observations that a compaction merged, the first and last keep their times, the last keeps its
 * detail, and their seconds are shared evenly. */
TG_API tg_status tg_journal_load(const tg_journal *journal, tg_cancel *cancel, tg_observations **observations,
                                 tg_error **error);
TG_API size_t tg_observations_count(const tg_observations *observations);
TG_API size_t tg_observations_get(const tg_observations *observations, size_t first, tg_observation *out,
                                  size_t count, size_t stride);
TG_API uint64_t tg_observations_malformed_lines(const tg_observations *observations);
TG_API void tg_observations_free(tg_observations *observations);

/* A flaky test. Its totals are over its evidence. */
typedef struct tg_flake {
    tg_str package;
    tg_str test;
    size_t evidence_count;
    int64_t passes;
    int64_t fails;
    bool suspected; /* all of its evidence is */
} tg_flake;

/* What was seen of a test at one fingerprint where it both passed and failed. */
typedef struct tg_evidence {
    tg_str fingerprint;
    tg_str detail;         /* of the latest failure that had any; it can hold secrets */
    const tg_str *sources; /* sorted */
    size_t source_count;
    int64_t passes;
    int64_t fails;
    int64_t first_unix;
    int64_t last_unix;
    bool suspected; /* every observation names a tree, and no tree saw both a pass and a failure */
} tg_evidence;

/* Flakes by package and test, and their evidence by fingerprint. Immutable. */
typedef struct tg_flakes tg_flakes;

TG_API tg_status tg_journal_detect(const tg_journal *journal, tg_flakes **flakes, tg_error **error);
TG_API tg_status tg_journal_detect_cancellable(const tg_journal *journal, tg_cancel *cancel,
                                               tg_flakes **flakes, tg_error **error);
/* Detects among observations in memory. TG_ERROR_ARGUMENT if one lacks a required member. */
TG_API tg_status tg_flakes_detect(tg_flakes **flakes, const tg_observation *observations, size_t count,
                                  size_t stride, tg_error **error);

TG_API size_t tg_flakes_count(const tg_flakes *flakes);
TG_API size_t tg_flakes_get(const tg_flakes *flakes, size_t first, tg_flake *out, size_t count,
                            size_t stride);
/* The evidence of the flake at index `flake`. */
TG_API size_t tg_flakes_evidence(const tg_flakes *flakes, size_t flake, size_t first, tg_evidence *out,
                                 size_t count, size_t stride);
TG_API uint64_t tg_flakes_malformed_lines(const tg_flakes *flakes);

/* Renders as text, or as JSON, which includes each detail. Another format is TG_ERROR_ARGUMENT. Flakes
 * that `quarantine` covers under any variant are marked; it may be NULL. */
TG_API tg_status tg_flakes_render(const tg_flakes *flakes, const tg_quarantine *quarantine, tg_format format,
                                  tg_text **text, tg_error **error);
TG_API void tg_flakes_free(tg_flakes *flakes);

#ifdef __cplusplus
}
#endif

#endif
