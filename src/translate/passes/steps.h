/* A program with its calls inlined and its control flow reduced to three constructs and one jump.
 * Each construct is closed by a STEP_END. */
#pragma once

#include "translate/il/program.h"

typedef enum step_kind {
    STEP_INSTRUCTION,
    STEP_IF, /* on the condition of its instruction; a case runs if it or an earlier one matched */
    STEP_ELSE,
    STEP_LOOP,
    STEP_BLOCK, /* a function's body or a switch: runs once, and a break may leave it */
    STEP_END,
    STEP_BREAK,
    STEP_CONTINUE,
    STEP_START_COUNT, /* sets the turns left of the counted loop that follows */
    STEP_OUTPUTS,     /* stores every o# */
} step_kind;

typedef enum store_pairing {
    STORE_ALONE,
    STORE_WAITS, /* for the next store to g[] */
    STORE_COMPLETES,
} store_pairing;

typedef struct step {
    const il_instruction *instruction;
    step_kind kind;
    uint32_t depth;  /* how many constructs lie around it */
    uint32_t next;   /* the step after this one, or after the whole of its construct */
    uint32_t target; /* a jump's construct; an if's else or 0 */
    /* A construct that some jump inside it leaves for an outer one. */
    bool escapes;

    /* Of an access to four dwords: its byte address in the first IR, if that was not known to be a
     * multiple of 16; and whether it has since been proved one. */
    uint32_t unaligned_address;
    bool aligned;
    store_pairing pairing;

    /* Set by the lock-step pass. */
    bool barrier;      /* one must come before this instruction, or start each turn of this loop */
    bool synchronizes; /* it is or holds a point that the whole group must reach */
    bool masked;       /* threads would part ways here: all run it, and the idle ones sit out */

    bool masks_jumps; /* of a loop: a thread that jumps sits out the rest of the turn */
} step;

typedef LIST(step) step_list;

/* Step 0 is a block around everything, which a discard leaves. */
step_list inline_functions(const il_program *program, arena *memory);
