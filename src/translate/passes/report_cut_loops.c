/* Old lavapipe allows a thread 65,535 iterations in all, and then runs every loop only once. A
 * shader with loops ends with a short one, and raises a flag for the runtime if that was cut. */
#include "translate/passes/passes.h"

enum {
    WIDEST_VECTOR = 64 /* of the driver, in threads */
};

/* It takes three iterations, as the driver may have moved the second one's addition into the
 * first. */
static void add_test_loop(ir *b)
{
    uint32_t count = ir_new_variable(b, IR_U32, "iterations");
    ir_loop(b);
    ir_loop_carries(b, count);
    ir_value next = ir_add_k(b, ir_get(b, count), 1);
    ir_set(b, count, next);
    ir_break_if(b, ir_ult(b, ir_parameter(b, PARAMETER_OPAQUE, 0, 0), next));
    ir_end_loop(b);

    ir_place flag =
        ir_unit_place(IR_SPACE_ADDRESS, 0, 4, ir_address_parameter(b, PARAMETER_LOOP_CUT, 0));
    flag.condition = ir_not(b, ir_eq_k(b, ir_get(b, count), PARAMETER_OPAQUE_VALUE + 1));
    ir_store_word(b, flag, ir_u32(b, 1));
}

const ir *report_cut_loops_pass(const ir *from, pass_context *context)
{
    (void)context;
    ir_rewriter r = ir_begin_rewrite(from);
    ir *b = r.to;
    b->properties.reports_loop_cut = true;
    /* The driver pads a group to whole vectors, and lets the padding run loops too. With the zeros
     * that it loads, it may use up the real threads' iterations, or overwrite their values. In a
     * group of one, the driver takes every local index for 0. */
    bool padded = b->properties.threads % WIDEST_VECTOR;
    ir_value threads = ir_opaque(b, ir_u32(b, b->properties.threads));
    if (padded) {
        ir_value index =
            b->properties.threads > 1 ? ir_local_index(b) : ir_leaf(b, IR_SUBGROUP_LANE, IR_U32, 0);
        ir_if(b, ir_ult(b, index, threads));
    }
    ir_end_rewrite(&r);
    add_test_loop(b);
    if (padded)
        ir_end_if(b);
    return b;
}
