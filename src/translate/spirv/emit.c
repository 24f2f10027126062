/* Spells the live nodes in order: first come the pure operations, then inputs and memory, and last
 * the walk that turns the IR's structure into blocks. */
#include "translate/spirv/emit.h"

#include "translate/ir/analysis.h"
#include "translate/ir/memory.h"
#include "translate/parameters.h"
#include "translate/spirv/module.h"

#include <spirv/unified1/GLSL.std.450.h>

#define EXTENDED 0x10000U
#define CUSTOM 0
#define ABSTRACT 0
#define CORE(name) SpvOp##name
#define GLSL(name) (EXTENDED | GLSLstd450##name)

static const uint32_t codes[IR_OP_COUNT] = {
#define SPECIAL(id, name, arguments, flags, code) code,
#include "translate/ir/ops.def"
};

typedef struct emitter {
    const ir *ir;
    const il_program *program;
    const device_facts *facts;
    const kernel_shader *shader;
    spirv_module module;
    spirv_id *ids;                 /* for each node */
    spirv_id types[IR_TYPE_COUNT]; /* those used so far, which spares a look-up for each node */

    ir_walk at;
    bool in_block; /* false once a branch has ended the block */
    uint32_t line; /* the last one that was noted in it */

    /* Variables, declared when first used. */
    hash_map buffers;
    spirv_id *locals, *arrays;
    spirv_id parameters, group_memory, immediates;
    spirv_id built_ins[SpvBuiltInSubgroupLocalInvocationId + 1]; /* the highest that is used */
} emitter;

typedef struct loop_labels {
    spirv_id exit, next_iteration;
} loop_labels;

static spirv_id argument_id(const emitter *e, const ir_node *node, unsigned argument)
{
    return e->ids[node->arguments[argument]];
}

static spirv_id emit_value(emitter *e, SpvOp op, ir_type type, const uint32_t *words, size_t count)
{
    if (!e->types[type])
        e->types[type] = spirv_type(&e->module, type);
    return spirv_value(&e->module, SECTION_CODE, op, e->types[type], words, count);
}

static void emit_statement(emitter *e, SpvOp op, const uint32_t *words, size_t count)
{
    spirv_add(&e->module, SECTION_CODE, op, words, count);
}

static void decorate(emitter *e, const uint32_t *words, size_t count)
{
    spirv_add(&e->module, SECTION_DECORATIONS, SpvOpDecorate, words, count);
}

static spirv_id emit_constant(emitter *e, const ir_node *node)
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

/* One instruction, as ops.def names it. */
static spirv_id emit_table_op(emitter *e, const ir_node *node, ir_type type)
{
    uint32_t code = codes[node->op], words[6] = {e->module.glsl, code & ~EXTENDED}, count = 0;
    for (; count < ir_ops[node->op].arguments && node->arguments[count]; count++)
        words[2 + count] = argument_id(e, node, count);
    spirv_id id = code & EXTENDED ? emit_value(e, SpvOpExtInst, type, words, 2 + count)
                                  : emit_value(e, (SpvOp)code, type, &words[2], count);
    if (node->op == IR_FMA_NSZ && e->facts->float_controls2) {
        spirv_require(&e->module, SPIRV_FLOAT_CONTROLS_2);
        decorate(e, WORDS(id, SpvDecorationFPFastMathMode, SpvFPFastMathModeNSZMask));
    } else if (ir_rounds(node->op)) {
        decorate(e, WORDS(id, SpvDecorationNoContraction));
    }
    return id;
}

static spirv_id emit_join(emitter *e, const ir_node *node)
{
    spirv_id whole = emit_table_op(e, node, ir_is_long(node->type) ? IR_U32X2 : node->type);
    return ir_is_long(node->type) ? emit_value(e, SpvOpBitcast, node->type, WORDS(whole)) : whole;
}

static spirv_id emit_part(emitter *e, const ir_node *node)
{
    spirv_id whole = argument_id(e, node, 0);
    if (ir_is_long(ir_type_of(e->ir, node->arguments[0])))
        whole = emit_value(e, SpvOpBitcast, IR_U32X2, WORDS(whole));
    return emit_value(e, SpvOpCompositeExtract, node->type, WORDS(whole, node->detail));
}

static spirv_id emit_high_product(emitter *e, const ir_node *node)
{
    spirv_module *m = &e->module;
    spirv_id both = spirv_value(m, SECTION_CODE, SpvOpUMulExtended, spirv_word_pair_type(m),
                                WORDS(argument_id(e, node, 0), argument_id(e, node, 1)));
    return emit_value(e, SpvOpCompositeExtract, IR_U32, WORDS(both, 1));
}

static spirv_id emit_chain(emitter *e, SpvStorageClass storage, spirv_id pointee,
                           const uint32_t *words, size_t count)
{
    spirv_id type = spirv_pointer_type(&e->module, storage, pointee);
    return spirv_value(&e->module, SECTION_CODE, SpvOpAccessChain, type, words, count);
}

static spirv_id declare_parameters(emitter *e, SpvStorageClass storage)
{
    spirv_module *m = &e->module;
    spirv_id slots = spirv_array_type(m, spirv_type(m, IR_U32X4), e->shader->parameters.count / 4);
    decorate(e, WORDS(slots, SpvDecorationArrayStride, 16));
    spirv_id block = spirv_variable(m, storage, spirv_block_type(m, slots, SpvDecorationMax), 0);
    spirv_name(m, block, "parameters");
    if (storage == SpvStorageClassUniform) {
        decorate(e, WORDS(block, SpvDecorationDescriptorSet, 0));
        decorate(e, WORDS(block, SpvDecorationBinding, 0));
    }
    return block;
}

static spirv_id emit_parameter(emitter *e, uint32_t packed)
{
    spirv_module *m = &e->module;
    SpvStorageClass storage =
        e->shader->pushes_parameters ? SpvStorageClassPushConstant : SpvStorageClassUniform;
    if (!e->parameters)
        e->parameters = declare_parameters(e, storage);
    uint32_t position = parameter_position(e->shader, packed);
    uint32_t path[] = {e->parameters, 0, position / 4, position % 4};
    for (size_t i = 1; i < COUNT_OF(path); i++)
        path[i] = spirv_u32(m, path[i]);
    spirv_id pointer = emit_chain(e, storage, spirv_type(m, IR_U32), path, COUNT_OF(path));
    return emit_value(e, SpvOpLoad, IR_U32, WORDS(pointer));
}

static spirv_id load_built_in(emitter *e, SpvBuiltIn which, spirv_id type)
{
    spirv_id *variable = &e->built_ins[which];
    if (!*variable) {
        *variable = spirv_variable(&e->module, SpvStorageClassInput, type, 0);
        decorate(e, WORDS(*variable, SpvDecorationBuiltIn, which));
    }
    return spirv_value(&e->module, SECTION_CODE, SpvOpLoad, type, WORDS(*variable));
}

static spirv_id emit_axis(emitter *e, SpvBuiltIn which, uint32_t axis)
{
    spirv_id all = load_built_in(e, which, spirv_vector_type(&e->module, 3));
    return emit_value(e, SpvOpCompositeExtract, IR_U32, WORDS(all, axis));
}

static spirv_id emit_subgroup_operation(emitter *e, const ir_node *node)
{
    spirv_module *m = &e->module;
    spirv_require(m, SpvCapabilityGroupNonUniform);
    spirv_id word = spirv_type(m, IR_U32), scope = spirv_u32(m, SpvScopeSubgroup);
    if (node->op == IR_SUBGROUP_LANE)
        return load_built_in(e, SpvBuiltInSubgroupLocalInvocationId, word);
    spirv_require(m, SpvCapabilityGroupNonUniformBallot);
    spirv_require(m, SpvCapabilityGroupNonUniformShuffle);
    if (node->op == IR_SWAP)
        return emit_value(e, SpvOpGroupNonUniformShuffleXor, IR_U32,
                          WORDS(scope, argument_id(e, node, 0), spirv_u32(m, node->detail)));
    spirv_id yes = emit_constant(e, &(ir_node){.type = IR_BOOL, .arguments = {true}});
    spirv_id present = emit_value(e, SpvOpGroupNonUniformBallot, IR_U32X4, WORDS(scope, yes));
    spirv_id count = emit_value(e, SpvOpGroupNonUniformBallotBitCount, IR_U32,
                                WORDS(scope, SpvGroupOperationReduce, present));
    spirv_id size = load_built_in(e, SpvBuiltInSubgroupSize, word);
    return emit_value(e, SpvOpIEqual, IR_BOOL, WORDS(count, size));
}

static spirv_id emit_clock(emitter *e)
{
    spirv_require(&e->module, SpvCapabilityShaderClockKHR);
    spirv_id scope = spirv_u32(&e->module, SpvScopeSubgroup);
    return emit_value(e, SpvOpReadClockKHR, IR_U32X2, WORDS(scope));
}

static spirv_id emit_variable_access(emitter *e, const ir_node *node)
{
    spirv_module *m = &e->module;
    const ir_variable *variable = &e->ir->variables.items[node->detail];
    spirv_id *local = &e->locals[node->detail];
    if (!*local) {
        spirv_id zero = emit_constant(e, &(ir_node){.type = (uint8_t)variable->type});
        *local = spirv_variable(m, SpvStorageClassFunction, spirv_type(m, variable->type), zero);
        spirv_name(m, *local, variable->name);
    }
    if (node->op == IR_PHI)
        return emit_value(e, SpvOpLoad, variable->type, WORDS(*local));
    emit_statement(e, SpvOpStore, WORDS(*local, argument_id(e, node, 0)));
    return 0;
}

static spirv_id declare_dwords(emitter *e, SpvStorageClass storage, ir_access access)
{
    spirv_module *m = &e->module;
    const il_program *program = e->program;
    bool is_table = access.space == IR_SPACE_IMMEDIATE, is_array = access.space == IR_SPACE_ARRAY;
    uint32_t count = is_table   ? program->immediates.count * IL_COMPONENTS
                     : is_array ? program->arrays.items[access.number] * IL_COMPONENTS
                                : e->ir->properties.workgroup_dwords;
    spirv_id type = spirv_array_type(m, spirv_type(m, IR_U32), count), initial = 0;
    if (is_table) {
        spirv_id *words = ARENA_NEW(m->memory, spirv_id, count);
        for (uint32_t i = 0; i < count; i++)
            words[i] = spirv_u32(
                m, program->immediates.items[i / IL_COMPONENTS].components[i % IL_COMPONENTS] +
                       e->ir->properties.table_bias);
        initial = spirv_value(m, SECTION_GLOBALS, SpvOpConstantComposite, type, words, count);
    }
    spirv_id variable = spirv_variable(m, storage, type, initial);
    spirv_name(m, variable, is_table ? "icb" : is_array ? "x" : "lds");
    return variable;
}

static spirv_id emit_dword_pointer(emitter *e, ir_access access, spirv_id index)
{
    bool shared = access.space == IR_SPACE_WORKGROUP;
    SpvStorageClass storage = shared ? SpvStorageClassWorkgroup : SpvStorageClassFunction;
    spirv_id *variable = shared                           ? &e->group_memory
                         : access.space == IR_SPACE_ARRAY ? &e->arrays[access.number]
                                                          : &e->immediates;
    if (!*variable)
        *variable = declare_dwords(e, storage, access);
    return emit_chain(e, storage, spirv_type(&e->module, IR_U32), WORDS(*variable, index));
}

/* Drivers learn how memory is used from the decorations of a block's member. */
static SpvDecoration use_of(const ir_node *node)
{
    return node->op == IR_LOAD_FIXED     ? SpvDecorationNonWritable
           : ir_access_of(node).coherent ? SpvDecorationCoherent
                                         : SpvDecorationMax;
}

/* A buffer has a variable for each type that it is read as. */
static spirv_id emit_buffer_pointer(emitter *e, const ir_node *node, spirv_id type)
{
    spirv_module *m = &e->module;
    ir_access access = ir_access_of(node);
    uint64_t key = (uint64_t)type << 32 | (uint64_t)(use_of(node) & 0xff) << 12 | access.number;
    spirv_id buffer = hash_map_get(&e->buffers, key);
    if (!buffer) {
        spirv_id block = spirv_block_type(m, spirv_buffer_type(m, type, access.unit), use_of(node));
        buffer = spirv_variable(m, SpvStorageClassStorageBuffer, block, 0);
        decorate(e, WORDS(buffer, SpvDecorationDescriptorSet, 1));
        decorate(e, WORDS(buffer, SpvDecorationBinding, access.number));
        decorate(e, WORDS(buffer, node->op == IR_LOAD_FIXED ? SpvDecorationRestrict
                                                            : SpvDecorationAliased));
        hash_map_set(&e->buffers, m->memory, key, buffer);
    }
    spirv_id member = spirv_u32(m, 0);
    return emit_chain(e, SpvStorageClassStorageBuffer, type,
                      WORDS(buffer, member, argument_id(e, node, 0)));
}

static spirv_id emit_device_pointer(emitter *e, const ir_node *node, spirv_id type)
{
    spirv_module *m = &e->module;
    if (ir_accesses_space(node, IR_SPACE_DESCRIPTOR))
        return emit_buffer_pointer(e, node, type);
    const SpvStorageClass storage = SpvStorageClassPhysicalStorageBuffer;
    spirv_id pointer_type = spirv_pointer_type(m, storage, spirv_block_type(m, type, use_of(node)));
    SpvOp cast =
        ir_type_of(e->ir, node->arguments[0]) == IR_U64 ? SpvOpConvertUToPtr : SpvOpBitcast;
    spirv_id block =
        spirv_value(m, SECTION_CODE, cast, pointer_type, WORDS(argument_id(e, node, 0)));
    spirv_id member = spirv_u32(m, 0);
    return emit_chain(e, storage, type, WORDS(block, member));
}

static spirv_id emit_atomic(emitter *e, const ir_node *node, spirv_id pointer)
{
    static const SpvOp atomics[] = {
        [IR_ATOMIC_ADD] = SpvOpAtomicIAdd,
        [IR_ATOMIC_SMIN] = SpvOpAtomicSMin,
        [IR_ATOMIC_SMAX] = SpvOpAtomicSMax,
        [IR_ATOMIC_UMIN] = SpvOpAtomicUMin,
        [IR_ATOMIC_UMAX] = SpvOpAtomicUMax,
        [IR_ATOMIC_AND] = SpvOpAtomicAnd,
        [IR_ATOMIC_OR] = SpvOpAtomicOr,
        [IR_ATOMIC_XOR] = SpvOpAtomicXor,
        [IR_ATOMIC_EXCHANGE] = SpvOpAtomicExchange,
    };
    spirv_module *m = &e->module;
    ir_access access = ir_access_of(node);
    ir_type type = ir_type_of(e->ir, node->arguments[2]);
    if (type == IR_U64)
        spirv_require(m, SpvCapabilityInt64Atomics);
    spirv_id scope =
        spirv_u32(m, access.space == IR_SPACE_WORKGROUP ? SpvScopeWorkgroup : SpvScopeDevice);
    spirv_id relaxed = spirv_u32(m, SpvMemorySemanticsMaskNone), value = argument_id(e, node, 2);
    if (access.atomic != IR_ATOMIC_COMPARE_EXCHANGE)
        return emit_value(e, atomics[access.atomic], type, WORDS(pointer, scope, relaxed, value));
    return emit_value(e, SpvOpAtomicCompareExchange, type,
                      WORDS(pointer, scope, relaxed, relaxed, value, argument_id(e, node, 3)));
}

static spirv_id emit_memory_access(emitter *e, const ir_node *node)
{
    spirv_module *m = &e->module;
    ir_access access = ir_access_of(node);
    spirv_id value = argument_id(e, node, 2);
    spirv_id type = spirv_type(m, value ? ir_type_of(e->ir, node->arguments[2]) : node->type);
    if (access.unit < 4) {
        type = spirv_integer_type(m, 8U * access.unit);
        value = spirv_value(m, SECTION_CODE, SpvOpUConvert, type, WORDS(value));
    }
    bool on_device = ir_accesses_device(node);
    spirv_id pointer = on_device ? emit_device_pointer(e, node, type)
                                 : emit_dword_pointer(e, access, argument_id(e, node, 0));
    if (node->op == IR_ATOMIC)
        return emit_atomic(e, node, pointer);
    size_t alignment_words = on_device ? 2 : 0;
    if (node->op != IR_STORE)
        return emit_value(e, SpvOpLoad, node->type,
                          (uint32_t[]){pointer, SpvMemoryAccessAlignedMask, access.unit},
                          1 + alignment_words);
    emit_statement(e, SpvOpStore,
                   (uint32_t[]){pointer, value, SpvMemoryAccessAlignedMask, access.unit},
                   2 + alignment_words);
    return 0;
}

static void emit_fence(emitter *e, const ir_node *node)
{
    spirv_module *m = &e->module;
    ir_ordering ordering = node->detail;
    uint32_t what = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    spirv_id semantics =
        spirv_u32(m, ordering == IR_ORDERS_LDS ? what : what | SpvMemorySemanticsUniformMemoryMask);
    spirv_id group = spirv_u32(m, SpvScopeWorkgroup);
    spirv_id scope = ordering == IR_ORDERS_DEVICE ? spirv_u32(m, SpvScopeDevice) : group;
    if (node->op == IR_BARRIER)
        emit_statement(e, SpvOpControlBarrier, WORDS(group, scope, semantics));
    else
        emit_statement(e, SpvOpMemoryBarrier, WORDS(scope, semantics));
}

static void start_block(emitter *e, spirv_id label)
{
    emit_statement(e, SpvOpLabel, WORDS(label));
    e->in_block = true;
    e->line = 0;
}

static void branch_to(emitter *e, spirv_id label)
{
    if (e->in_block)
        emit_statement(e, SpvOpBranch, WORDS(label));
    e->in_block = false;
}

static void emit_block(emitter *e, const loop_labels *loop);

/* An empty second arm gets no block. That is known only later, so its label is filled in then. */
static void emit_if(emitter *e, const ir_node *node, const loop_labels *loop)
{
    spirv_id first = spirv_new_id(&e->module), merge = spirv_new_id(&e->module);
    emit_statement(e, SpvOpSelectionMerge, WORDS(merge, SpvSelectionControlMaskNone));
    emit_statement(e, SpvOpBranchConditional, WORDS(argument_id(e, node, 0), first, merge));
    word_list *code = &e->module.sections[SECTION_CODE];
    uint32_t second_label = code->count - 1;
    start_block(e, first);
    emit_block(e, loop);
    branch_to(e, merge);
    if (!ir_is_empty_arm(e->ir, e->at.value))
        start_block(e, code->items[second_label] = spirv_new_id(&e->module));
    emit_block(e, loop);
    branch_to(e, merge);
    start_block(e, merge);
}

static void emit_loop(emitter *e)
{
    spirv_module *m = &e->module;
    spirv_id head = spirv_new_id(m), body = spirv_new_id(m), next = spirv_new_id(m);
    loop_labels loop = {spirv_new_id(m), next};
    branch_to(e, head);
    start_block(e, head);
    emit_statement(e, SpvOpLoopMerge, WORDS(loop.exit, next, SpvLoopControlMaskNone));
    branch_to(e, body);
    start_block(e, body);
    emit_block(e, &loop);
    branch_to(e, next);
    start_block(e, next);
    branch_to(e, head);
    start_block(e, loop.exit);
}

static spirv_id emit_operation(emitter *e, const ir_node *node)
{
    switch (node->op) {
    case IR_CONSTANT: return emit_constant(e, node);
    case IR_PARAMETER: return emit_parameter(e, node->detail);
    /* Every workgroup is one row, so x of the local id is the thread's index. */
    case IR_LOCAL_INDEX: return emit_axis(e, SpvBuiltInLocalInvocationId, 0);
    case IR_GROUP_ID: return emit_axis(e, SpvBuiltInWorkgroupId, node->detail);
    case IR_GROUP_COUNT: return emit_axis(e, SpvBuiltInNumWorkgroups, node->detail);
    case IR_CLOCK: return emit_clock(e);
    case IR_SUBGROUP_LANE:
    case IR_SUBGROUP_IS_FULL:
    case IR_SWAP: return emit_subgroup_operation(e, node);
    case IR_SET:
    case IR_PHI: return emit_variable_access(e, node);
    case IR_LOAD_FIXED:
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: return emit_memory_access(e, node);
    case IR_BARRIER:
    case IR_FENCE: emit_fence(e, node); return 0;
    case IR_JOIN: return emit_join(e, node);
    case IR_PART: return emit_part(e, node);
    case IR_MUL_HIGH: return emit_high_product(e, node);
    default: return emit_table_op(e, node, node->type);
    }
}

/* Emits nodes up to the ELSE or END that closes the current block. */
static void emit_block(emitter *e, const loop_labels *loop)
{
    while (ir_step(e->ir, &e->at) && !ir_closes_block(e->at.node->op)) {
        const ir_node *node = e->at.node;
        if (e->module.source && node->op != IR_CONSTANT && node->line && node->line != e->line)
            emit_statement(e, SpvOpLine, WORDS(e->module.source, e->line = node->line, 0));
        switch (node->op) {
        case IR_IF: emit_if(e, node, loop); break;
        case IR_LOOP: emit_loop(e); break;
        case IR_BREAK: branch_to(e, loop->exit); break;
        case IR_CONTINUE: branch_to(e, loop->next_iteration); break;
        default: e->ids[e->at.value] = emit_operation(e, node); break;
        }
    }
}

word_list emit_spirv(const ir *b, const il_program *program, const device_facts *facts,
                     bool annotates, kernel_shader *shader)
{
    emitter e = {.ir = b,
                 .program = program,
                 .facts = facts,
                 .shader = shader,
                 .ids = ARENA_NEW(b->memory, spirv_id, b->nodes.count),
                 .in_block = true,
                 .locals = ARENA_NEW(b->memory, spirv_id, b->variables.count),
                 .arrays = ARENA_NEW(b->memory, spirv_id, program->arrays.count)};
    spirv_begin(&e.module, b->memory, annotates);
    emit_block(&e, &(loop_labels){0});
    return spirv_finish(&e.module, b->properties.threads, facts, &shader->memory);
}
