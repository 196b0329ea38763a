/* Fingerprints: the content of the code plus its variant. Only verdicts at one fingerprint can conflict.
 * Immutable. See core.h for the conventions. */
#ifndef TRUEGREEN_FINGERPRINT_H
#define TRUEGREEN_FINGERPRINT_H

#include <truegreen/options.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tg_fingerprint tg_fingerprint;

/* Takes the fingerprints that tg_run would use for a command of `count` words. It runs no test, though it
 * asks the runner questions. With no command, they are those of all the tests under no flags.
 * TG_ERROR_IO, TG_ERROR_LIMIT or TG_ERROR_CANCELLED: the work tree could not be hashed. */
TG_API tg_status tg_fingerprint_take(tg_fingerprint **fingerprint, const tg_str *command, size_t count,
                                     const tg_options *options, tg_cancel *cancel, tg_error **error);

/* A Go package's own fingerprint, in hex. Any other name, or none, gives the workspace's. Borrowed. */
TG_API tg_str tg_fingerprint_of(const tg_fingerprint *fingerprint, tg_str package);
/* The hash of the work tree alone, which observations carry too. Borrowed. */
TG_API tg_str tg_fingerprint_tree(const tg_fingerprint *fingerprint);

/* Renders as text or JSON, with every input if it was taken with the option "explain". */
TG_API tg_status tg_fingerprint_render(const tg_fingerprint *fingerprint, tg_format format, tg_text **text,
                                       tg_error **error);
TG_API void tg_fingerprint_free(tg_fingerprint *fingerprint);

#ifdef __cplusplus
}
#endif

#endif
