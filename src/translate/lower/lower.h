/* Lowering: steps of IL become IR, one lane at a time. Registers are IR_U32, cast at each use. */
#pragma once

#include "translate/parameters.h"
#include "translate/passes/passes.h"

#define SIGN_BIT 0x80000000U

typedef struct vector {
    ir_value lanes[IL_LANES];
} vector;

/* An instruction's words. A lane that is 0 is not written; nor is one whose condition fails. */
typedef struct result {
    vector words;
    vector conditions; /* 0 for always */
} result;

enum {
    VARIABLE_SKIP,  /* 0, or the code of the construct that the thread waits to leave */
    VARIABLE_VOTES, /* how many the group has taken */
    VARIABLE_SCRATCH,
    VARIABLE_SCRATCH_HIGH,
    VARIABLE_FIRST_REGISTER,
};

typedef struct lowering {
    const il_program *program;
    const kernel_device *device;
    const kernel_variant *variant;
    step_list steps;
    const bool *holds_double; /* for each half of each r# */
    bool cooperates;          /* threads of a group can observe each other */
    bool redoes;              /* only marked threads run */
    ir *ir;

    uint32_t step;
    const il_instruction *instruction;
    vector fetched[IL_MAX_SOURCES]; /* its sources' registers, so memory is read once */

    global_store_list global_stores;
    ir_value waiting_index; /* of a store that waits for the next */
    vector waiting_words;

    bool *cleared_arrays; /* the x# that the shader's code sets to zero */

    lds_use_list lds_uses;
    uint32_t group_dwords; /* of workgroup memory, with what calvk adds to LDS */
    bool fenced;           /* the kernel has fences */
    bool passes_messages;  /* it also has GDS, or a resource that it reads and writes */
    bool repeats_pixels;   /* threads beyond the domain do as those at its edge */
    bool takes_turns;
    bool reports_loop_cut;
} lowering;

static inline ir_value parameter(lowering *l, parameter_kind kind, uint32_t binding, uint32_t index)
{
    return ir_leaf(l->ir, IR_PARAMETER, IR_U32, parameter_pack(kind, binding, index));
}

static inline ir_value address_parameter(lowering *l, parameter_kind kind, uint32_t binding)
{
    ir_value low = parameter(l, kind, binding, 0);
    return ir_join(l->ir, IR_U64, low, parameter(l, kind, binding, 1));
}

static inline ir_value as_float(ir *b, ir_value word)
{
    return ir_bitcast(b, IR_F32, word);
}

static inline ir_value as_word(ir *b, ir_value value)
{
    return ir_bitcast(b, IR_U32, value);
}

static inline ir_value as_mask(ir *b, ir_value condition)
{
    return ir_select(b, condition, ir_u32(b, UINT32_MAX), ir_u32(b, 0));
}

static inline ir_value or_zero(ir *b, ir_value condition, ir_value word)
{
    return ir_select(b, condition, word, ir_u32(b, 0));
}

static inline ir_value always(ir *b)
{
    return ir_constant(b, IR_BOOL, true);
}

static inline vector broadcast(ir_value word)
{
    return (vector){{word, word, word, word}};
}

/* flow.c */
void lower_kernel(lowering *l);
ir_value thread_is_active(lowering *l);

/* instructions.c */
void begin_instruction(lowering *l, uint32_t index);
/* Applies the instruction's scale and saturation. */
result finish_result(lowering *l, result computed);
result compute_result(lowering *l);
/* Whether the whole group must run the instruction together, idle threads included. */
bool is_collective(const lowering *l, const il_instruction *instruction);
void lower_instruction(lowering *l);

/* variables.c */
const bool *find_double_registers(const il_program *program, arena *memory);
void declare_variables(lowering *l);
uint32_t register_variable(const lowering *l, il_file file, uint32_t number, unsigned lane);
/* A switch's entry, or a counted loop's turns. */
uint32_t construct_variable(const lowering *l, uint32_t depth);
/* A lane of an r# or o#. */
ir_value get_lane(lowering *l, il_file file, uint32_t number, unsigned lane);
void set_lane(lowering *l, il_file file, uint32_t number, unsigned lane, ir_value word);

/* operands.c */
/* A lane of a source of the current instruction, after its swizzle and modifiers. */
ir_value source_word(lowering *l, unsigned source, unsigned lane);
ir_value source_float(lowering *l, unsigned source, unsigned lane);
vector source_vector(lowering *l, unsigned source);
/* Lanes x and y as one value of the source's own type. */
ir_value source_pair(lowering *l, unsigned source);
/* Applies the destination's mask. */
result mask_result(lowering *l, result computed);
void write_result(lowering *l, result computed);
void clear_long_arrays(lowering *l);

/* threads.c */
ir_value local_index(lowering *l);
ir_value flat_group_id(lowering *l);
bool may_repeat_pixels(const lowering *l);
ir_value pixel_is_in_domain(lowering *l);
ir_value pixel_coordinate(lowering *l, unsigned axis);
ir_value system_value(lowering *l, il_file file, uint32_t number, unsigned lane);

/* floats.c: IL's arithmetic in the variant's math mode. */
ir_value float_operand(lowering *l, ir_value word);
ir_value float_result(lowering *l, ir_value value);
ir_value narrow_to_float(lowering *l, ir_value value);
ir_value float_add(lowering *l, ir_value x, ir_value y);
ir_value float_sub(lowering *l, ir_value x, ir_value y);
ir_value float_mul(lowering *l, ir_value x, ir_value y);
ir_value float_plain_mul(lowering *l, ir_value x, ir_value y);
ir_value float_mad(lowering *l, ir_value x, ir_value y, ir_value z, bool ieee);
ir_value float_fma(lowering *l, ir_value x, ir_value y, ir_value z);
ir_value float_div(lowering *l, ir_value x, ir_value y);
ir_value float_rcp(lowering *l, ir_value x);
ir_value float_sqrt(lowering *l, ir_value x);
ir_value float_rsq(lowering *l, ir_value x);
ir_value float_sign(lowering *l, ir_value x);
ir_value float_saturate(lowering *l, ir_value x);
ir_value float_to_integer(lowering *l, ir_value x, bool is_signed);
/* These serve doubles too. */
ir_value float_extreme(lowering *l, ir_value x, ir_value y, bool larger);
ir_value float_fraction(lowering *l, ir_value x);
ir_value float_compare(lowering *l, il_relation relation, ir_value x, ir_value y);
/* `value`, or where `operand` is zero what the instruction's _zeroop asks for. */
ir_value apply_zero_rule(lowering *l, ir_value operand, ir_value value, ir_value largest);

/* fused.c: x * y + z rounded once, on a device that cannot. */
ir_value emulate_double_fma(ir *b, ir_value x, ir_value y, ir_value z);
/* The floats' x * y + z as a double that narrows to the right float. */
ir_value widened_float_fma(ir *b, ir_value x, ir_value y, ir_value z);

/* transcendentals.c */
ir_value float_exp2(lowering *l, ir_value x);
ir_value float_exp(lowering *l, ir_value x);
ir_value float_log2(lowering *l, ir_value x);
ir_value float_sin(lowering *l, ir_value x);
ir_value float_cos(lowering *l, ir_value x);
ir_value float_atan2(lowering *l, ir_value y, ir_value x);

/* halves.c */
typedef enum rounding {
    ROUND_TO_ZERO,
    ROUND_TO_NEAREST,
    ROUND_DOWN,
    ROUND_UP,
} rounding;

ir_value half_from_float(ir *b, ir_value word, rounding mode);
ir_value float_from_half(ir *b, ir_value word);

/* float_instructions.c, integer_instructions.c, pair_instructions.c. The lane functions give a
 * value of any 32-bit type, or a boolean for a mask; or 0 for an instruction that is not theirs. */
ir_value lower_float_lane(lowering *l, unsigned lane);
vector lower_float_vector(lowering *l);
ir_value lower_integer_lane(lowering *l, unsigned lane);
vector lower_media_vector(lowering *l);
vector lower_pair(lowering *l);
/* The lowest `bits` of a word, sign-extended. */
ir_value sign_extend_bits(ir *b, ir_value word, unsigned bits);

/* access.c */

/* A place in memory that is safe to touch where `valid` holds. Elsewhere a load gives 0 and a
 * store or atomic does nothing. */
typedef struct place {
    ir_access access; /* `bytes` is the size of one unit */
    bool fixed;       /* the launch does not write it */
    ir_value base;    /* of device memory: an address. Otherwise: a dword's index. */
    ir_value index;   /* in units from there */
    ir_value valid;
} place;

/* Whether threads may read what others wrote to a binding before a fence. */
bool carries_messages(const lowering *l, uint32_t binding);
/* Unit `index` of a binding; `valid` is left for the caller. */
place binding_place(lowering *l, uint32_t binding, ir_value index, unsigned bytes);
/* The same, checked against the binding's size. */
place checked_binding_place(lowering *l, uint32_t binding, ir_value index, unsigned bytes);
/* Unit `index` of calvk's own device memory, unchecked. */
place device_place(lowering *l, ir_value address, ir_value index, unsigned bytes);
place group_place(lowering *l, ir_value dword);
/* `bytes` of a wide unit, from one of its dwords on. */
place part_of_place(lowering *l, place at, unsigned dword, unsigned bytes);
/* The dword in which a unit starts. */
place enclosing_dword(lowering *l, place at);
/* Units of 1 or 2 bytes are zero-extended; those of 8 or 16 fill more lanes. */
vector load_place(lowering *l, place at);
void store_place(lowering *l, place at, vector words);
/* Whether a result has `count` lanes from `first` on, with no condition. */
bool writes_all(const result *masked, unsigned first, unsigned count);
/* Stores those of four dwords that the result writes. */
void store_masked(lowering *l, place at, result masked);
/* Returns the old dword. */
ir_value update_place(lowering *l, place at, il_access update, ir_value first, ir_value second);
/* Atomically replaces a unit of 4 or 8 bytes by what `compute` makes of it; returns the old one. */
typedef vector word_update(lowering *l, vector old, const void *context);
vector exchange_until_done(lowering *l, place at, word_update *compute, const void *context);
/* Whether the byte address of the current step is always a multiple of 16. */
bool is_slot_aligned(lowering *l, ir_value address);
void group_barrier(lowering *l);

/* elements.c */
const format_info *binding_format(const lowering *l, uint32_t binding);
/* Width or height. */
ir_value binding_extent(lowering *l, uint32_t binding, unsigned axis);
place element_place(lowering *l, uint32_t binding, ir_value x, ir_value y);
place checked_element_place(lowering *l, uint32_t binding, ir_value x, ir_value y);
/* Converted by the binding's format. All lanes are 0 where the place is not valid. */
vector load_element(lowering *l, uint32_t binding, place at);
void store_element(lowering *l, uint32_t binding, place at, vector words);
void store_outputs(lowering *l);

/* global_buffer.c */
vector load_global(lowering *l, uint32_t binding, ir_value index);
void store_global(lowering *l, uint32_t binding, ir_value index, result masked);

/* coordinates.c */
/* The float's whole part, if it was made from a small integer and is not negative; else 0. */
ir_value recover_integer(lowering *l, ir_value value);
/* Point sampling that clamps to the edge, which nearly every kernel asks for. */
ir_value nearest_texel(lowering *l, ir_value coordinate, int32_t offset_halves, ir_value size);

/* textures.c */
vector lower_texture(lowering *l);

/* memory_instructions.c */
vector lower_memory(lowering *l);
vector lower_append(lowering *l);

/* lds.c */
/* Unit `index` of the LDS that starts at byte `offset`, unchecked. */
place lds_place(lowering *l, uint32_t offset, ir_value index, unsigned bytes);
/* Tells the lock-step pass that the current instruction is about to use a byte address. */
void note_lds_use(lowering *l, ir_value address, uint32_t region, il_access access, unsigned size);
vector lower_lds_read(lowering *l);
void lower_lds_write(lowering *l);
void lower_lds_exchange(lowering *l);
/* Whether `condition` holds in any thread. The whole group must get here. */
ir_value group_vote(lowering *l, ir_value condition);
void start_group_memory(lowering *l);
void finish_group_memory(lowering *l);

/* redo.c */
void mark_suspect_threads(lowering *l);
/* Opens an if, for the caller to close. */
void start_marked_threads(lowering *l);

/* shared_registers.c */
vector load_shared_register(lowering *l, uint32_t number);
void store_shared_register(lowering *l, ir_value number, result masked);
bool updates_shared_register(const il_instruction *instruction);
bool shared_update_takes_turns(const lowering *l, const il_instruction *instruction);
void lower_shared_update(lowering *l);
void lower_shared_initialization(lowering *l);
