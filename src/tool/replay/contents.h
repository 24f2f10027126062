/* A resource during a replay: what it should hold, and how that compares with what it does. */
#pragma once

#include "base/util.h"

/* What the 32-bit channels of a format are taken for. */
typedef enum number_kind {
    NUMBERS_AS_DECLARED,
    NUMBERS_AS_FLOATS,  /* in integer formats */
    NUMBERS_AS_DOUBLES, /* in any format with two or four of them */
} number_kind;

typedef struct contents {
    uint32_t width, height, pitch;
    uint8_t format;
    number_kind taken_as;
    bool is_local; /* so its mapping ends at the unmap */
    size_t size;
    uint8_t *expected; /* NULL until it is needed */
    uint8_t *visible;  /* the mapping, or the caller's memory; NULL when there is neither */
    void *block;       /* what holds the caller's memory, if the resource is in that */
} contents;

/* These fail, and set the error, for a range outside the resource or when memory runs out. */
bool contents_lay_out(contents *self, uint32_t width, uint32_t height, uint32_t format,
                      bool is_callers);
bool contents_expect(contents *self, uint64_t offset, const void *bytes, uint32_t size);
/* Stores in the visible memory too. */
bool contents_write(contents *self, uint64_t offset, const void *bytes, uint32_t size);
void contents_free(contents *self);

/* Counts the elements that differ, and describes the first. Floats may differ by `tolerance` times
 * the larger, or times 1. The visible memory is then corrected, so that later work starts from the
 * recorded data. */
bool contents_compare(contents *self, double tolerance, uint64_t *differing, char *first,
                      size_t room);
