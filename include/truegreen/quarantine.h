/* The quarantine: the tests whose failures a team has agreed to excuse. See core.h for the conventions.
 *
 * A test may be named in any spelling of its identity: ("tests/test_a.py", "test_b") is the same test as
 * ("tests.test_a", "test_b"). Reading a file can fail with TG_ERROR_IO, with TG_ERROR_LIMIT past 64 MiB,
 * and with TG_ERROR_FORMAT: one that does not parse is never an empty list. A missing file is.
 */
#ifndef TRUEGREEN_QUARANTINE_H
#define TRUEGREEN_QUARANTINE_H

#include <truegreen/core.h>
#include <truegreen/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Only `test` is required. */
typedef struct tg_quarantine_entry {
    tg_str package;
    tg_str test; /* a test with all its subtests, or one subtest, as "TestTable/case" */
    tg_str note;
    tg_str owner;
    tg_str ticket;
    const tg_str *variant; /* as KEY=VALUE; the entry applies only to runs that have all of these labels */
    size_t variant_count;
    int64_t added_unix;   /* 0 means now, when adding */
    int64_t expires_unix; /* 0 for none */
    tg_str expires;       /* when adding, in place of `expires_unix`: "14d", "2030-01-31" or "never" */
} tg_quarantine_entry;

/* The tests of one package that a mutation tester should exclude. */
typedef struct tg_blocked {
    tg_str package;
    const tg_str *tests; /* sorted */
    size_t test_count;
} tg_blocked;

typedef struct tg_quarantine tg_quarantine;

/* An empty quarantine, with no file. */
TG_API tg_status tg_quarantine_new(tg_quarantine **quarantine, tg_error **error);
TG_API tg_status tg_quarantine_load(tg_quarantine **quarantine, tg_str path, tg_error **error);
/* Loads the workspace's own file, under the options "directory" and "quarantine". */
TG_API tg_status tg_quarantine_open(tg_quarantine **quarantine, const tg_options *options, tg_error **error);
/* Opens it to change and save it. It creates the file's directory, and until the handle is freed it keeps
 * every other tg_quarantine_edit there waiting, in this process too. Readers never wait. */
TG_API tg_status tg_quarantine_edit(tg_quarantine **quarantine, const tg_options *options, tg_error **error);
TG_API void tg_quarantine_free(tg_quarantine *quarantine);

/* The absolute path that it was loaded from, whether or not a file is there. */
TG_API tg_str tg_quarantine_path(const tg_quarantine *quarantine);

/* Writes it atomically and sorted, with any fields that this version does not know. An empty `path` means
 * tg_quarantine_path. TG_ERROR_IO; TG_ERROR_LIMIT. */
TG_API tg_status tg_quarantine_save(const tg_quarantine *quarantine, tg_str path, tg_error **error);

/* Adds all of the entries or none, and stores how many were new in `added`, which may be NULL. An entry
 * that is there already takes the members that are not empty. A test may have one entry for each variant.
 * TG_ERROR_ARGUMENT for a missing test, a bad label or a bad expiry. */
TG_API tg_status tg_quarantine_add(tg_quarantine *quarantine, const tg_quarantine_entry *entries,
                                   size_t count, size_t stride, size_t *added, tg_error **error);
/* Removes the entries that name exactly this test, and stores how many in `removed`, which may be NULL. */
TG_API tg_status tg_quarantine_remove(tg_quarantine *quarantine, tg_str package, tg_str test, size_t *removed,
                                      tg_error **error);

/* Whether an unexpired entry covers this test, or one that it is a subtest of, in a run with these
 * KEY=VALUE labels. Bad arguments give false. */
TG_API bool tg_quarantine_contains(const tg_quarantine *quarantine, tg_str package, tg_str test,
                                   const tg_str *labels, size_t label_count);

/* The entries, expired ones too, by package and test. */
TG_API size_t tg_quarantine_length(const tg_quarantine *quarantine);
TG_API size_t tg_quarantine_entries(const tg_quarantine *quarantine, size_t first, tg_quarantine_entry *out,
                                    size_t count, size_t stride);
/* The tests of every variant, by package, that had not expired when the handle was made or last changed.
 * There are never more packages than tg_quarantine_length. */
TG_API size_t tg_quarantine_blocked(const tg_quarantine *quarantine, size_t first, tg_blocked *out,
                                    size_t count, size_t stride);

/* Renders as text or JSON. Another format is TG_ERROR_ARGUMENT. */
TG_API tg_status tg_quarantine_render(const tg_quarantine *quarantine, tg_format format, tg_text **text,
                                      tg_error **error);

#ifdef __cplusplus
}
#endif

#endif
