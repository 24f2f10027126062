/* What is remembered of each word that a launch may change: its error bound, and enough of who used
 * it to tell whether a later access races with one of them. */
#pragma once

#include "observe/check/prediction.h"

/* Groups run in order, and so do a group's wavefronts between two barriers. If any earlier access
 * is a rival, one of these two is. */
typedef struct history {
    actor first, first_since_barrier;
    bool several; /* more than one thread since the barrier */
} history;

typedef struct cell_state {
    error_bound bound;
    history reads; /* with the writes that changed nothing */
    history changes, atomics;
    actor writer;
    uint64_t written_step;
    uint32_t operations; /* a bit for each il_access of the atomics since the last write */
    bool undefined;      /* LDS or GDS that nothing has written */
} cell_state;

/* What one pass learns for the next. */
typedef enum cell_lesson {
    CELL_CONTENDED = 1 << 0, /* the order of its atomics is open */
    CELL_RACED = 1 << 1,
} cell_lesson;

typedef struct cell {
    cell_state state;
    uint8_t lessons;
    uint8_t size;
    uint8_t space; /* interpret_space */
    uint32_t binding;
    uint64_t offset;
    uint8_t *bytes;
    uint32_t original;
    uint64_t listed;    /* the last era in which it was written */
    uint64_t era;       /* in which `state` began: it lasts a pass, or for LDS a group */
    struct cell *parts; /* the four bytes that stand for a word once a part of it is stored */
} cell;

typedef struct cell_outcome {
    error_bound found; /* by a read or an atomic */
    actor rival;       /* present if the access races with another wavefront's */
    bool misled;       /* earlier answers may have been too sure */
    bool trusted;      /* the answer holds only if all atomics on the word are known */
} cell_outcome;

actor actor_of(const interpret_access *access);
/* `bits` is the cell's share of what a write stores. */
cell_outcome cell_access(cell *word, const interpret_access *access, uint32_t bits);
