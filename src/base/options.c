#include "base/options.h"

#include "base/error.h"
#include "base/log.h"
#include "base/system.h"
#include "base/thread.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

typedef struct option {
    option_info info;
    bool (*parse)(const struct option *row, const char *text, void *value);
    size_t offset;
    uint32_t least, most;
} option;

static bool parse_text(const option *row, const char *text, void *value)
{
    if (strlen(text) >= OPTION_TEXT_SIZE)
        return error_set("%s is longer than %d characters", row->info.variable,
                         OPTION_TEXT_SIZE - 1);
    memcpy(value, text, strlen(text) + 1);
    return true;
}

static bool parse_choice(const option *row, const char *text, void *value)
{
    const char *choice = row->info.values;
    for (uint32_t position = 0; *choice; position++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(text) && strncasecmp(choice, text, length) == 0) {
            *(uint32_t *)value = position;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return error_set("%s=%s is not valid; choose one of %s", row->info.variable, text,
                     row->info.values);
}

static bool parse_number(const option *row, const char *text, void *value)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (*end || number < row->least || number > row->most)
        return error_set("%s=%s is not valid; give a whole number from %u to %u",
                         row->info.variable, text, row->least, row->most);
    *(uint32_t *)value = (uint32_t)number;
    return true;
}

static bool parse_version(const option *row, const char *text, void *value)
{
    uint32_t parts[3];
    const char *next = text;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t digits = strspn(next, "0123456789");
        if (!digits || digits > 9 || next[digits] != (i + 1 < COUNT_OF(parts) ? '.' : '\0'))
            return error_set("%s=%s is not valid; give three numbers, as in %s", row->info.variable,
                             text, row->info.fallback);
        parts[i] = (uint32_t)strtoul(next, NULL, 10);
        next += digits + 1;
    }
    memcpy(value, parts, sizeof parts);
    return true;
}

static const option table[] = {
#define TEXT(field, ...) {{__VA_ARGS__}, parse_text, offsetof(options, field), 0, 0},
#define CHOICE(field, ...) {{__VA_ARGS__}, parse_choice, offsetof(options, field), 0, 0},
#define VERSION(field, ...) {{__VA_ARGS__}, parse_version, offsetof(options, field), 0, 0},
#define NUMBER(field, variable, least, most, ...) \
    {{variable, #least ".." #most, __VA_ARGS__},  \
     parse_number,                                \
     offsetof(options, field),                    \
     least,                                       \
     most},
#include "base/options.def"
};

static options current;
static once_guard first_read;

static bool read_environment(void)
{
    options read = {0};
    bool valid = true;
    for (const option *row = table; row < table + COUNT_OF(table); row++) {
        void *value = (char *)&read + row->offset;
        if (row->parse == parse_choice || row->parse == parse_version)
            row->parse(row, row->info.fallback, value);
        const char *text = getenv(row->info.variable);
        if (text && *text)
            valid &= row->parse(row, text, value);
    }
    if (memcmp(&current, &read, sizeof read) != 0)
        current = read;
    return valid;
}

static void read_quietly(void)
{
    /* The first to ask may be a caller on its way to logging the current error. */
    char kept[1024];
    snprintf(kept, sizeof kept, "%s", error_text());
    if (!read_environment())
        error_set("%s", kept);
}

static void warn_of_unknown_names(void)
{
    for (char **entry = environ; entry && *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        bool known = strncasecmp(*entry, "CALVK_", strlen("CALVK_")) != 0;
        for (size_t i = 0; !known && i < COUNT_OF(table); i++)
            known = strlen(table[i].info.variable) == length &&
                    strncmp(*entry, table[i].info.variable, length) == 0;
        if (!known)
            log_warning("%.*s is not an option and has no effect; calvk --help lists the options",
                        (int)length, *entry);
    }
}

const options *options_get(void)
{
    run_once(&first_read, read_quietly);
    return &current;
}

bool options_reload_quietly(void)
{
    run_once(&first_read, read_quietly);
    return read_environment();
}

bool options_reload(void)
{
    bool valid = options_reload_quietly();
    warn_of_unknown_names();
    return valid;
}

const option_info *options_describe(size_t index)
{
    return index < COUNT_OF(table) ? &table[index].info : NULL;
}

bool options_export(const char *variable, const char *value)
{
    return system_set_variable(variable, value) ||
           error_set("out of memory while setting %s", variable);
}
