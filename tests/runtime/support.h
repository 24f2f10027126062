/* Short ways to use CAL. Each returns false if a call fails, and calGetErrorString then says why.
 * Every buffer holds UINT_4 elements, in rows of WIDTH. */
#pragma once

#include <cal.h>
#include <cal_ext.h>
#include <cal_private_ext.h>
#include <calvk.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OK(call) ((call) == CAL_RESULT_OK)

enum {
    WIDTH = 64,
    ROW_WORDS = 4 * WIDTH,
    ROW_BYTES = 4 * ROW_WORDS,
    LARGE_ROWS = 256, /* enough for a transfer queue */
};

extern struct extensions {
    PFNCALRESCREATE2D wrap;
    PFNCALCTXWAITFOREVENTS wait;
    PFNCALVKMEMCOPYPEER copy_peer;
} extensions;

/* calInit, and the extensions. */
bool start(void);
bool find_function(void *function, unsigned extension, const char *name);

typedef struct buffer {
    CALresource resource;
    CALuint rows;
} buffer;

bool buffer_local(buffer *created, CALdevice device, CALuint rows);
bool buffer_remote(buffer *created, CALdevice *devices, CALuint count, CALuint rows);
bool buffer_wrap(buffer *created, CALdevice device, void *memory, CALuint rows);
bool buffer_map(buffer mapped, uint32_t **words);
/* Word i becomes first + i. */
bool buffer_count_from(buffer filled, uint32_t first);
bool buffer_copy(CALcontext context, buffer from, buffer to, CALevent *event);

typedef struct kernel {
    CALcontext context;
    CALmodule module;
    CALfunc entry;
    CALmem mems[4];
    unsigned mem_count;
} kernel;

/* o0 = 3 * i0 + cb0[0] */
extern const char triple_source[];

bool kernel_load(kernel *loaded, CALcontext context, const char *source);
/* A binding lasts until the next launch has been issued. */
bool kernel_bind(kernel *bound, const char *name, buffer memory);
bool kernel_unbind(kernel *bound);
bool kernel_run_pixels(kernel *run, CALdomain domain, CALevent *event);
/* A group of WIDTH threads for each row. */
CALprogramGrid kernel_grid(const kernel *run, CALuint rows);
bool kernel_run_rows(kernel *run, CALuint rows, CALevent *event);
/* Runs triple_source over the whole output. */
bool kernel_triple(kernel *run, buffer input, buffer constants, buffer output, CALevent *event);
/* Word i of its output, if the input and the constants count from these. */
uint32_t tripled(uint32_t input, uint32_t constants, uint32_t i);

bool event_wait(CALcontext context, CALevent event);
/* Polls until the answer is not that it is pending. */
bool event_poll(CALcontext context, CALevent event);
