/* Checkers: checks that need the caller's code, such as a store or a client. See core.h for the conventions.
 *
 * The library never calls back, so that a failed assertion, a longjmp or a panic never crosses it. The
 * caller asks for the next action, does it, replies, and in the end asks for the findings. tg_checker_run
 * is that loop. The header that makes a checker lists its calls and their fields.
 *
 * Lanes.  Actions come in lanes, and lane 0 is the main one. Each lane serves one thread at a time, and
 *         different lanes may be driven at once. Nothing else may use a checker while they are.
 */
#ifndef TRUEGREEN_CHECKER_H
#define TRUEGREEN_CHECKER_H

#include <poll.h>
#include <pthread.h>

#include <truegreen/findings.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TG_MAX_LANES 64

typedef enum tg_field_type { TG_FIELD_NULL = 0, TG_FIELD_INT = 1, TG_FIELD_TEXT = 2 } tg_field_type;

/* A named value in a call or a reply. The fields of one item of a list share a row; rows count from 0. */
typedef struct tg_field {
    tg_str name;
    tg_str text; /* in an action, followed by a NUL */
    int64_t integer;
    size_t row;
    tg_field_type type;
} tg_field;

typedef enum tg_action_kind {
    TG_ACTION_DONE = 0,    /* this lane has ended */
    TG_ACTION_WAIT = 1,    /* let `milliseconds` pass; asking too soon gives a wait for the rest */
    TG_ACTION_CALL = 2,    /* do `name` with `fields`, then reply */
    TG_ACTION_PARALLEL = 3 /* drive lanes 1 to `lanes`, each on a thread, until all are done */
} tg_action_kind;

typedef struct tg_action {
    tg_str name; /* followed by a NUL */
    const tg_field *fields;
    size_t field_count;
    size_t field_stride; /* the bytes from one field to the next */
    int64_t milliseconds;
    size_t lanes; /* at most TG_MAX_LANES */
    tg_action_kind kind;
} tg_action;

typedef enum tg_reply_status {
    TG_REPLY_UNKNOWN = 0, /* never valid, so that a zeroed status is not a success */
    TG_REPLY_OK = 1,
    TG_REPLY_ERROR = 2,      /* the code under test refused or failed; the message says why */
    TG_REPLY_UNSUPPORTED = 3 /* the caller has no such operation */
} tg_reply_status;

typedef struct tg_checker tg_checker;

/* Gives a lane's next action, which is borrowed until the next one is asked for or the lane is done.
 * TG_ERROR_ARGUMENT if there is no such lane, its last call has no reply, or other lanes have not ended.
 * Any other failure ends the check, and its findings are unjudged. */
TG_API tg_status tg_checker_next(tg_checker *checker, size_t lane, const tg_action **action,
                                 tg_error **error);

/* Answers a lane's call. TG_ERROR_ARGUMENT if it has none open. */
TG_API tg_status tg_checker_reply(tg_checker *checker, size_t lane, tg_reply_status status, tg_str message,
                                  const tg_field *fields, size_t count, size_t stride, tg_error **error);

/* Gives the findings, which are unjudged unless lane 0 was driven until it was done. */
TG_API tg_status tg_checker_finish(const tg_checker *checker, tg_findings **findings, tg_error **error);

/* A checker may be freed at any step. */
TG_API void tg_checker_free(tg_checker *checker);

/* NOLINTBEGIN(modernize-use-nullptr): this is C. */

static inline tg_field tg_text_field(const char *name, size_t row, tg_str text) {
    tg_field field = {tg_cstr(name), text, 0, row, TG_FIELD_TEXT};
    return field;
}

static inline tg_field tg_int_field(const char *name, size_t row, int64_t integer) {
    tg_field field = {tg_cstr(name), {NULL, 0}, integer, row, TG_FIELD_INT};
    return field;
}

/* The first field of that name in a row, or a null field. */
static inline tg_field tg_action_field(const tg_action *action, const char *name, size_t row) {
    tg_field field = {{NULL, 0}, {NULL, 0}, 0, 0, TG_FIELD_NULL};
    for (size_t i = 0; i < action->field_count; ++i) {
        tg_field candidate;
        memcpy(&candidate, (const char *)action->fields + i * action->field_stride, sizeof candidate);
        if (candidate.row == row && strcmp(candidate.name.data, name) == 0)
            return candidate;
    }
    return field;
}

/* Does a call, and answers it with tg_checker_reply. Lanes other than 0 call it on threads of their own,
 * where it must not longjmp. */
typedef void (*tg_perform)(void *context, tg_checker *checker, size_t lane, const tg_action *action);

/* For tg_checker_run alone. */
typedef struct tg_lane_driver {
    tg_checker *checker;
    tg_perform perform;
    void *context;
    size_t lane;
} tg_lane_driver;

static inline void *tg_lane_drive(void *argument) {
    const tg_lane_driver *driver = (const tg_lane_driver *)argument;
    const tg_action *action = NULL;
    while (tg_checker_next(driver->checker, driver->lane, &action, NULL) == TG_OK &&
           action->kind != TG_ACTION_DONE) {
        if (action->kind == TG_ACTION_CALL) {
            driver->perform(driver->context, driver->checker, driver->lane, action);
        } else if (action->kind == TG_ACTION_WAIT) {
            poll(NULL, 0, action->milliseconds < 60000 ? (int)action->milliseconds : 60000);
        } else {
            tg_lane_driver lanes[TG_MAX_LANES];
            pthread_t threads[TG_MAX_LANES];
            size_t started = 0;
            for (; started < action->lanes; ++started) {
                lanes[started] = *driver;
                lanes[started].lane = started + 1;
                if (pthread_create(&threads[started], NULL, tg_lane_drive, &lanes[started]) != 0)
                    break;
            }
            while (started > 0)
                pthread_join(threads[--started], NULL);
        }
    }
    return NULL;
}

/* Drives a checker to its end and gives the findings. Whatever stops it early leaves them unjudged. */
static inline tg_status tg_checker_run(tg_checker *checker, tg_perform perform, void *context,
                                       tg_findings **findings, tg_error **error) {
    tg_lane_driver driver = {checker, perform, context, 0};
    if (perform)
        tg_lane_drive(&driver);
    return tg_checker_finish(checker, findings, error);
}

/* NOLINTEND(modernize-use-nullptr) */

#ifdef __cplusplus
}
#endif

#endif
