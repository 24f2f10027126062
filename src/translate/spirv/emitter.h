/* What the emitter's files share. */
#pragma once

#include "translate/spirv/emit.h"
#include "translate/spirv/module.h"

typedef struct emitter {
    emit_request request;
    const kernel_shader *shader;
    spirv_module module;
    spirv_id *ids; /* for each node */
    /* Loads of 16 bytes that are typed as two 64-bit words. */
    bool *loads_longs;

    /* Variables, declared when first used. */
    hash_map locals, buffers, fetched;
    spirv_id parameters, local_index, group_id, group_count, suspect, subgroup_lane, subgroup_size,
        group_memory, immediates;
    spirv_id *arrays;
    spirv_id zeros[IR_TYPE_COUNT];
    const uint8_t *foresight; /* on a software device: which nodes the driver may fold */

    bool has_coherent_access; /* so fences must order device memory too */
} emitter;

static inline const ir_node *node_at(const emitter *e, ir_value value)
{
    return &e->request.ir->nodes.items[value];
}

static inline bool has_role(const emitter *e, ir_value value, unsigned role)
{
    return value < e->request.roles.count && e->request.roles.roles[value] & role;
}

static inline ir_type emitted_type(const emitter *e, const ir_node *node)
{
    return e->loads_longs[node - node_at(e, 0)] ? IR_U64X2 : (ir_type)node->type;
}

static inline spirv_id argument_id(const emitter *e, const ir_node *node, unsigned argument)
{
    return e->ids[node->arguments[argument]];
}

static inline spirv_id emit_value(emitter *e, SpvOp op, ir_type type, const uint32_t *words,
                                  size_t count)
{
    return spirv_value(&e->module, SECTION_CODE, op, spirv_type(&e->module, type), words, count);
}

static inline void emit_statement(emitter *e, SpvOp op, const uint32_t *words, size_t count)
{
    spirv_add(&e->module, SECTION_CODE, op, words, count);
}

/* emit_arithmetic.c */
spirv_id emit_constant(emitter *e, const ir_node *node);
uint8_t *find_foresight(const ir *b);
/* The load of 16 bytes whose first or second half a JOIN puts together again, or 0. */
ir_value load_behind_join(const ir *b, const ir_node *node);
spirv_id emit_arithmetic(emitter *e, const ir_node *node);
spirv_id emit_fast_product(emitter *e, const ir_node *node);

/* emit_memory.c */
spirv_id emit_input(emitter *e, const ir_node *node);
/* An argument of a SET or a SELECT. */
spirv_id emit_choice(emitter *e, const ir_node *node, unsigned argument);
spirv_id emit_subgroup_operation(emitter *e, const ir_node *node);
spirv_id emit_variable_access(emitter *e, const ir_node *node);
spirv_id emit_memory_access(emitter *e, const ir_node *node);
void emit_fence(emitter *e, const ir_node *node);
