/* The babysitter drives a bot's pull request to merged with main green, or parks it and says why.
 *
 * tg_babysit does the whole job. To embed it in a reconcile loop instead:
 *
 *     tg_babysitter_open(&babysitter, options, saved, &error);
 *     tg_babysitter_step(babysitter, forge, NULL, &step, sizeof step, &error);
 *     tg_babysitter_save(babysitter, &text, &error);      store this before anything else
 *     if (step.needs_fixer)    run the fixer, then tg_babysitter_fixed, and save again
 *     else if (!step.finished) step again in step.wait_milliseconds
 *
 * A caller that stores the state after each step can be killed at any point: nothing is merged, said or
 * counted twice. See core.h for the conventions.
 */
#ifndef TRUEGREEN_BABYSIT_H
#define TRUEGREEN_BABYSIT_H

#include <truegreen/findings.h>
#include <truegreen/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One repository on GitHub, GitLab or Gitea, with its connections, cached replies and rate limit. Any
 * number of babysitters can take turns with it. */
typedef struct tg_forge tg_forge;

/* Reads the options "forge", "url", "repo", "bot" and "forge-token", and sends nothing yet. Without that
 * token it takes $TRUEGREEN_FORGE_TOKEN, else the forge's usual variable. TG_ERROR_UNSUPPORTED in a build
 * without the network. */
TG_API tg_status tg_forge_open(tg_forge **forge, const tg_options *options, tg_error **error);
TG_API void tg_forge_free(tg_forge *forge);

typedef enum tg_ci_state {
    TG_CI_NONE = 0, /* no checks, or only skipped ones; this is never a pass */
    TG_CI_PENDING = 1,
    TG_CI_SUCCESS = 2,
    TG_CI_FAILURE = 3
} tg_ci_state;

/* One look at a commit's CI. If `branch` is not empty, the checks that it requires decide. `findings` may
 * be NULL; they name the checks that failed or are awaited. TG_ERROR_NOT_FOUND for a missing repository or
 * commit, TG_ERROR_IO for a refused token or an unavailable forge, and TG_ERROR_CANCELLED. */
TG_API tg_status tg_forge_ci(tg_forge *forge, tg_str commit, tg_str branch, tg_cancel *cancel,
                             tg_ci_state *state, tg_findings **findings, tg_error **error);

typedef enum tg_phase {
    TG_PHASE_IMPLEMENT = 0,
    TG_PHASE_MRCI = 1,
    TG_PHASE_MERGE = 2,
    TG_PHASE_MAIN_CI = 3,
    TG_PHASE_DONE = 4,
    TG_PHASE_PARKED = 5
} tg_phase;

/* Where a step left the task. The texts are borrowed until the babysitter is next changed. */
typedef struct tg_babysitter_status {
    tg_str reason; /* why it is parked: a stable word, such as "deadline" */
    tg_str detail; /* what it waits for, or why it is parked, for a person */
    tg_str prompt; /* with needs_fixer: the task, and what went wrong */
    tg_str branch; /* the branch that the fixer pushes to */
    tg_str base;
    tg_str head;
    tg_str merge_commit;
    int64_t pull; /* 0 while there is no pull request */
    int64_t iterations;
    int64_t wait_milliseconds; /* when to step again */
    tg_phase phase;
    bool needs_fixer;
    bool finished; /* Done or Parked, with nothing left to say or close */
} tg_babysitter_status;

/* One task. It holds no connection and no token. */
typedef struct tg_babysitter tg_babysitter;

/* Starts the task that the option "pr" or "issue" names or, if `saved` is not empty, continues the one that
 * tg_babysitter_save wrote. The policy comes from the options and the workspace's settings each time.
 * TG_ERROR_FORMAT for a damaged state, and TG_ERROR_ARGUMENT for another task's. */
TG_API tg_status tg_babysitter_open(tg_babysitter **babysitter, const tg_options *options, tg_str saved,
                                    tg_error **error);
TG_API void tg_babysitter_free(tg_babysitter *babysitter);

/* Looks at the forge, or carries out one thing that an earlier step decided. It never waits for CI or for a
 * rate limit. `size` is sizeof *status. An unavailable forge is a wait, not an error. TG_ERROR_IO for a
 * refused token, TG_ERROR_NOT_FOUND for a missing repository, pull request or issue, TG_ERROR_ARGUMENT for
 * another repository's forge, and TG_ERROR_CANCELLED; after an error the task is as it was. */
TG_API tg_status tg_babysitter_step(tg_babysitter *babysitter, tg_forge *forge, tg_cancel *cancel,
                                    tg_babysitter_status *status, size_t size, tg_error **error);

/* The state, as a versioned JSON document. */
TG_API tg_status tg_babysitter_save(const tg_babysitter *babysitter, tg_text **text, tg_error **error);

/* Says that the fixer has ended; `failure` is empty if it succeeded. Do not step while it runs: a step takes
 * any push for its finished work, and otherwise asks for it again, at no cost in iterations.
 * TG_ERROR_ARGUMENT if no fixer was asked for. */
TG_API tg_status tg_babysitter_fixed(tg_babysitter *babysitter, tg_str failure, tg_error **error);
/* Gives the approval that the policy "after-approval" needs, for the head with this full SHA alone. */
TG_API tg_status tg_babysitter_approve(tg_babysitter *babysitter, tg_str head, tg_error **error);
/* Gives a parked task a fresh deadline and fresh iterations. Any other task is left as it is. */
TG_API tg_status tg_babysitter_resume(tg_babysitter *babysitter, tg_error **error);

/* Green when Done, red when Parked, and otherwise waiting; with the fields "state", "reason" and
 * "merge_commit", and the counter "iterations". */
TG_API tg_status tg_babysitter_findings(const tg_babysitter *babysitter, tg_findings **findings,
                                        tg_error **error);
/* Counters and timings, with names such as `giveups_total{reason="deadline"}`. Read until none is filled. */
TG_API size_t tg_babysitter_counters(const tg_babysitter *babysitter, size_t first, tg_counter *out,
                                     size_t count, size_t stride);
/* Renders the counters of any number of babysitters as Prometheus text, adding up those of one name. */
TG_API tg_status tg_babysitter_metrics(const tg_counter *counters, size_t count, size_t stride,
                                       tg_text **text, tg_error **error);

/* Steps until the task is finished, with the option "implement" as the fixer and "state-file" as the store.
 * Fails as the calls above do, and with TG_ERROR_IO if the forge cannot be reached at the start or another
 * babysitter holds the state file. */
TG_API tg_status tg_babysit(tg_findings **findings, const tg_options *options, tg_cancel *cancel,
                            tg_error **error);

#ifdef __cplusplus
}
#endif

#endif
