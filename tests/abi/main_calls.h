/* The library's main calls, as a client makes them. The tests here repeat them under hard conditions. */
#ifndef TESTS_MAIN_CALLS_H
#define TESTS_MAIN_CALLS_H

#include <truegreen/truegreen.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct attempt {
    const char *directory;
    const char *cache;
    tg_status status;  /* of the first call that failed */
    char problem[512]; /* that call's message, or which result was wrong; empty if all went well */
} attempt;

typedef struct main_call {
    const char *name;
    void (*make)(attempt *);
} main_call;

/* Ends with a NULL name. Each opens handles of its own, and may be repeated in one directory. */
extern const main_call main_calls[];

/* Makes them all. Prints the first problem, and returns whether there was none. */
bool make_main_calls(const char *directory, const char *cache);

#ifdef __cplusplus
}
#endif

#endif
