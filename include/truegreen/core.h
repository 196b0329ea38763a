/* Statuses, errors, text and cancellation, and the conventions of the whole API.
 *
 * Errors.     A call that can fail returns a tg_status and takes a last `tg_error **`, which may be NULL.
 *             On failure it stores an error there for the caller to free, and sets its out-parameters to
 *             NULL or zero. Any such call can fail with TG_ERROR_ARGUMENT (a required pointer is NULL)
 *             or TG_ERROR_MEMORY; each function lists its other statuses. A violation that a check finds
 *             is a result, not an error: the call succeeds and its findings are red.
 * Ownership.  A handle stored through an out-parameter belongs to the caller, who frees it with its
 *             type's `_free`. Every `_free` accepts NULL. What a getter returns is borrowed from the
 *             handle, and lives until that is freed or changed. Getters give zero or empty for NULL.
 *             Arguments are copied if they are needed after the call returns.
 * Text.       Text and paths cross as a tg_str, which need not end in a NUL.
 * Records.    Records cross in batches. The caller passes `stride`, which is `sizeof` the struct as it
 *             was compiled, so that a struct can grow at its end. A getter `(handle, first, out, count,
 *             stride)` fills up to `count` records from index `first`, and returns how many it filled.
 * Threads.    A handle serves one thread at a time, unless its type says otherwise. A handle that is
 *             passed as `const` may be read by many threads at once. After fork, open new handles.
 * The host.   The library installs no signal handler, never exits, prints or raises SIGPIPE, and leaves
 *             the working directory, environment and locale alone. It never calls back into the caller.
 *             Its descriptors are close-on-exec, and no thread or child outlives the call that made it.
 */
#ifndef TRUEGREEN_CORE_H
#define TRUEGREEN_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__)
#define TG_API __attribute__((visibility("default")))
#else
#define TG_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tg_status {
    TG_OK = 0,
    TG_ERROR_ARGUMENT = 1,    /* a NULL, an unknown option or a value out of range */
    TG_ERROR_MEMORY = 2,      /* an allocation failed */
    TG_ERROR_NOT_FOUND = 3,   /* no such file or program */
    TG_ERROR_IO = 4,          /* a file or a child process failed */
    TG_ERROR_FORMAT = 5,      /* input that does not parse, or of an unknown version */
    TG_ERROR_LIMIT = 6,       /* input past a documented limit */
    TG_ERROR_CANCELLED = 7,   /* the cancel token was used */
    TG_ERROR_UNSUPPORTED = 8, /* not in this build */
    TG_ERROR_INTERNAL = 9     /* a bug in the library */
} tg_status;

typedef enum tg_format {
    TG_FORMAT_TEXT = 0,
    TG_FORMAT_JSON = 1,
    TG_FORMAT_MARKDOWN = 2,
    TG_FORMAT_JUNIT = 3
} tg_format;

/* How one attempt at a test ended. */
typedef enum tg_outcome {
    TG_OUTCOME_UNKNOWN = 0, /* never valid as input, so that a zeroed record is not a pass */
    TG_OUTCOME_PASS = 1,
    TG_OUTCOME_FAIL = 2,
    TG_OUTCOME_TIMEOUT = 3,
    TG_OUTCOME_SKIP = 4
} tg_outcome;

/* Borrowed bytes. `data` may be NULL when `size` is zero. */
typedef struct tg_str {
    const char *data;
    size_t size;
} tg_str;

/* Borrows a C string. NULL gives empty text. */
static inline tg_str tg_cstr(const char *text) {
    tg_str str = {text, text ? strlen(text) : 0};
    return str;
}

/* The version of the library that is running, as "MAJOR.MINOR.PATCH". Static; any thread. */
TG_API const char *tg_version(void);
/* The same as a number that grows, to compare with TG_VERSION_NUMBER(0, 1, 0). Any thread. */
TG_API uint32_t tg_version_number(void);
#define TG_VERSION_NUMBER(major, minor, patch) (1000000u * (major) + 1000u * (minor) + (patch))

/* Why a call failed. Immutable. */
typedef struct tg_error tg_error;

TG_API tg_status tg_error_status(const tg_error *error);
/* Names the file and the cause. Borrowed, NUL-terminated and never NULL. */
TG_API const char *tg_error_message(const tg_error *error);
TG_API void tg_error_free(tg_error *error);

/* Text that the library rendered. Immutable. */
typedef struct tg_text tg_text;

/* Borrowed, and followed by a NUL. */
TG_API tg_str tg_text_view(const tg_text *text);
TG_API void tg_text_free(tg_text *text);

/* Stops a long call and shows its progress. Any number of threads may share a token, and every call that
 * takes one accepts NULL. A token stays cancelled. */
typedef struct tg_cancel tg_cancel;

TG_API tg_status tg_cancel_new(tg_cancel **cancel, tg_error **error);
/* Async-signal-safe. Running children receive `signal` (SIGTERM for 0), and are killed five seconds
 * later or at a second request. */
TG_API void tg_cancel_request(tg_cancel *cancel, int signal);
/* The bytes of reports, journals, files and runner output that calls with this token have read so far. */
TG_API uint64_t tg_cancel_progress(const tg_cancel *cancel);
/* No call may still be using the token. */
TG_API void tg_cancel_free(tg_cancel *cancel);

#ifdef __cplusplus
}
#endif

#endif
