#include "translate/ir/inputs.h"

ir_value ir_local_index(ir *b)
{
    ir_value index = ir_leaf(b, IR_LOCAL_INDEX, IR_U32, 0);
    b->nodes.items[index].largest = b->properties.threads - 1;
    return index;
}

ir_value ir_group_id(ir *b, unsigned axis)
{
    ir_value in_dispatch = ir_leaf(b, IR_GROUP_ID, IR_U32, axis);
    return ir_add(b, in_dispatch, ir_parameter(b, PARAMETER_FIRST_GROUP, 0, axis));
}

ir_value ir_flat_group_id(ir *b)
{
    ir_value flat = ir_group_id(b, 2);
    for (unsigned axis = 2; axis-- > 0;) {
        flat = ir_mul(b, flat, ir_parameter(b, PARAMETER_GROUP_COUNT, 0, axis));
        flat = ir_add(b, flat, ir_group_id(b, axis));
    }
    return flat;
}

ir_value ir_group_in_dispatch(ir *b)
{
    ir_value flat = ir_u32(b, 0);
    for (unsigned axis = 3; axis-- > 0;) {
        flat = ir_mul(b, flat, ir_leaf(b, IR_GROUP_COUNT, IR_U32, axis));
        flat = ir_add(b, flat, ir_leaf(b, IR_GROUP_ID, IR_U32, axis));
    }
    return flat;
}

/* Adds the sign of the group's id, which is always 0, and for which the builder knows no bounds. An
 * OR would fold into an odd constant, and two XORs would cancel. */
ir_value ir_opaque(ir *b, ir_value value)
{
    ir_type type = ir_type_of(b, value), bits = ir_is_long(type) ? IR_U64 : IR_U32;
    ir_value zero = ir_sshr_k(b, ir_leaf(b, IR_GROUP_ID, IR_U32, 0), 31);
    if (bits == IR_U64)
        zero = ir_resize(b, bits, zero);
    return ir_bitcast(b, type, ir_add(b, zero, ir_bitcast(b, bits, value)));
}

ir_value ir_opaque_false(ir *b, uint32_t key)
{
    return ir_eq_k(b, ir_opaque(b, ir_u32(b, 0)), key);
}
