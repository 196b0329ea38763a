/* Options, by name. One set serves every call, and each call reads those that concern it.
 *
 * Calls that work in a workspace also read its `.truegreen/config.toml`; what is set here wins, and lists
 * are joined. Wherever options are taken, NULL means the defaults. See core.h for the conventions.
 */
#ifndef TRUEGREEN_OPTIONS_H
#define TRUEGREEN_OPTIONS_H

#include <truegreen/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tg_options tg_options;

TG_API tg_status tg_options_new(tg_options **options, tg_error **error);
TG_API void tg_options_free(tg_options *options);

/* Each setter fails with TG_ERROR_ARGUMENT for an unknown name, the wrong type or a value out of range. */
TG_API tg_status tg_options_set_bool(tg_options *options, tg_str name, bool value, tg_error **error);
TG_API tg_status tg_options_set_int(tg_options *options, tg_str name, int64_t value, tg_error **error);
TG_API tg_status tg_options_set_duration(tg_options *options, tg_str name, int64_t milliseconds,
                                         tg_error **error);
TG_API tg_status tg_options_set_text(tg_options *options, tg_str name, tg_str value, tg_error **error);
/* Appends to a list. */
TG_API tg_status tg_options_add_text(tg_options *options, tg_str name, tg_str value, tg_error **error);
/* Sets an option of any type, or appends to a list, from its command-line spelling: "true", "3", "30s". */
TG_API tg_status tg_options_parse(tg_options *options, tg_str name, tg_str value, tg_error **error);

typedef enum tg_option_type {
    TG_OPTION_BOOL = 0,
    TG_OPTION_INT = 1,
    TG_OPTION_DURATION = 2,
    TG_OPTION_TEXT = 3,
    TG_OPTION_LIST = 4
} tg_option_type;

typedef struct tg_option_info {
    tg_str name;
    tg_str default_value; /* in its command-line spelling */
    tg_str value_name;    /* such as "FILE", or the allowed values, as "fail|pass" */
    tg_str commands;      /* the commands that have it as a flag, separated by commas */
    tg_str help;
    tg_option_type type;
    bool in_settings; /* whether the settings file may hold it */
} tg_option_info;

/* Describes the options that exist. The text is static; any thread. */
TG_API size_t tg_option_info_count(void);
TG_API size_t tg_option_info_get(size_t first, tg_option_info *out, size_t count, size_t stride);

#ifdef __cplusplus
}
#endif

#endif
