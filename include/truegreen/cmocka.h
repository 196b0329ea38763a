/* Assertions for cmocka tests. Optional: truegreen.h does not include it, and the library needs no cmocka.
 *
 * A failed assertion prints why and fails the test at the caller's line. It frees what it made, but the
 * caller's own handles are left to a tear-down function.
 */
#ifndef TRUEGREEN_CMOCKA_H
#define TRUEGREEN_CMOCKA_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <truegreen/truegreen.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

/* Calls `function(arguments..., &error)`, and requires TG_OK. */
#define tg_assert_ok(function, ...)                                                                          \
    do {                                                                                                     \
        tg_error *tg_error_ = NULL;                                                                          \
        const tg_status tg_status_ = function(__VA_ARGS__, &tg_error_);                                      \
        TG_CMOCKA_REQUIRE(tg_cmocka_succeeded(tg_status_, &tg_error_), #function " failed");                 \
    } while (0)

/* Requires a green verdict. Unjudged findings and NULL fail. */
#define tg_assert_green(findings)                                                                            \
    TG_CMOCKA_REQUIRE(tg_cmocka_has_verdict(findings, TG_VERDICT_GREEN), #findings " are not green")

/* Requires a red verdict, to show that a check catches a violation. Unjudged findings and NULL fail. */
#define tg_assert_red(findings)                                                                              \
    TG_CMOCKA_REQUIRE(tg_cmocka_has_verdict(findings, TG_VERDICT_RED), #findings " are not red")

/* Requires a finding of this kind, given as a C string. */
#define tg_assert_finding(findings, kind)                                                                    \
    TG_CMOCKA_REQUIRE(tg_cmocka_has_finding(findings, kind), #findings " have no " #kind)

/* Requires that the quarantine, which may be NULL, covers every flake in the journal. An entry that has
 * expired, or is for one variant only, covers none. */
#define tg_assert_no_new_flakes(journal, quarantine)                                                         \
    TG_CMOCKA_REQUIRE(tg_cmocka_covers_flakes(journal, quarantine),                                          \
                      "there may be flakes outside the quarantine")

/* The rest is for the macros above alone. */

#define TG_CMOCKA_REQUIRE(condition, message) _assert_true(condition, message, __FILE__, __LINE__)

static inline bool tg_cmocka_succeeded(tg_status status, tg_error **error) {
    if (status != TG_OK)
        fprintf(stderr, "%s\n", tg_error_message(*error));
    tg_error_free(*error);
    return status == TG_OK;
}

static inline bool tg_cmocka_or_show(bool holds, const tg_findings *findings) {
    tg_text *text = NULL;
    if (!holds && tg_findings_render(findings, TG_FORMAT_TEXT, &text, NULL) == TG_OK)
        fputs(tg_text_view(text).data, stderr);
    tg_text_free(text);
    return holds;
}

static inline bool tg_cmocka_has_verdict(const tg_findings *findings, tg_verdict verdict) {
    return tg_cmocka_or_show(tg_findings_verdict(findings) == verdict, findings);
}

static inline bool tg_cmocka_has_finding(const tg_findings *findings, const char *kind) {
    tg_finding item;
    bool found = false;
    for (size_t i = 0; !found && tg_findings_get(findings, i, &item, 1, sizeof item) == 1; ++i)
        found = item.kind.size == strlen(kind) && memcmp(item.kind.data, kind, item.kind.size) == 0;
    return tg_cmocka_or_show(found, findings);
}

static inline bool tg_cmocka_covers_flakes(const tg_journal *journal, const tg_quarantine *quarantine) {
    tg_flakes *flakes = NULL;
    tg_error *error = NULL;
    tg_flake flake;
    bool covered = tg_cmocka_succeeded(tg_journal_detect(journal, &flakes, &error), &error);
    for (size_t i = 0; tg_flakes_get(flakes, i, &flake, 1, sizeof flake) == 1; ++i) {
        if (!tg_quarantine_contains(quarantine, flake.package, flake.test, NULL, 0)) {
            fprintf(stderr, "flaky: %.*s %.*s\n", (int)flake.package.size, flake.package.data,
                    (int)flake.test.size, flake.test.data);
            covered = false;
        }
    }
    tg_flakes_free(flakes);
    return covered;
}

#ifdef __cplusplus
}
#endif

#endif
