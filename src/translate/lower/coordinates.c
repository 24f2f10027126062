/* Kernels address textures with floats that they made from integers. Conversions are among a GPU's
 * slowest instructions, so the integers are recovered where that gives the very same texel. The
 * builder does so for small integers. Any other can be clamped first, since a texel is. */
#include "translate/ir/offsets.h"
#include "translate/lower/floats.h"

enum {
    /* Stands for any integer beyond it. With all terms added it is still outside every resource. */
    FAR_OUTSIDE = IR_LARGEST_EXACT,
};

_Static_assert(FAR_OUTSIDE - IR_MAX_TERMS * IR_LARGEST_TERM > KERNEL_SMALL_EXTENT, "see above");

ir_value nearest_texel(lowering *l, ir_value coordinate, int32_t offset_halves, ir_value size)
{
    ir *b = l->ir;
    ir_value last = ir_sub_k(b, size, 1);
    if (l->variant->large_extents || l->variant->exact) {
        if (offset_halves)
            coordinate = float_add(l, coordinate, ir_f32(b, offset_halves / 2.0));
        /* Above zero, truncating is rounding down. */
        ir_value inside = ir_fmin_k(b, ir_fmax_k(b, coordinate, 0), 0x1p31);
        return ir_umin(b, ir_ftou(b, IR_U32, inside), last);
    }

    b->nodes.items[last].largest = INT32_MAX; /* no resource is empty */
    ir_offset found = ir_split_float(b, coordinate);
    if (!found.is_known) {
        /* Whole offsets are added afterwards, so that neighbours share one conversion. */
        if (offset_halves & 1)
            coordinate = ir_fadd_k(b, coordinate, 0.5);
        ir_value near = ir_fmin_k(b, ir_fmax_k(b, coordinate, -FAR_OUTSIDE), FAR_OUTSIDE);
        found = (ir_offset){.base = ir_ftos(b, IR_U32, ir_floor(b, near))};
        offset_halves &= ~1;
    } else if (found.base && found.is_signed) {
        found.base = ir_smax_k(b, ir_smin_k(b, found.base, FAR_OUTSIDE), (uint32_t)-FAR_OUTSIDE);
    } else if (found.base) {
        found.base = ir_umin_k(b, found.base, FAR_OUTSIDE);
    }
    ir_value texel = ir_add_halves(b, found.base, found.halves + offset_halves);
    return ir_smax_k(b, ir_smin(b, texel, last), 0);
}
