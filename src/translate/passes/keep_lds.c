/* In a grid array, a group starts with the LDS that the kernel before left in device memory, and
 * leaves its own there. Otherwise exact math starts LDS at zero. */
#include "translate/passes/passes.h"

/* The group's threads share out the dwords of LDS, and fill or save them. */
static void move_whole_lds(ir *b, const pass_context *context, bool saves)
{
    ir_value end = ir_u32(b, context->program->lds_bytes / 4);
    ir_value dword = ir_counted_loop(b, ir_local_index(b), end, b->properties.threads);
    ir_value stride = ir_udiv_k(b, ir_parameter(b, PARAMETER_KEPT_LDS_STRIDE, 0, 0), 4);
    ir_value first = ir_mul(b, stride, ir_flat_group_id(b));
    ir_place inside = ir_unit_place(IR_SPACE_WORKGROUP, 0, 4, dword);
    ir_place outside =
        ir_unit_place(IR_SPACE_RUNTIME, PARAMETER_KEPT_LDS, 4, ir_add(b, first, dword));
    outside.condition = ir_bool(b, context->variant->keeps_lds);
    ir_store(b, saves ? outside : inside, ir_load(b, saves ? inside : outside));
    ir_end_loop(b);
}

const ir *keep_lds_pass(const ir *from, pass_context *context)
{
    if (!context->program->lds_bytes)
        return from;
    ir_rewriter r = ir_begin_rewrite(from);
    move_whole_lds(r.to, context, false);
    ir_barrier(r.to, IR_ORDERS_LDS);
    ir_end_rewrite(&r);
    if (context->variant->keeps_lds) {
        ir_barrier(r.to, IR_ORDERS_LDS);
        move_whole_lds(r.to, context, true);
    }
    return r.to;
}
