/* The Kubernetes checkers with the caller's own client, which here answers from a script.
 * tests/e2e/test_kube_*.py run them against a real apiserver. */
#include "support.h"

#define OBJECT(metadata, value)                                                                              \
    "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"a\"" metadata "},"               \
    "\"data\":{\"value\":\"" value "\"}}"
#define STORED(version, value) OBJECT(",\"uid\":\"u\",\"resourceVersion\":\"" version "\"", value)

typedef struct script {
    const char *payloads[8]; /* by apply; the last repeats */
    const char *stored[8];   /* after each apply or pass; [0] is before the first, and the last repeats */
    int renders;
    int writes;
} script;

static const char *nth(const char *const *texts, int index) {
    while (index > 0 && !texts[index])
        --index;
    return texts[index];
}

static void perform(void *context, tg_checker *checker, size_t lane, const tg_action *action) {
    script *client = context;
    const char *name = action->name.data;
    tg_reply_status status = TG_REPLY_OK;
    tg_field field;
    if (strcmp(name, "apply") == 0)
        assert_null(strstr(tg_action_field(action, "body", 0).text.data, "resourceVersion"));
    if (strcmp(name, "apply") == 0 || strcmp(name, "reconcile") == 0)
        ++client->writes;
    field = tg_text_field("object", 0, S(nth(client->stored, client->writes)));
    if (!field.text.data)
        field.type = TG_FIELD_NULL;
    if (strcmp(name, "render") == 0)
        field = tg_text_field("text", 0, S(nth(client->payloads, client->renders++)));
    if (strcmp(name, "history") == 0 || strcmp(name, "list") == 0)
        status = TG_REPLY_UNSUPPORTED;
    assert_ok(tg_checker_reply, checker, lane, status, S(""), &field, 1, sizeof field);
}

/* Runs and frees the checker. `words` are in the findings; NULL means that there are none. */
static void expect(tg_checker *checker, script *client, tg_verdict verdict, const char *words) {
    tg_findings *findings = NULL;
    tg_text *text = NULL;
    assert_ok(tg_checker_run, checker, perform, client, &findings);
    assert_ok(tg_findings_render, findings, TG_FORMAT_TEXT, &text);
    if (tg_findings_verdict(findings) != verdict ||
        (words ? !strstr(tg_text_view(text).data, words) : tg_findings_count(findings) != 0))
        fail_msg("%s", tg_text_view(text).data);
    tg_text_free(text);
    tg_findings_free(findings);
    tg_checker_free(checker);
}

static void expect_of_applies(script *client, tg_verdict verdict, const char *words) {
    tg_checker *checker = NULL;
    assert_ok(tg_kube_apply_checker_new, &checker, NULL);
    expect(checker, client, verdict, words);
}

static void a_stable_payload_is_built_and_applied_three_times(void **state) {
    script client = {{STORED("7", "x")}, {NULL, STORED("1", "x")}, 0, 0};
    (void)state;
    expect_of_applies(&client, TG_VERDICT_GREEN, NULL);
    assert_int_equal(client.renders, 3);
    assert_int_equal(client.writes, 3);
}

static void a_volatile_payload_is_caught(void **state) {
    script client = {{OBJECT("", "12:00:01"), OBJECT("", "12:00:02")},
                     {NULL, STORED("1", "12:00:01"), STORED("2", "12:00:02")},
                     0,
                     0};
    (void)state;
    expect_of_applies(&client, TG_VERDICT_RED, "data.value. Likely cause: a timestamp");
}

static void without_a_history_bumps_are_confirmed_by_reading_first(void **state) {
    script always = {{OBJECT("", "x")},
                     {NULL, STORED("1", "x"), STORED("2", "x"), STORED("3", "x"), STORED("4", "x")},
                     0,
                     0};
    script once = {{OBJECT("", "x")}, {NULL, STORED("1", "x"), STORED("2", "x")}, 0, 0};
    (void)state;
    expect_of_applies(&always, TG_VERDICT_RED, "needless-write");
    expect_of_applies(&once, TG_VERDICT_GREEN, "one-time-write");
}

static void a_fake_client_is_refused(void **state) {
    script client = {{OBJECT("", "x")}, {NULL, OBJECT(",\"resourceVersion\":\"1\"", "x")}, 0, 0};
    (void)state;
    expect_of_applies(&client, TG_VERDICT_UNJUDGED, "fake client");
}

static void convergence_needs_two_steps_and_the_children(void **state) {
    script storm = {{NULL}, {STORED("1", "a"), STORED("2", "b"), STORED("3", "a")}, 0, 0};
    script blind = {{NULL}, {STORED("1", "a"), STORED("2", "b")}, 0, 0};
    tg_options *options = NULL;
    tg_checker *checker = NULL;
    (void)state;
    assert_ok(tg_options_new, &options);
    assert_ok(tg_options_set_int, options, S("max-steps"), 1);
    assert_fails(TG_ERROR_ARGUMENT, "at least 2", tg_kube_converge_checker_new, &checker, S("v1"),
                 S("ConfigMap"), S("a"), options);
    assert_ok(tg_options_set_int, options, S("max-steps"), 2);
    assert_ok(tg_kube_converge_checker_new, &checker, S("v1"), S("ConfigMap"), S("a"), options);
    expect(checker, &storm, TG_VERDICT_RED, "A-B-A cycle in data.value");
    assert_ok(tg_kube_converge_checker_new, &checker, S("v1"), S("ConfigMap"), S("a"), options);
    expect(checker, &blind, TG_VERDICT_UNJUDGED, "cannot list");
    tg_options_free(options);
}

static void a_cluster_must_be_named(void **state) {
    tg_kube_cluster *cluster = NULL;
    (void)state;
    assert_fails(TG_ERROR_ARGUMENT, "ambient context", tg_kube_cluster_open, &cluster, NULL, NULL);
    assert_null(cluster);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_stable_payload_is_built_and_applied_three_times),
        scratch_test(a_volatile_payload_is_caught),
        scratch_test(without_a_history_bumps_are_confirmed_by_reading_first),
        scratch_test(a_fake_client_is_refused),
        scratch_test(convergence_needs_two_steps_and_the_children),
        scratch_test(a_cluster_must_be_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
