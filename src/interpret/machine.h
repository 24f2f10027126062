/* The state of a running launch, shared by the interpreter's files. */
#pragma once

#include "interpret/interpret.h"

enum {
    ALL_COMPONENTS = (1 << IL_COMPONENTS) - 1
};

typedef uint64_t thread_mask;

typedef enum block_kind {
    BLOCK_IF = 1 << 0,
    BLOCK_LOOP = 1 << 1,
    BLOCK_SWITCH = 1 << 2,
    BLOCK_FUNCTION = 1 << 3,
} block_kind;

/* A block that a wavefront is inside, and the threads that wait for a later part of it. */
typedef struct open_block {
    block_kind kind;
    uint32_t call_depth;  /* inside it; main is at 0 */
    uint32_t opener, end; /* instruction numbers */
    thread_mask pending;  /* wait for the else, their case or the loop's next iteration */
    thread_mask left;     /* wait for the block to close */
    /* For each thread, the iterations that remain of a counted loop, or the label of its case. */
    uint32_t progress[IL_WAVEFRONT_SIZE];
} open_block;

typedef struct output_register {
    il_vector value;
    const il_instruction *writers[IL_COMPONENTS];
    vector_bound bounds;
} output_register;

typedef struct thread_state {
    struct machine *machine;
    uint32_t flat_id; /* in the group */
    uint32_t id[3];   /* absolute, or the pixel */
    il_vector *temps;
    il_vector *arrays;
    output_register *outputs;
    il_vector in[IL_MAX_SOURCES]; /* the sources of the current instruction */
    il_vector result;

    /* The rest serves an observer. */
    vector_bound *temp_bounds, *array_bounds;
    vector_estimate estimates[IL_MAX_SOURCES]; /* of `in` */
    vector_bound carried;   /* of the vector that is being loaded, computed or stored */
    bool uncertain_address; /* the address in use may differ on a device */
    bool uncertain_path;    /* a device may have branched or stored differently */
} thread_state;

typedef struct wavefront {
    thread_state *threads;
    thread_mask active;
    thread_mask storing;     /* the threads that exist and are not discarded */
    uint32_t next;           /* instruction number */
    LIST(open_block) blocks; /* main first; empty once the wavefront has finished */
    bool at_barrier;
    uint32_t memory_fences; /* how many it has run that name memory beyond LDS */
} wavefront;

typedef struct machine {
    arena memory;
    const il_program *program;
    const kernel_launch *launch;
    interpret_options options;
    uint64_t steps;
    /* Counts changes to state outside the threads: memory, sr#, counters, and readings of Tmr. */
    uint64_t shared_changes;

    uint32_t group_threads;
    uint32_t array_elements, output_count;
    uint32_t *array_starts; /* for each x#, into a thread's arrays */
    uint32_t *output_slots; /* for each o# binding, into a thread's outputs */

    uint64_t group;
    uint32_t group_id[3];
    uint32_t barriers;
    uint8_t *lds;
    wavefront *wavefronts;
    uint32_t wavefront_count;
    const il_instruction *instruction; /* the current one */
} machine;

static inline bool is_tracked(const thread_state *thread)
{
    return thread->machine->options.observer && !thread->uncertain_path;
}

static inline bool mask_has(thread_mask mask, unsigned thread)
{
    return mask >> thread & 1;
}

/* The x of position `number` in Z order; pass number / 2 for its y. */
static inline uint32_t z_order_coordinate(uint32_t number)
{
    return (number & 1) | (number >> 1 & 2) | (number >> 2 & 4);
}

/* schedule.c */

/* Runs the started wavefronts to their ends. Fails at the step limit, or in an endless loop. */
bool schedule_group(machine *vm);

/* execute.c */

void execute_instruction(machine *vm, wavefront *wave);
/* Stores the o# of a wavefront that has finished. */
void execute_store_outputs(wavefront *wave);

/* flow.c */

void flow_start(machine *vm, wavefront *wave);
/* Moves to the next instruction that some thread may run. Returns NULL when all have finished. */
const il_instruction *flow_fetch(machine *vm, wavefront *wave);
void flow_execute(machine *vm, wavefront *wave);

/* operand.c */

uint32_t operand_select(const il_vector *value, il_select select);
/* The value of the operand's index. */
uint32_t operand_element(const thread_state *thread, const il_operand *operand);
void operand_read_sources(thread_state *thread);
/* Scales, saturates and stores the thread's result. */
void operand_write_result(thread_state *thread);
/* Puts the destination's constants into `value`, and returns a bit for each component it names. */
unsigned operand_apply_mask(const il_operand *destination, il_vector *value);
void operand_init_shared_registers(thread_state *thread);

/* memory.c */

/* Tells the observer, if there is one, after adding who made the access. `component` is the
 * component of the thread's carried bounds that a write stores, or that a read adds to. */
void memory_observe(thread_state *thread, interpret_access access, unsigned component);
/* cb#[element] and g[element]. `components` has a bit for each component to move. */
il_vector memory_load_indexed(thread_state *thread, uint32_t binding, uint32_t element,
                              unsigned components);
void memory_store_indexed(thread_state *thread, uint32_t binding, uint32_t element,
                          unsigned components, il_vector value);
il_vector memory_load_element(thread_state *thread, uint32_t binding, uint32_t x, uint32_t y);
void memory_store_output(thread_state *thread, uint32_t binding, const output_register *output);
/* An instruction of the UAV, LDS or GDS family. */
il_vector memory_execute(thread_state *thread);
il_vector memory_read_owned_lds(thread_state *thread);
void memory_write_owned_lds(thread_state *thread);

/* texture.c */

il_vector texture_execute(thread_state *thread);
/* Whether all right coordinates of a sample or a fetch4 give the same texels and weights. */
bool texture_place_is_certain(const thread_state *thread);

/* tracking.c, in the order of an instruction's stages. Only for threads that are tracked. */

void track_index(thread_state *thread, const il_operand *source);
void track_source(thread_state *thread, unsigned number, il_vector stored);
void track_operation(thread_state *thread);
void track_result(thread_state *thread);
void track_destination(thread_state *thread);
void track_register_write(thread_state *thread, unsigned components);
/* Turns the carried bounds of an element's channels into those of its words. */
void track_encoding(thread_state *thread, const format_info *format, il_vector value);
void track_uncertain_path(thread_state *thread);
