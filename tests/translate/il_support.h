/* Helpers for the tests of the IL front end. */
#pragma once

#include "base/error.h"
#include "translate/il/program.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A growing string. All zero is empty. */
typedef struct text {
    char *bytes;
    size_t size, capacity;
} text;

void text_add(text *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void text_free(text *buffer);

/* Parses for Evergreen, and fails the test if that fails. */
il_program *must_parse(const char *source);
/* Checks that the source is refused at "line:column", with `cause` in the message's first line. */
void must_refuse(const char *source, const char *location, const char *cause);
/* Adds every field of an instruction that differs from its default, but not its location. */
void describe_instruction(text *buffer, const il_instruction *instruction);
const il_binding *binding_named(const il_program *program, const char *name);
