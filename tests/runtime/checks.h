/* What the cmocka tests of the runtime share. */
#pragma once

#include "driver.h"
#include "support.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define MUST(condition) assert_true((condition) || explain())

/* Prints CAL's error, and returns false. */
bool explain(void);

/* An open device, with two contexts and triple_source loaded in each. */
extern struct rig {
    CALdevice device;
    CALcontext contexts[2];
    kernel triples[2];
    buffer constants; /* they count from 7 */
} rig;

/* Returns false on failure. */
bool rig_open(void);
/* A cmocka teardown. It fails if the validation layer found anything or an object was left, and
 * takes off the driver's disguises. */
int rig_close(void **state);

/* A local buffer that counts from `first`. */
buffer counting(CALuint rows, uint32_t first);
buffer zeros(CALuint rows);
CALevent triple(int context, buffer input, buffer output);
/* The buffer holds what triple() makes of one that counts from `first`. */
void expect_tripled(buffer output, uint32_t first);

/* Runs the function in a child process, which must not inherit an open CAL. */
pid_t spawn(bool (*function)(int), int argument);
void expect_success(pid_t child);
