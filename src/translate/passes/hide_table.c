/* Mesa indexes a short table by choosing among its constants, and may then lose the sign of a zero:
 * see hide_choices.c. So the icb is stored with a bias that leaves no zero in it, and each load
 * takes the bias off in a way that the driver cannot fold back into the table. */
#include "translate/passes/passes.h"

/* There are more candidates than words, so one of them suits. */
static uint32_t choose_bias(const ir *b, const il_program *program)
{
    uint32_t count = program->immediates.count * IL_COMPONENTS, bias = 0;
    bool *makes_zero = ARENA_NEW(b->memory, bool, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = program->immediates.items[i / IL_COMPONENTS].components[i % IL_COMPONENTS];
        uint32_t unfit = -word & ~SIGN_BIT;
        if (unfit <= count)
            makes_zero[unfit] = true;
    }
    while (makes_zero[bias])
        bias++;
    return bias;
}

const ir *hide_table_pass(const ir *from, pass_context *context)
{
    uint32_t bias = choose_bias(from, context->program);
    ir_rewriter r = {.from = from};
    for (ir_walk at = {0}; ir_step(from, &at);) {
        if (!ir_accesses_space(at.node, IR_SPACE_IMMEDIATE))
            continue;
        ir_value biased = ir_copy(ir_advance(&r, at.value));
        ir_replace(&r, ir_sub(r.to, biased, ir_opaque(r.to, ir_u32(r.to, bias))));
        r.to->properties.table_bias = bias;
    }
    return ir_end_rewrite(&r);
}
