/* A step store and a session store in memory, behind the calls of truegreen/contract.h. */
#ifndef MEMORY_STORE_H
#define MEMORY_STORE_H

#include <stdlib.h>

#include <truegreen/contract.h>

#define MOST_FIELDS 16

/* A step, or a session: a copy of the fields of the call that wrote it. The first is the session's id. */
typedef struct record {
    struct record *older;
    size_t count;
    tg_field fields[MOST_FIELDS];
    char text[];
} record;

typedef struct memory_store {
    pthread_mutex_t mutex;
    record *newest;
} memory_store;

static tg_str copy_text(tg_str text, char **space) {
    const tg_str copy = {memcpy(*space, text.data, text.size), text.size};
    *space += text.size;
    return copy;
}

static bool add_record(memory_store *store, const tg_action *action) {
    tg_field fields[MOST_FIELDS];
    size_t size = sizeof(record);
    if (action->field_count > MOST_FIELDS)
        return false;
    for (size_t i = 0; i < action->field_count; ++i) {
        memcpy(&fields[i], (const char *)action->fields + i * action->field_stride, sizeof(tg_field));
        size += fields[i].name.size + fields[i].text.size;
    }
    record *added = malloc(size);
    if (!added)
        return false;
    char *space = added->text;
    for (added->count = 0; added->count < action->field_count; ++added->count) {
        tg_field *field = &added->fields[added->count];
        *field = fields[added->count];
        field->name = copy_text(field->name, &space);
        field->text = copy_text(field->text, &space);
    }
    added->older = store->newest;
    store->newest = added;
    return true;
}

/* The newest record of a session, from `from` backwards. */
static const record *find_record(const record *from, tg_str session) {
    while (from && !(from->fields[0].text.size == session.size &&
                     memcmp(from->fields[0].text.data, session.data, session.size) == 0))
        from = from->older;
    return from;
}

static void clear_store(memory_store *store) {
    while (store->newest) {
        record *older = store->newest->older;
        free(store->newest);
        store->newest = older;
    }
}

/* Replies with the newest `n` records of a session, oldest first. */
static void reply_newest(const record *newest, tg_str session, size_t n, tg_checker *checker, size_t lane) {
    size_t rows = 0;
    size_t count = 0;
    for (const record *at = newest; at && rows < n; at = find_record(at->older, session))
        ++rows;
    tg_field *fields = malloc((rows + 1) * sizeof newest->fields);
    for (const record *at = newest; fields && rows > 0; at = find_record(at->older, session)) {
        --rows;
        for (size_t i = 0; i < at->count; ++i) {
            fields[count] = at->fields[i];
            fields[count++].row = rows;
        }
    }
    tg_checker_reply(checker, lane, fields ? TG_REPLY_OK : TG_REPLY_ERROR, tg_cstr(""), fields, count,
                     sizeof *fields, NULL);
    free(fields);
}

static void perform(void *context, tg_checker *checker, size_t lane, const tg_action *action) {
    memory_store *store = context;
    const char *name = action->name.data;
    const tg_str session = tg_action_field(action, "session", 0).text;
    pthread_mutex_lock(&store->mutex);
    if (strcmp(name, "last_n") == 0 || strcmp(name, "get") == 0) {
        const int64_t n = strcmp(name, "get") == 0 ? 1 : tg_action_field(action, "n", 0).integer;
        reply_newest(find_record(store->newest, session), session, (size_t)n, checker, lane);
    } else if (strcmp(name, "exists") == 0) {
        const tg_field exists = tg_int_field("exists", 0, find_record(store->newest, session) != NULL);
        tg_checker_reply(checker, lane, TG_REPLY_OK, tg_cstr(""), &exists, 1, sizeof exists, NULL);
    } else {
        tg_reply_status status = TG_REPLY_OK;
        if (strcmp(name, "append") == 0 || strcmp(name, "update_data") == 0)
            status = add_record(store, action) ? TG_REPLY_OK : TG_REPLY_ERROR;
        else if (strcmp(name, "reset") == 0)
            clear_store(store);
        else if (strcmp(name, "finalize") != 0)
            status = TG_REPLY_UNSUPPORTED; /* ensure_session and reopen */
        tg_checker_reply(checker, lane, status, tg_cstr(""), NULL, 0, 0, NULL);
    }
    pthread_mutex_unlock(&store->mutex);
}

#endif
