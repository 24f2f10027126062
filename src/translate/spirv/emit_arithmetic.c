/* Constants and pure operations. */
#include "translate/spirv/emitter.h"

#include <spirv/unified1/GLSL.std.450.h>

#define EXTENDED 0x10000U
#define CUSTOM 0
#define ABSTRACT 0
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

spirv_id emit_constant(emitter *e, const ir_node *node)
{
    spirv_module *m = &e->module;
    if (node->type == IR_U32)
        return spirv_u32(m, node->arguments[0]);
    spirv_id type = spirv_type(m, node->type);
    if (node->type == IR_BOOL)
        return spirv_value(m, SECTION_GLOBALS,
                           node->arguments[0] ? SpvOpConstantTrue : SpvOpConstantFalse, type, NULL,
                           0);
    if (node->type >= IR_U32X2)
        return spirv_value(m, SECTION_GLOBALS, SpvOpConstantNull, type, NULL, 0);
    return spirv_value(m, SECTION_GLOBALS, SpvOpConstant, type, node->arguments,
                       node->type == IR_F32 ? 1 : 2);
}

static spirv_id emit_table_op(emitter *e, const ir_node *node, const spirv_id *arguments,
                              size_t count)
{
    uint32_t code = codes[node->op], words[5] = {e->module.glsl, code & ~EXTENDED};
    memcpy(&words[2], arguments, count * sizeof *arguments);
    spirv_id id = code & EXTENDED ? emit_value(e, SpvOpExtInst, node->type, words, 2 + count)
                                  : emit_value(e, (SpvOp)code, node->type, arguments, count);
    if (node->op == IR_FMA_NSZ && e->request.facts->float_controls2) {
        spirv_require(&e->module, SPIRV_FLOAT_CONTROLS_2);
        spirv_add(&e->module, SECTION_DECORATIONS, SpvOpDecorate,
                  WORDS(id, SpvDecorationFPFastMathMode, SpvFPFastMathModeNSZMask));
    } else if (ir_rounds(node->op)) {
        spirv_add(&e->module, SECTION_DECORATIONS, SpvOpDecorate,
                  WORDS(id, SpvDecorationNoContraction));
    }
    return id;
}

static spirv_id emit_join(emitter *e, ir_type type, const spirv_id *parts, size_t count)
{
    spirv_id whole =
        emit_value(e, SpvOpCompositeConstruct, ir_is_long(type) ? IR_U32X2 : type, parts, count);
    return ir_is_long(type) ? emit_value(e, SpvOpBitcast, type, WORDS(whole)) : whole;
}

static spirv_id emit_part(emitter *e, const ir_node *node)
{
    spirv_id whole = argument_id(e, node, 0);
    if (ir_is_long(ir_type_of(e->ir, node->arguments[0])))
        whole = emit_value(e, SpvOpBitcast, IR_U32X2, WORDS(whole));
    return emit_value(e, SpvOpCompositeExtract, node->type, WORDS(whole, node->detail));
}

static spirv_id emit_high_product(emitter *e, const spirv_id *factors)
{
    spirv_module *m = &e->module;
    spirv_id both =
        spirv_value(m, SECTION_CODE, SpvOpUMulExtended, spirv_word_pair_type(m), factors, 2);
    return emit_value(e, SpvOpCompositeExtract, IR_U32, WORDS(both, 1));
}

spirv_id emit_arithmetic(emitter *e, const ir_node *node)
{
    spirv_id arguments[4];
    unsigned count = 0;
    for (; count < ir_ops[node->op].arguments && node->arguments[count]; count++)
        arguments[count] = argument_id(e, node, count);
    switch (node->op) {
    case IR_JOIN: return emit_join(e, node->type, arguments, count);
    case IR_MUL_HIGH: return emit_high_product(e, arguments);
    case IR_PART: return emit_part(e, node);
    default: return emit_table_op(e, node, arguments, count);
    }
}
