/* Polls many pending pull requests as an operator would: load, step, save. Arguments: URL PULLS POLLS. */
#include <stdio.h>
#include <stdlib.h>

#include <truegreen/truegreen.h>

static tg_error *error;

static void require(tg_status status) {
    if (status != TG_OK) {
        fprintf(stderr, "%s\n", tg_error_message(error));
        exit(2);
    }
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    const long pulls = strtol(argv[2], NULL, 10);
    const long polls = strtol(argv[3], NULL, 10);
    const char *settings[][2] = {
        {"forge", "github"}, {"url", argv[1]}, {"repo", "o/r"}, {"forge-token", "x"}};
    tg_options *options = NULL;
    tg_forge *forge = NULL;
    require(tg_options_new(&options, &error));
    for (size_t i = 0; i < sizeof settings / sizeof *settings; ++i)
        require(tg_options_set_text(options, tg_cstr(settings[i][0]), tg_cstr(settings[i][1]), &error));
    require(tg_forge_open(&forge, options, &error));

    tg_text **saved = (tg_text **)calloc(pulls, sizeof *saved);
    for (long turn = 0; turn < pulls * polls; ++turn) {
        tg_text **state = &saved[turn % pulls];
        tg_babysitter *babysitter = NULL;
        tg_babysitter_status status;
        require(tg_options_set_int(options, tg_cstr("pr"), turn % pulls + 1, &error));
        require(tg_babysitter_open(&babysitter, options, tg_text_view(*state), &error));
        require(tg_babysitter_step(babysitter, forge, NULL, &status, sizeof status, &error));
        if (status.phase != TG_PHASE_MRCI || status.head.size == 0)
            return 1;
        tg_text_free(*state);
        require(tg_babysitter_save(babysitter, state, &error));
        tg_babysitter_free(babysitter);
    }
    return 0;
}
