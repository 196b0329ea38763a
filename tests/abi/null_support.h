/* What the program that null_calls.py writes is made of. */
#include <stdio.h>
#include <stdlib.h>

#include <truegreen/truegreen.h>

/* Each call is tried with a path, which the test has made a report, and with a report's text. */
#define SAMPLE(literal)                                                                                      \
    { literal, sizeof(literal) - 1 }
static const tg_str samples[] = {SAMPLE("sample"), SAMPLE("1..1\nok 1 passes\n"), {NULL, 0}};
static const tg_str sized_null = {NULL, 1};

#define FOR_EACH_TEXT for (const tg_str *sample = samples; sample->data; ++sample)

/* The last line printed names the call that crashed. */
#define TRACE(call) (fprintf(stderr, "%s\n", #call), call)

#define REQUIRE(condition)                                                                                   \
    if (!(condition)) {                                                                                      \
        fprintf(stderr, "%s: not true: %s\n", __func__, #condition);                                         \
        _Exit(1);                                                                                            \
    }

#define CALL(call)                                                                                           \
    const tg_status status = TRACE(call);                                                                    \
    REQUIRE(status != TG_ERROR_INTERNAL)

#define REQUIRE_ERROR_MATCHES(error) REQUIRE(tg_error_status(error) == status)
#define REQUIRE_NULL_ON_FAILURE(handle) REQUIRE(status == TG_OK || (handle) == NULL)
