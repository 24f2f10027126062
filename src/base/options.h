/* The CALVK_* environment variables, as options.def declares them. */
#pragma once

#include "base/util.h"

#include <stdio.h>

/* The values of the CHOICE options that have more than an off and an on. */
enum {
    OPTION_TARGET_RV670,
    OPTION_TARGET_RV770,
    OPTION_TARGET_CYPRESS,
    OPTION_TARGET_CAYMAN,
};
enum {
    OPTION_MATH_FAST,
    OPTION_MATH_EXACT,
    OPTION_MATH_NATIVE,
};
enum {
    OPTION_FUNC_INFO_COMMON,
    OPTION_FUNC_INFO_1_4,
    OPTION_FUNC_INFO_2_0,
    OPTION_FUNC_INFO_2_3,
    OPTION_FUNC_INFO_8_95,
};
enum {
    OPTION_DOUBLES_ALWAYS,
    OPTION_DOUBLES_NATIVE,
};
enum {
    OPTION_TUNING_AUTO,
    OPTION_TUNING_GPU,
    OPTION_TUNING_NVIDIA,
    OPTION_TUNING_AMD,
    OPTION_TUNING_INTEL,
    OPTION_TUNING_NVK,
};
enum {
    OPTION_WATCHDOG_AUTO,
    OPTION_WATCHDOG_ON,
    OPTION_WATCHDOG_OFF,
};
enum {
    OPTION_STAGING_AUTO,
    OPTION_STAGING_ALWAYS,
};

enum {
    OPTION_TEXT_SIZE = 1024
};

typedef struct options {
#define TEXT(field, ...) char field[OPTION_TEXT_SIZE];
#define CHOICE(field, ...) uint32_t field;
#define NUMBER(field, ...) uint32_t field;
#define VERSION(field, ...) uint32_t field[3];
#include "base/options.def"
#undef TEXT
#undef CHOICE
#undef NUMBER
#undef VERSION
} options;

/* One row of the table, for those who present it. */
typedef struct option_info {
    const char *variable;
    const char *values; /* a placeholder, the choices between bars, or a range as 1..9 */
    const char *fallback;
    const char *help;
} option_info;

/* The first call reads the environment, and takes the default for a bad value without a word. */
const options *options_get(void);
/* Reads the environment again. Warns of CALVK_* names that mean nothing. For a bad value, takes
 * the default, sets the error and returns false. No other thread may be using the options. */
bool options_reload(void);
/* The same without the warnings, for a tool whose program will give them at calInit. */
bool options_reload_quietly(void);

/* Sets a variable in this process's environment, for whichever library reads the options next. */
bool options_export(const char *variable, const char *value);

/* The rows in order; NULL after the last. */
const option_info *options_describe(size_t index);
/* Writes the table as part of a --help text. */
void options_write_help(FILE *stream);
/* Writes docs/options.md. */
void options_write_manual(FILE *stream);
