/* The marks by which a fast shader hands suspect threads to the literal one. Where threads
 * cooperate, one mark stands for the whole group. */
#include "translate/lower/lower.h"

typedef struct mark {
    place dword;
    ir_value bit;
} mark;

static ir_value box_size(lowering *l, unsigned axis)
{
    return ir_leaf(l->ir, IR_GROUP_COUNT, IR_U32, axis);
}

static mark own_mark(lowering *l)
{
    ir *b = l->ir;
    ir_value index = ir_u32(b, 0);
    for (unsigned axis = 3; axis-- > 0;) {
        index = ir_mul(b, index, box_size(l, axis));
        index = ir_add(b, index, ir_leaf(b, IR_GROUP_ID, IR_U32, axis));
    }
    if (!l->cooperates) {
        index = ir_mul_k(b, index, variant_threads(l->variant));
        index = ir_add(b, index, local_index(l));
    }
    ir_value marks = address_parameter(l, PARAMETER_REDO_MARKS, 0);
    place dword = device_place(l, marks, ir_udiv_k(b, index, 32), 4);
    return (mark){dword, ir_shl(b, ir_u32(b, 1), ir_umod_k(b, index, 32))};
}

void mark_suspect_threads(lowering *l)
{
    ir *b = l->ir;
    ir_if(b, ir_leaf(b, IR_SUSPECT, IR_BOOL, 0));
    mark own = own_mark(l);
    update_place(l, own.dword, IL_ACCESS_OR, own.bit, 0);
    ir_value size = address_parameter(l, PARAMETER_REDO_SIZE, 0);
    for (unsigned axis = 0; axis < 3; axis++)
        store_place(l, device_place(l, size, ir_u32(b, axis), 4), broadcast(box_size(l, axis)));
    ir_end_if(b);
}

void start_marked_threads(lowering *l)
{
    ir *b = l->ir;
    mark own = own_mark(l);
    ir_if(b, ir_not(b, ir_eq_k(b, ir_and(b, load_place(l, own.dword).lanes[0], own.bit), 0)));
    if (l->cooperates) {
        ir_leaf(b, IR_BARRIER, IR_VOID, IR_ORDERS_GROUP);
        own.dword.valid = ir_eq_k(b, local_index(l), 0);
    }
    update_place(l, own.dword, IL_ACCESS_AND, ir_xor_k(b, own.bit, UINT32_MAX), 0);
}
