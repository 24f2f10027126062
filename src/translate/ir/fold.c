/* Constant folding, identities, and the bounds that prove range checks needless. Float arithmetic
 * that may round is left to the driver, whose denormals and fusing may differ from the host's. */
#include "translate/ir/offsets.h"

static int64_t as_signed(uint64_t bits, ir_type type)
{
    return type == IR_U32 ? (int32_t)bits : (int64_t)bits;
}

bool ir_evaluate(const ir *b, const ir_node *node, const uint64_t arguments[3], uint64_t *result)
{
    ir_type type = ir_type_of(b, node->arguments[0]);
    uint64_t x = arguments[0], y = arguments[1], value;
    int64_t sx = as_signed(x, type), sy = as_signed(y, type);
    switch (node->op) {
    case IR_BITCAST:
    case IR_RESIZE: value = x; break;
    case IR_SIGN_EXTEND: value = (uint64_t)sx; break;
    case IR_PART: value = x >> 32 * (node->detail & 1); break;
    case IR_SELECT: value = x ? y : arguments[2]; break;
    case IR_NOT: value = !x; break;
    case IR_ADD: value = x + y; break;
    case IR_SUB: value = x - y; break;
    case IR_MUL: value = x * y; break;
    case IR_MUL_HIGH: value = x * y >> 32; break;
    case IR_UDIV: value = y ? x / y : 0; break;
    case IR_UMOD: value = y ? x % y : 0; break;
    case IR_BOTH:
    case IR_AND: value = x & y; break;
    case IR_EITHER:
    case IR_OR: value = x | y; break;
    case IR_XOR: value = x ^ y; break;
    case IR_SHL: value = x << (y & 63); break;
    case IR_USHR: value = x >> (y & 63); break;
    case IR_SSHR: value = (uint64_t)(sx >> (y & 63)); break;
    case IR_FUNNEL_SHIFT: value = (x << 32 | y) >> (arguments[2] & 31); break;
    case IR_UMIN: value = MIN(x, y); break;
    case IR_UMAX: value = MAX(x, y); break;
    case IR_SMIN: value = sx < sy ? x : y; break;
    case IR_SMAX: value = sx > sy ? x : y; break;
    case IR_EQ: value = x == y; break;
    case IR_ULT: value = x < y; break;
    case IR_SLT: value = sx < sy; break;
    case IR_HIGHEST_BIT: value = x ? 63U - (unsigned)__builtin_clzll(x) : UINT32_MAX; break;
    default: return false;
    }
    *result = ir_is_long(node->type) ? value : (uint32_t)value;
    return true;
}

static ir_value fold_constants(ir *b, const ir_node *node)
{
    uint64_t arguments[4] = {0}, result;
    for (unsigned i = 0; i < ir_ops[node->op].arguments && node->arguments[i]; i++) {
        if (!ir_is_constant(b, node->arguments[i]))
            return 0;
        arguments[i] = ir_constant_bits(b, node->arguments[i]);
    }
    if (node->op == IR_JOIN && ir_is_long(node->type))
        return ir_constant(b, node->type, arguments[1] << 32 | arguments[0]);
    return ir_evaluate(b, node, arguments, &result) ? ir_constant(b, node->type, result) : 0;
}

/* IL negates a float by its sign bit. Where the result feeds arithmetic, the float operation is
 * free on most hardware; elsewhere it could change a NaN or a denormal. */
ir_op ir_sign_operation(const ir *b, const ir_node *node)
{
    if (node->op == IR_XOR && ir_equals(b, node->arguments[1], SIGN_BIT))
        return IR_FNEG;
    return node->op == IR_AND && ir_equals(b, node->arguments[1], ~SIGN_BIT) ? IR_FABS : IR_NONE;
}

/* The most sign operations to look through, which bounds the recursion. */
static bool has_few_sign_operations(const ir *b, ir_value value)
{
    for (unsigned count = 0; count < 3; count++) {
        if (!ir_sign_operation(b, &b->nodes.items[value]))
            return true;
        value = b->nodes.items[value].arguments[0];
    }
    return false;
}

static ir_value fold_bitcast(ir *b, ir_type type, ir_value value)
{
    ir_node x = *ir_node_at(b, value);
    if (x.type == type)
        return value;
    if (x.op == IR_BITCAST)
        return x.arguments[0];
    ir_op sign = ir_sign_operation(b, &x);
    if (type == IR_F32 && sign && has_few_sign_operations(b, value))
        return ir_apply(b, sign, type, ir_bitcast(b, type, x.arguments[0]), 0, 0);
    return 0;
}

static ir_value fold_join(ir *b, const ir_node *node)
{
    ir_node first = *ir_node_at(b, node->arguments[0]), second = *ir_node_at(b, node->arguments[1]);
    ir_op sign = ir_sign_operation(b, &second);
    if (node->type == IR_F64 && sign && has_few_sign_operations(b, node->arguments[1]))
        return ir_apply(b, sign, IR_F64,
                        ir_join(b, IR_F64, node->arguments[0], second.arguments[0]), 0, 0);

    for (unsigned i = 0; i < 4 && node->arguments[i]; i++) {
        ir_node part = *ir_node_at(b, node->arguments[i]);
        if (part.op != IR_PART || part.detail != i || part.arguments[0] != first.arguments[0])
            return 0;
    }
    ir_type whole = ir_type_of(b, first.arguments[0]);
    if (ir_is_long(whole) && ir_is_long(node->type))
        return ir_bitcast(b, node->type, first.arguments[0]);
    return whole == node->type ? first.arguments[0] : 0;
}

/* IL keeps conditions as masks: turn tests and logic on masks back into booleans. */
static ir_value mask_condition(const ir *b, ir_value value)
{
    const ir_node *node = &b->nodes.items[value];
    bool is_mask = node->op == IR_SELECT && node->type == IR_U32 &&
                   ir_equals(b, node->arguments[1], UINT32_MAX) &&
                   ir_equals(b, node->arguments[2], 0);
    return is_mask ? node->arguments[0] : 0;
}

static ir_value fold_masks(ir *b, const ir_node *node)
{
    ir_value x = mask_condition(b, node->arguments[0]), y = mask_condition(b, node->arguments[1]);
    ir_value condition;
    if (x && node->op == IR_EQ && ir_equals(b, node->arguments[1], 0))
        return ir_not(b, x);
    if (x && node->op == IR_XOR && ir_equals(b, node->arguments[1], UINT32_MAX))
        condition = ir_not(b, x);
    else if (x && y && (node->op == IR_AND || node->op == IR_OR))
        condition = node->op == IR_AND ? ir_both(b, x, y) : ir_either(b, x, y);
    else
        return 0;
    return ir_select(b, condition, ir_u32(b, UINT32_MAX), ir_u32(b, 0));
}

/* All the bits that a value no larger than `largest` can have. */
static uint32_t possible_bits(uint32_t largest)
{
    return largest ? UINT32_MAX >> __builtin_clz(largest) : 0;
}

static ir_value fold_bounded(ir *b, const ir_node *node, uint32_t k)
{
    ir_value value = node->arguments[0];
    ir_node x = *ir_node_at(b, value);
    uint32_t bits = possible_bits(x.largest) & (uint32_t)(UINT64_MAX << x.low_zeros);
    bool power_of_two = k && !(k & (k - 1));
    switch (node->op) {
    case IR_AND: return (bits & k) == bits ? value : bits & k ? 0 : ir_u32(b, 0);
    case IR_MUL_HIGH: return (uint64_t)x.largest * k >> 32 ? 0 : ir_u32(b, 0);
    case IR_EQ:
        if (x.op != IR_SELECT || !ir_is_constant(b, x.arguments[1]) ||
            !ir_is_constant(b, x.arguments[2]))
            return 0;
        if (ir_equals(b, x.arguments[1], k))
            return x.arguments[0];
        return ir_equals(b, x.arguments[2], k) ? ir_not(b, x.arguments[0]) : ir_bool(b, false);
    case IR_UMIN: return x.largest <= k ? value : 0;
    case IR_SMAX: return !k && x.largest <= INT32_MAX ? value : 0;
    case IR_USHR:
        if (!(x.largest >> (k & 31)))
            return ir_u32(b, 0);
        if (x.op != IR_USHR || !ir_is_constant(b, x.arguments[1]))
            return 0;
        return ir_ushr_k(b, x.arguments[0], ir_constant_bits(b, x.arguments[1]) + k);
    case IR_SLT: return k <= INT32_MAX && x.largest < k ? ir_constant(b, IR_BOOL, true) : 0;
    case IR_ULT: return x.largest < k || !k ? ir_constant(b, IR_BOOL, k != 0) : 0;
    case IR_UMOD: return x.largest < k ? value : power_of_two ? ir_and_k(b, value, k - 1) : 0;
    case IR_UDIV:
        if (x.largest < k)
            return ir_u32(b, 0);
        return power_of_two ? ir_ushr_k(b, value, (unsigned)__builtin_ctz(k)) : 0;
    case IR_ADD:
        if (x.op != IR_ADD || !ir_is_constant(b, x.arguments[1]))
            return 0;
        return ir_add_k(b, x.arguments[0], ir_constant_bits(b, x.arguments[1]) + k);
    default: return 0;
    }
}

static ir_value fold_with_constant(ir *b, const ir_node *node)
{
    ir_value x = node->arguments[0], y = node->arguments[1];
    uint64_t k = ir_constant_bits(b, y);
    switch (node->op) {
    case IR_BOTH: return k ? x : y;
    case IR_EITHER: return k ? y : x;
    case IR_MUL: return k == 1 ? x : k ? 0 : y;
    case IR_SUB: return ir_add_k(b, x, 0 - k);
    case IR_ADD:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_USHR:
    case IR_SSHR:
        if (!k)
            return x;
        break;
    default: break;
    }
    return ir_type_of(b, x) == IR_U32 ? fold_bounded(b, node, (uint32_t)k) : 0;
}

/* What a value is on one side of a choice. */
static ir_value arm_of(const ir *b, ir_value value, ir_value condition, unsigned side)
{
    const ir_node *node = ir_node_at(b, value);
    return node->op == IR_SELECT && node->arguments[0] == condition ? node->arguments[side] : value;
}

static ir_value fold_identities(ir *b, const ir_node *node)
{
    ir_value first = node->arguments[0], second = node->arguments[1], third = node->arguments[2];
    ir_node x = *ir_node_at(b, first);
    switch (node->op) {
    case IR_BITCAST: return fold_bitcast(b, node->type, first);
    case IR_FRESIZE: return ir_equals(b, first, 0) ? ir_constant(b, node->type, 0) : 0;
    case IR_JOIN: return fold_join(b, node);
    case IR_PART:
        if (x.op == IR_BITCAST)
            return ir_part(b, x.arguments[0], node->detail);
        return x.op == IR_JOIN ? x.arguments[node->detail] : 0;
    case IR_UNLESS_ZERO: return ir_node_at(b, third)->sign == IR_POSITIVE ? first : 0;
    case IR_NOT: return x.op == IR_NOT ? x.arguments[0] : 0;
    case IR_SELECT:
        if (x.op == IR_CONSTANT || second == third)
            return ir_equals(b, first, true) ? second : third;
        if (arm_of(b, second, first, 1) != second || arm_of(b, third, first, 2) != third)
            return ir_select(b, first, arm_of(b, second, first, 1), arm_of(b, third, first, 2));
        /* A mask keeps its shape, for fold_masks. */
        if (x.op == IR_NOT && !ir_equals(b, second, UINT32_MAX))
            return ir_select(b, x.arguments[0], third, second);
        return 0;
    default: break;
    }
    ir_value simpler = second ? fold_masks(b, node) : 0;
    if (!simpler && ir_ops[node->op].arguments == 2 && ir_is_constant(b, second))
        simpler = fold_with_constant(b, node);
    return simpler;
}

void ir_record_bounds(const ir *b, ir_node *node)
{
    const ir_node *x = &b->nodes.items[node->arguments[0]];
    const ir_node *y = &b->nodes.items[node->arguments[1]];
    const ir_node *z = &b->nodes.items[node->arguments[2]];
    unsigned shift = y->op == IR_CONSTANT ? y->largest & 31 : 0;
    uint64_t largest = UINT32_MAX;
    unsigned zeros = 0, common_zeros = MIN(x->low_zeros, y->low_zeros);
    switch (node->op) {
    case IR_ADD: largest = (uint64_t)x->largest + y->largest, zeros = common_zeros; break;
    case IR_SUB: zeros = common_zeros; break;
    case IR_MUL:
        largest = (uint64_t)x->largest * y->largest, zeros = (unsigned)x->low_zeros + y->low_zeros;
        break;
    case IR_MUL_HIGH: largest = (uint64_t)x->largest * y->largest >> 32; break;
    case IR_UDIV: largest = x->largest / (y->op == IR_CONSTANT ? MAX(y->largest, 1U) : 1); break;
    case IR_UMOD: largest = MIN(x->largest, y->largest - 1); break;
    case IR_UMIN: largest = MIN(x->largest, y->largest), zeros = common_zeros; break;
    case IR_AND:
        largest = MIN(x->largest, y->largest), zeros = MAX(x->low_zeros, y->low_zeros);
        break;
    case IR_OR:
    case IR_XOR: largest = possible_bits(x->largest | y->largest), zeros = common_zeros; break;
    case IR_SHL:
        largest = (uint64_t)x->largest << MIN(y->largest, 31U), zeros = x->low_zeros + shift;
        break;
    case IR_USHR:
        largest = x->largest >> shift;
        zeros = y->op == IR_CONSTANT && x->low_zeros > shift ? x->low_zeros - shift : 0;
        break;
    case IR_SELECT:
        largest = MAX(y->largest, z->largest), zeros = MIN(y->low_zeros, z->low_zeros);
        break;
    default: break;
    }
    node->largest = (uint32_t)MIN(largest, UINT32_MAX);
    node->low_zeros = (uint8_t)MIN(zeros, 32U);
}

static ir_sign sign_of_sum(ir_sign x, ir_sign y)
{
    return x && y ? MAX(x, y) : IR_ANY_SIGN;
}

/* Sums of squares and a positive constant, as under most roots, are never zero. */
static ir_sign find_sign(const ir *b, const ir_node *node)
{
    const ir_value *arguments = node->arguments;
    if (node->op == IR_CONSTANT)
        return arguments[0] & SIGN_BIT ? IR_ANY_SIGN
               : arguments[0] >> 23    ? IR_POSITIVE
                                       : IR_NOT_NEGATIVE;
    ir_sign x = ir_node_at(b, arguments[0])->sign, y = ir_node_at(b, arguments[1])->sign;
    ir_sign product = arguments[0] == arguments[1] || (x && y) ? IR_NOT_NEGATIVE : IR_ANY_SIGN;
    switch (node->op) {
    case IR_FADD: return sign_of_sum(x, y);
    case IR_FMUL:
    case IR_LEGACY_MUL: return product;
    case IR_LEGACY_MAD:
    case IR_FUSED:
    case IR_FMA: return sign_of_sum(product, ir_node_at(b, arguments[2])->sign);
    case IR_SQRT: return x;
    case IR_UTOF:
    case IR_FABS: return IR_NOT_NEGATIVE;
    default: return IR_ANY_SIGN;
    }
}

ir_value ir_fold(ir *b, ir_node *node)
{
    ir_value *arguments = node->arguments;
    if (node->op == IR_CONSTANT) {
        node->largest = arguments[0];
        node->low_zeros = (uint8_t)(arguments[0] ? __builtin_ctz(arguments[0]) : 32);
    }
    if (node->type == IR_F32)
        node->sign = (uint8_t)find_sign(b, node);
    if (!ir_ops[node->op].arguments)
        return 0;

    if (ir_ops[node->op].flags & IR_COMMUTES && ir_is_constant(b, arguments[0])) {
        ir_value constant = arguments[0];
        arguments[0] = arguments[1];
        arguments[1] = constant;
    }
    ir_value simpler = fold_constants(b, node);
    simpler = simpler ? simpler : fold_identities(b, node);
    simpler = simpler ? simpler : ir_fold_offsets(b, node);
    if (!simpler && node->type == IR_U32)
        ir_record_bounds(b, node);
    return simpler;
}
