/* What the examples share: the steps that hello.c spells out. Any failure ends the program. */
#pragma once

#include <cal.h>
#include <cal_ext.h>

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __MINGW_PRINTF_FORMAT
#define PRINTF_LIKE(string, first) __attribute__((format(__MINGW_PRINTF_FORMAT, string, first)))
#else
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#endif

/* ---- The program ---- */

/* The one number that an example takes on its command line. */
typedef struct argument {
    const char *meaning;
    CALuint fallback, least, most;
} argument;

/* Reads the argument and calls calInit. */
CALuint example_start(int argc, char **argv, argument expected);
/* Calls calShutdown, frees all that allocate() gave and prints the summary. Returns 0. */
int example_finish(const char *summary, ...) PRINTF_LIKE(1, 2);
_Noreturn void fail(const char *reason, ...) PRINTF_LIKE(1, 2);

#define CHECK(call) check_result(call, #call)
void check_result(CALresult result, const char *call);
/* Fails at the first 32-bit word that differs. */
void expect_words(const char *what, const void *actual, const void *expected, size_t count);

/* Zeroed and page-aligned. */
void *allocate(size_t count, size_t size);
/* The same numbers in every run. */
uint32_t random_word(void);
uint32_t *random_words(size_t count);
double seconds(void);

/* ---- Devices ---- */

typedef struct gpu {
    CALdevice device;
    CALcontext context;
    CALdeviceattribs attribs;
} gpu;

gpu gpu_open(CALuint ordinal);
/* The same device, through another context. */
gpu gpu_new_context(const gpu *first);
void gpu_wait(const gpu *on, CALevent event);

/* Stores an extension's function in the function pointer at `function`. */
void load_extension(void *function, CALextid extension, const char *name);

/* ---- Memory ---- */

typedef struct buffer {
    CALresource resource;
    CALmem mem;
    CALformat format;
    CALuint width, height;
} buffer;

/* In the GPU's memory, for i# and o#. */
buffer buffer_2d(const gpu *on, CALformat format, CALuint width, CALuint height);
/* In the GPU's memory, for g[] and uav#. */
buffer buffer_linear(const gpu *on, CALformat format, CALuint count);
/* In the host's memory. */
buffer buffer_remote(const gpu *on, CALformat format, CALuint width, CALuint height);
/* The same resource, as another context sees it. */
buffer buffer_share(buffer shared, const gpu *with);

/* On the host's side, rows have no gaps between them. */
void buffer_write(buffer to, const void *data);
void *buffer_read(buffer from);
CALevent buffer_copy(const gpu *on, buffer from, buffer to);

/* ---- Kernels ---- */

/* Declarations that many kernels need. The input takes coordinates in elements. */
#define IL_POSITION "dcl_input_position_interp(linear_noperspective) v0.xy__\n"
#define IL_INPUT(n) \
    "dcl_resource_id(" #n ")_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n"

typedef struct kernel {
    CALcontext context;
    CALmodule module;
    CALfunc func;
    buffer constants; /* cb0, once it is set */
} kernel;

kernel kernel_load(const gpu *on, const char *source);
void kernel_bind(const kernel *k, const char *name, buffer memory);
/* Rewrites cb0, of up to 16 vectors. Launches that are already queued keep the old values. */
void kernel_set_constants(const gpu *on, kernel *k, const void *values, size_t size);

/* A compute kernel's launch as a row of groups. */
CALprogramGrid kernel_grid(const kernel *k, CALuint group_size, CALuint group_count);
/* These queue a launch and return its event. */
CALevent kernel_run_grid(const kernel *k, CALuint group_size, CALuint group_count);
CALevent kernel_run_pixels(const kernel *k, CALuint width, CALuint height);
