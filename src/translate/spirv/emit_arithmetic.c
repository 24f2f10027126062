/* Constants and pure operations. */
#include "translate/spirv/emitter.h"

#include <spirv/unified1/GLSL.std.450.h>

#define EXTENDED 0x10000U
#define CUSTOM 0
#define CORE(name) SpvOp##name
#define GLSL(name) (EXTENDED | GLSLstd450##name)

static const uint32_t codes[IR_OP_COUNT] = {
#define SPECIAL(id, name, arguments, flags, code) code,
#define CONVERT(id, name, code) code,
#define UNARY(id, name, flags, code) code,
#define BINARY UNARY
#define FLOAT_BINARY UNARY
#define TERNARY UNARY
#include "translate/ir/ops.def"
};

static spirv_id declare_constant(emitter *e, const ir_node *node)
{
    spirv_module *m = &e->module;
    if (node->type == IR_U32)
        return spirv_u32(m, node->arguments[0]);
    spirv_id type = spirv_type(m, node->type);
    if (node->type == IR_BOOL)
        return spirv_value(m, SECTION_GLOBALS,
                           node->arguments[0] ? SpvOpConstantTrue : SpvOpConstantFalse, type, NULL,
                           0);
    return spirv_value(m, SECTION_GLOBALS, SpvOpConstant, type, node->arguments,
                       node->type == IR_F32 ? 1 : 2);
}

static spirv_id emit_zero(emitter *e, ir_type type)
{
    if (!e->zeros[type])
        e->zeros[type] = declare_constant(e, &(ir_node){.type = (uint8_t)type});
    return e->zeros[type];
}

spirv_id emit_constant(emitter *e, const ir_node *node)
{
    bool is_zero = !node->arguments[0] && !node->arguments[1];
    return is_zero ? emit_zero(e, node->type) : declare_constant(e, node);
}

/* IL rounds each step, so the driver must neither fuse nor reorder them. */
static bool must_round(ir_op op)
{
    return op == IR_FADD || op == IR_FSUB || op == IR_FMUL || op == IR_FDIV || op == IR_FMA;
}

/* Older lavapipes take x + 0 for x, x * 0 and 0 / x for 0, and x / 0 for anything, whatever the
 * shader's modes. So they get a value that they cannot foresee, mixed with the top bit of a group's
 * id, which is 0. */
static spirv_id emit_hidden(emitter *e, ir_type type, spirv_id value)
{
    ir_type bits = type == IR_F64 ? IR_U64 : IR_U32;
    spirv_id id = emit_input(e, &(ir_node){.op = IR_GROUP_ID});
    spirv_id zero =
        emit_value(e, SpvOpShiftRightLogical, IR_U32, WORDS(id, spirv_u32(&e->module, 31)));
    if (bits == IR_U64)
        zero = emit_value(e, SpvOpUConvert, bits, WORDS(zero));
    if (type == bits)
        return emit_value(e, SpvOpBitwiseOr, bits, WORDS(value, zero));
    value = emit_value(e, SpvOpBitcast, bits, WORDS(value));
    value = emit_value(e, SpvOpBitwiseOr, bits, WORDS(value, zero));
    return emit_value(e, SpvOpBitcast, type, WORDS(value));
}

static spirv_id emit_table_op(emitter *e, ir_op op, ir_type type, const spirv_id *arguments,
                              size_t count)
{
    uint32_t words[5] = {e->module.glsl, codes[op] & ~EXTENDED};
    bool hides_zeros = must_round(op) && e->request.device->software;
    for (size_t i = 0; i < count; i++) {
        bool hidden = hides_zeros && arguments[i] == e->zeros[type];
        words[2 + i] = hidden ? emit_hidden(e, type, arguments[i]) : arguments[i];
    }
    spirv_id id = codes[op] & EXTENDED ? emit_value(e, SpvOpExtInst, type, words, 2 + count)
                                       : emit_value(e, (SpvOp)codes[op], type, &words[2], count);
    if (must_round(op))
        spirv_add(&e->module, SECTION_DECORATIONS, SpvOpDecorate,
                  WORDS(id, SpvDecorationNoContraction));
    return id;
}

static spirv_id emit_plain_product(emitter *e, const ir_node *node)
{
    spirv_id x = argument_id(e, node, 0), y = argument_id(e, node, 1), z = argument_id(e, node, 2);
    spirv_id zero = emit_zero(e, IR_F32);
    spirv_id x_is_zero = emit_table_op(e, IR_FEQ, IR_BOOL, (spirv_id[]){x, zero}, 2);
    spirv_id y_is_zero = emit_table_op(e, IR_FEQ, IR_BOOL, (spirv_id[]){y, zero}, 2);
    spirv_id choice[3] = {
        emit_table_op(e, IR_EITHER, IR_BOOL, (spirv_id[]){x_is_zero, y_is_zero}, 2), zero};
    if (z)
        choice[1] = emit_table_op(e, IR_FADD, IR_F32, (spirv_id[]){z, zero}, 2);
    choice[2] = emit_table_op(e, z ? IR_FMA : IR_FMUL, IR_F32, (spirv_id[]){x, y, z}, z ? 3 : 2);
    return emit_table_op(e, IR_SELECT, IR_F32, choice, 3);
}

/* Adding +0 turns a product of -0 into +0, and changes nothing else. */
spirv_id emit_fast_product(emitter *e, const ir_node *node)
{
    spirv_id addend = node->op == IR_PLAIN_MAD ? argument_id(e, node, 2) : emit_zero(e, IR_F32);
    return emit_table_op(e, IR_FMA, IR_F32,
                         WORDS(argument_id(e, node, 0), argument_id(e, node, 1), addend));
}

static spirv_id emit_unless_zero(emitter *e, ir_type type, const spirv_id *arguments)
{
    spirv_id zero = emit_zero(e, type);
    spirv_id is_zero = emit_table_op(e, IR_FEQ, IR_BOOL, WORDS(arguments[2], zero));
    return emit_table_op(e, IR_SELECT, type, WORDS(is_zero, arguments[1], arguments[0]));
}

static bool is_vector(ir_type type)
{
    return type == IR_U32X2 || type == IR_U32X4;
}

static spirv_id emit_join(emitter *e, ir_type type, const spirv_id *parts, size_t count)
{
    spirv_id whole =
        emit_value(e, SpvOpCompositeConstruct, is_vector(type) ? type : IR_U32X2, parts, count);
    return is_vector(type) ? whole : emit_value(e, SpvOpBitcast, type, WORDS(whole));
}

ir_value load_behind_join(const ir *b, const ir_node *node)
{
    if (node->op != IR_JOIN || !ir_is_long(node->type))
        return 0;
    const ir_node *low = &b->nodes.items[node->arguments[0]],
                  *high = &b->nodes.items[node->arguments[1]];
    if (low->op != IR_PART || high->op != IR_PART || low->arguments[0] != high->arguments[0] ||
        low->detail % 2 || high->detail != low->detail + 1)
        return 0;
    const ir_node *whole = &b->nodes.items[low->arguments[0]];
    return ir_accesses_memory(whole) && whole->type == IR_U32X4 ? low->arguments[0] : 0;
}

static spirv_id emit_loaded_long(emitter *e, const ir_node *join, ir_value load)
{
    uint32_t half = node_at(e, join->arguments[0])->detail / 2;
    spirv_id bits = emit_value(e, SpvOpCompositeExtract, IR_U64, WORDS(e->ids[load], half));
    return join->type == IR_U64 ? bits : emit_value(e, SpvOpBitcast, IR_F64, WORDS(bits));
}

static spirv_id emit_part(emitter *e, const ir_node *node)
{
    spirv_id whole = argument_id(e, node, 0);
    ir_type type = emitted_type(e, node_at(e, node->arguments[0]));
    if (!is_vector(type))
        whole = emit_value(e, SpvOpBitcast, type == IR_U64X2 ? IR_U32X4 : IR_U32X2, WORDS(whole));
    return emit_value(e, SpvOpCompositeExtract, IR_U32, WORDS(whole, node->detail));
}

typedef enum foresight {
    FORESEEN_NEVER,
    FORESEEN_ON_SOME_PATH, /* as in the first turn of a loop that the driver unrolls */
    FORESEEN_ALWAYS,
} foresight;

uint8_t *find_foresight(const ir *b)
{
    uint8_t *found = ARENA_NEW(b->memory, uint8_t, b->nodes.count);
    for (ir_value value = 1; value < b->nodes.count; value++) {
        const ir_node *node = &b->nodes.items[value];
        const ir_op_info *info = &ir_ops[node->op];
        bool computed = info->flags & IR_PURE && info->arguments && node->op != IR_LOAD_FIXED;
        if (node->op == IR_PHI)
            found[value] = FORESEEN_ON_SOME_PATH;
        else if (node->op == IR_CONSTANT || computed)
            found[value] = FORESEEN_ALWAYS;
        for (unsigned i = 0; computed && i < info->arguments && node->arguments[i]; i++)
            found[value] = MIN(found[value], found[node->arguments[i]]);
        /* One argument can settle these. */
        bool absorbs = node->op == IR_BOTH || node->op == IR_EITHER || node->op == IR_PLAIN_MUL ||
                       node->op == IR_PLAIN_MAD;
        if (!found[value] && ((absorbs && found[node->arguments[1]]) ||
                              ((absorbs || node->op == IR_SELECT) && found[node->arguments[0]])))
            found[value] = FORESEEN_ON_SOME_PATH;
    }
    return found;
}

/* Older Mesa turns a choice between 1 and a zero into a conversion, which gives both one sign. */
static bool may_lose_sign(const emitter *e, const ir_node *choice)
{
    const ir *b = e->request.ir;
    ir_value yes = choice->arguments[1], no = choice->arguments[2];
    if ((choice->type != IR_U32 && choice->type != IR_F32) ||
        MIN(e->foresight[yes], e->foresight[no]) != FORESEEN_ALWAYS)
        return false;
    return !ir_is_constant(b, yes) || !ir_is_constant(b, no) ||
           (ir_constant_bits(b, yes) ^ ir_constant_bits(b, no)) == float_bits(-1.0F);
}

/* An fma may give its zero either sign, so its loops are not slowed down. */
static bool must_hide(const emitter *e, const ir_node *node, unsigned argument)
{
    foresight known = e->foresight[node->arguments[argument]];
    if (node->op == IR_SELECT)
        return argument == 1 && may_lose_sign(e, node);
    /* Newer lavapipes may take a constant -0 for +0 here. */
    if (node->op == IR_FMIN || node->op == IR_FMAX)
        return ir_equals(e->request.ir, node->arguments[argument], float_bits(-0.0F));
    /* Newer lavapipes round the product of two constants before they add. */
    if (node->op == IR_FMA && !argument && known == FORESEEN_ALWAYS &&
        e->foresight[node->arguments[1]] == FORESEEN_ALWAYS)
        return true;
    if (!must_round(node->op) || ir_is_constant(e->request.ir, node->arguments[argument]))
        return false;
    /* The driver finds more zeros than can be foreseen, such as that of x != x. So hide all factors
     * of floats, and all operands in exact math, which are flushed. */
    const ir_node *operand = node_at(e, node->arguments[argument]);
    if (operand->flushed ||
        (node->op == IR_FMUL && (node->type == IR_F32 || operand->op == IR_FRESIZE)))
        return true;
    return known == FORESEEN_ALWAYS || node->op == IR_FDIV || (known && node->op != IR_FMA);
}

spirv_id emit_arithmetic(emitter *e, const ir_node *node)
{
    spirv_id arguments[4] = {0};
    unsigned count = 0;
    for (; count < ir_ops[node->op].arguments && node->arguments[count]; count++)
        arguments[count] =
            node->op == IR_SELECT ? emit_choice(e, node, count) : argument_id(e, node, count);
    for (unsigned i = 0; e->foresight && i < count; i++) {
        if (must_hide(e, node, i))
            arguments[i] = emit_hidden(e, node->type, arguments[i]);
    }
    ir_value load = load_behind_join(e->request.ir, node);
    if (e->loads_longs[load])
        return emit_loaded_long(e, node, load);
    switch (node->op) {
    case IR_JOIN: return emit_join(e, node->type, arguments, count);
    case IR_PART: return emit_part(e, node);
    case IR_UNLESS_ZERO: return emit_unless_zero(e, node->type, arguments);
    case IR_PLAIN_MUL:
    case IR_PLAIN_MAD: return emit_plain_product(e, node);
    default: return emit_table_op(e, node->op, node->type, arguments, count);
    }
}
