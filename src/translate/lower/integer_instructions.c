/* The instructions that read 32-bit integers, as opcodes.def defines them. */
#include "translate/lower/families.h"

static ir_value high_product(ir *b, ir_value x, ir_value y, ir_op extend)
{
    ir_value wide = ir_apply(b, extend, IR_U64, x, 0, 0);
    return ir_part(b, ir_mul(b, wide, ir_apply(b, extend, IR_U64, y, 0, 0)), 1);
}

static ir_value lower_24_bit(ir *b, il_opcode opcode, ir_value x, ir_value y, ir_value z)
{
    bool is_signed =
        opcode == IL_OP_IMUL24 || opcode == IL_OP_IMAD24 || opcode == IL_OP_IMUL24_HIGH;
    x = is_signed ? sign_extend_bits(b, x, 24) : ir_and_k(b, x, 0xffffff);
    y = is_signed ? sign_extend_bits(b, y, 24) : ir_and_k(b, y, 0xffffff);
    if (opcode == IL_OP_IMUL24_HIGH || opcode == IL_OP_UMUL24_HIGH)
        return high_product(b, x, y, is_signed ? IR_SIGN_EXTEND : IR_RESIZE);
    return z ? ir_add(b, ir_mul(b, x, y), z) : ir_mul(b, x, y);
}

static ir_value divide(ir *b, ir_op op, ir_value x, ir_value y)
{
    ir_value quotient = ir_apply(b, op, IR_U32, x, ir_umax_k(b, y, 1), 0);
    return ir_select(b, ir_eq_k(b, y, 0), ir_u32(b, UINT32_MAX), quotient);
}

static ir_value count(ir *b, ir_value x)
{
    return ir_and_k(b, x, 31);
}

static ir_value leading_zeros(ir *b, ir_value x)
{
    ir_value zeros = ir_sub(b, ir_u32(b, 31), ir_highest_bit(b, x));
    return ir_select(b, ir_eq_k(b, x, 0), ir_u32(b, UINT32_MAX), zeros);
}

static ir_value field_mask(ir *b, ir_value width, ir_value offset)
{
    ir_value ones = ir_sub_k(b, ir_shl(b, ir_u32(b, 1), count(b, width)), 1);
    return ir_shl(b, ones, count(b, offset));
}

static ir_value blend(ir *b, ir_value mask, ir_value ones, ir_value zeros)
{
    return ir_xor(b, zeros, ir_and(b, mask, ir_xor(b, ones, zeros)));
}

static ir_value extract_signed(ir *b, ir_value width, ir_value offset, ir_value x)
{
    ir_value above = count(b, ir_sub(b, ir_u32(b, 0), width));
    ir_value field = ir_sshr(b, ir_shl(b, ir_sshr(b, x, count(b, offset)), above), above);
    return ir_select(b, ir_eq_k(b, count(b, width), 0), ir_u32(b, 0), field);
}

static ir_value byte_of(ir *b, ir_value word, unsigned byte)
{
    return ir_and_k(b, ir_ushr_k(b, word, (uint64_t)byte * 8), 255);
}

static ir_value byte_distance(ir *b, ir_value x, ir_value y)
{
    ir_value sum = ir_u32(b, 0);
    for (unsigned byte = 0; byte < 4; byte++) {
        ir_value first = byte_of(b, x, byte), second = byte_of(b, y, byte);
        sum = ir_add(b, sum, ir_sub(b, ir_umax(b, first, second), ir_umin(b, first, second)));
    }
    return sum;
}

/* Halves first, so that no byte carries into the next. */
static ir_value byte_average(ir *b, ir_value x, ir_value y, ir_value round)
{
    ir_value differing = ir_xor(b, x, y);
    ir_value down = ir_add(b, ir_and(b, x, y), ir_and_k(b, ir_ushr_k(b, differing, 1), 0x7f7f7f7f));
    return ir_add(b, down, ir_and_k(b, ir_and(b, differing, round), 0x01010101));
}

ir_value lower_integer_component(lowering *l, unsigned component)
{
    ir *b = l->ir;
    il_opcode opcode = l->instruction->opcode;
    ir_value in[IL_MAX_SOURCES] = {0};
    for (unsigned i = 0; i < il_source_count(opcode); i++)
        in[i] = source_word(l, i, component);
    ir_value x = in[0], y = in[1], z = in[2];
    switch (opcode) {
    case IL_OP_INEGATE: return ir_sub(b, ir_u32(b, 0), x);
    case IL_OP_IADD: return ir_add(b, x, y);
    case IL_OP_ISUB: return ir_sub(b, x, y);
    case IL_OP_IMIN: return ir_smin(b, x, y);
    case IL_OP_IMAX: return ir_smax(b, x, y);
    case IL_OP_UMIN: return ir_umin(b, x, y);
    case IL_OP_UMAX: return ir_umax(b, x, y);
    case IL_OP_IMUL:
    case IL_OP_UMUL: return ir_mul(b, x, y);
    case IL_OP_IMAD:
    case IL_OP_UMAD: return ir_add(b, ir_mul(b, x, y), z);
    case IL_OP_IMUL_HIGH: return high_product(b, x, y, IR_SIGN_EXTEND);
    case IL_OP_UMUL_HIGH: return high_product(b, x, y, IR_RESIZE);
    case IL_OP_IMUL24:
    case IL_OP_UMUL24:
    case IL_OP_IMAD24:
    case IL_OP_UMAD24:
    case IL_OP_IMUL24_HIGH:
    case IL_OP_UMUL24_HIGH: return lower_24_bit(b, opcode, x, y, z);
    case IL_OP_UDIV: return divide(b, IR_UDIV, x, y);
    case IL_OP_UMOD: return divide(b, IR_UMOD, x, y);
    case IL_OP_ICARRY: return ir_or_zero(b, ir_ult(b, ir_add(b, x, y), x), ir_u32(b, 1));
    case IL_OP_IBORROW: return ir_or_zero(b, ir_ult(b, x, y), ir_u32(b, 1));
    case IL_OP_IEQ: return ir_eq(b, x, y);
    case IL_OP_INE: return ir_not(b, ir_eq(b, x, y));
    case IL_OP_ILT: return ir_slt(b, x, y);
    case IL_OP_IGE: return ir_not(b, ir_slt(b, x, y));
    case IL_OP_ULT: return ir_ult(b, x, y);
    case IL_OP_UGE: return ir_not(b, ir_ult(b, x, y));
    case IL_OP_ITOF: return ir_stof(b, IR_F32, x);
    case IL_OP_UTOF: return ir_utof(b, IR_F32, x);

    case IL_OP_INOT: return ir_xor_k(b, x, UINT32_MAX);
    case IL_OP_IAND:
    case IL_OP_AND: return ir_and(b, x, y);
    case IL_OP_IOR: return ir_or(b, x, y);
    case IL_OP_IXOR: return ir_xor(b, x, y);
    case IL_OP_ISHL: return ir_shl(b, x, count(b, y));
    case IL_OP_ISHR: return ir_sshr(b, x, count(b, y));
    case IL_OP_USHR: return ir_ushr(b, x, count(b, y));
    case IL_OP_ICBITS: return ir_bit_count(b, x);
    case IL_OP_FFB_LO: return ir_lowest_bit(b, x);
    case IL_OP_FFB_HI: return leading_zeros(b, x);
    case IL_OP_FFB_SHI: return leading_zeros(b, ir_xor(b, x, ir_sshr_k(b, x, 31)));
    case IL_OP_UBIT_REVERSE: return ir_bit_reverse(b, x);
    case IL_OP_BFM: return field_mask(b, x, y);
    case IL_OP_BFI: return blend(b, x, y, z);
    case IL_OP_IBIT_EXTRACT: return extract_signed(b, x, y, z);
    case IL_OP_UBIT_EXTRACT:
        return ir_and(b, ir_ushr(b, z, count(b, y)), field_mask(b, x, ir_u32(b, 0)));
    case IL_OP_UBIT_INSERT: return blend(b, field_mask(b, x, y), ir_shl(b, z, count(b, y)), in[3]);
    case IL_OP_BITALIGN: return ir_funnel_shift(b, x, y, count(b, z));
    case IL_OP_BYTEALIGN: return ir_funnel_shift(b, x, y, count(b, ir_shl_k(b, z, 3)));

    case IL_OP_SAD: return ir_add(b, byte_distance(b, x, y), z);
    case IL_OP_SADHI: return ir_add(b, ir_shl_k(b, byte_distance(b, x, y), 16), z);
    case IL_OP_U4LERP: return byte_average(b, x, y, z);
    case IL_OP_F162F: return float_result(l, ir_as_float(b, float_from_half(b, x)));
    default: return ir_utof(b, IR_F32, byte_of(b, x, opcode - IL_OP_UNPACK0));
    }
}

ir_vector lower_media_vector(lowering *l)
{
    ir *b = l->ir;
    bool packs = l->instruction->opcode == IL_OP_F_2_U4;
    ir_value sum = packs ? ir_u32(b, 0) : source_word(l, 2, 0);
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        ir_value x = source_word(l, 0, component), part;
        if (packs)
            part = ir_shl_k(b, ir_and_k(b, float_to_integer(l, float_operand(l, x), false), 255),
                            (uint64_t)component * 8);
        else
            part = byte_distance(b, x, source_word(l, 1, component));
        sum = ir_add(b, sum, part);
    }
    return broadcast(sum);
}
