/* Holds the store in memory_store.h to both contracts:
 *     cc check.c $(pkg-config --cflags --libs truegreen) -pthread -o check && ./check
 */
#include <stdio.h>

#include "memory_store.h"

static tg_exit_code check(const char *contract) {
    memory_store store = {PTHREAD_MUTEX_INITIALIZER, NULL};
    tg_checker *checker = NULL;
    tg_findings *findings = NULL;
    tg_text *text = NULL;
    tg_error *error = NULL;
    if (tg_contract_checker(&checker, tg_cstr(contract), NULL, &error) == TG_OK &&
        tg_checker_run(checker, perform, &store, &findings, &error) == TG_OK &&
        tg_findings_render(findings, TG_FORMAT_TEXT, &text, &error) == TG_OK)
        fputs(tg_text_view(text).data, stdout);
    else
        fprintf(stderr, "%s\n", tg_error_message(error));

    const tg_exit_code code = tg_findings_exit_code(findings);
    tg_error_free(error);
    tg_text_free(text);
    tg_findings_free(findings);
    tg_checker_free(checker);
    clear_store(&store);
    return code;
}

int main(void) {
    const tg_exit_code steps = check("step-store");
    const tg_exit_code sessions = check("session-store");
    return steps != TG_EXIT_GREEN ? (int)steps : (int)sessions;
}
