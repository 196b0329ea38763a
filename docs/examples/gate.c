/* Gates the command that it is given, then lists the flakes on record. */
#include <stdio.h>
#include <stdlib.h>

#include <truegreen/truegreen.h>

static tg_status print_flakes(tg_error **error) {
    tg_journal *journal = NULL;
    tg_flakes *flakes = NULL;
    tg_flake flake;
    tg_status status = tg_journal_open(&journal, NULL, error);
    if (status == TG_OK)
        status = tg_journal_detect(journal, &flakes, error);
    for (size_t i = 0; tg_flakes_get(flakes, i, &flake, 1, sizeof flake) == 1; ++i)
        printf("flaky: %.*s\n", (int)flake.test.size, flake.test.data);
    tg_flakes_free(flakes);
    tg_journal_free(journal);
    return status;
}

int main(int argc, char **argv) {
    tg_str *command = calloc((size_t)argc, sizeof *command);
    tg_findings *findings = NULL;
    tg_text *summary = NULL;
    tg_error *error = NULL;
    for (int i = 1; command && i < argc; ++i)
        command[i - 1] = tg_cstr(argv[i]);

    if (tg_run(&findings, command, (size_t)argc - 1, NULL, NULL, &error) != TG_OK ||
        tg_findings_render(findings, TG_FORMAT_TEXT, &summary, &error) != TG_OK ||
        print_flakes(&error) != TG_OK)
        fprintf(stderr, "%s\n", tg_error_message(error));
    fputs(tg_text_view(summary).data, stdout);

    const tg_exit_code status = tg_findings_exit_code(findings);
    tg_error_free(error);
    tg_text_free(summary);
    tg_findings_free(findings);
    free(command);
    return status;
}
