/* Walks the live nodes, and turns the IR's structure into blocks. */
#include "translate/spirv/emitter.h"

enum {
    WIDEST_VECTOR = 16 /* of a CPU, in threads */
};

typedef struct loop_labels {
    spirv_id exit, next_turn;
} loop_labels;

typedef struct walk {
    emitter *emitter;
    ir_value position;
    spirv_id block; /* 0 once a branch has ended it */
} walk;

static void start_block(walk *w, spirv_id label)
{
    emit_statement(w->emitter, SpvOpLabel, WORDS(label));
    w->block = label;
}

static void branch_to(walk *w, spirv_id label)
{
    if (w->block)
        emit_statement(w->emitter, SpvOpBranch, WORDS(label));
    w->block = 0;
}

static spirv_id emit_suspect(emitter *e)
{
    if (!e->suspect) {
        spirv_id no = emit_constant(e, &(ir_node){.type = IR_BOOL});
        e->suspect = spirv_variable(&e->module, SpvStorageClassFunction,
                                    spirv_type(&e->module, IR_BOOL), no);
    }
    return emit_value(e, SpvOpLoad, IR_BOOL, WORDS(e->suspect));
}

static void emit_check(emitter *e, ir_value value)
{
    value = node_at(e, value)->op == IR_SET ? node_at(e, value)->arguments[0] : value;
    spirv_id number = e->ids[value], before = emit_suspect(e);
    if (node_at(e, value)->type != IR_F32)
        number = emit_value(e, SpvOpBitcast, IR_F32, WORDS(number));
    spirv_id is_nan = emit_value(e, SpvOpIsNan, IR_BOOL, WORDS(number));
    spirv_id after = emit_value(e, SpvOpLogicalOr, IR_BOOL, WORDS(before, is_nan));
    emit_statement(e, SpvOpStore, WORDS(e->suspect, after));
}

/* A suspect thread's atomic gives 0. */
static spirv_id emit_guarded_write(walk *w, const ir_node *node)
{
    emitter *e = w->emitter;
    spirv_id suspect = emit_suspect(e), before = w->block;
    spirv_id write = spirv_new_id(&e->module), after = spirv_new_id(&e->module);
    emit_statement(e, SpvOpSelectionMerge, WORDS(after, SpvSelectionControlMaskNone));
    emit_statement(e, SpvOpBranchConditional, WORDS(suspect, after, write));
    start_block(w, write);
    spirv_id old = emit_memory_access(e, node);
    branch_to(w, after);
    start_block(w, after);
    if (!old)
        return 0;
    spirv_id zero = emit_constant(e, &(ir_node){.type = node->type});
    return emit_value(e, SpvOpPhi, node->type, WORDS(old, write, zero, before));
}

static void emit_block(walk *w, const loop_labels *loop);

static void emit_if(walk *w, const ir_node *node, const loop_labels *loop)
{
    emitter *e = w->emitter;
    spirv_id labels[3];
    for (unsigned i = 0; i < COUNT_OF(labels); i++)
        labels[i] = spirv_new_id(&e->module);
    emit_statement(e, SpvOpSelectionMerge, WORDS(labels[2], SpvSelectionControlMaskNone));
    emit_statement(e, SpvOpBranchConditional, WORDS(argument_id(e, node, 0), labels[0], labels[1]));
    for (unsigned i = 0; i < 2; i++) {
        start_block(w, labels[i]);
        emit_block(w, loop);
        branch_to(w, labels[2]);
    }
    start_block(w, labels[2]);
}

static spirv_id emit_operation(walk *w, const ir_node *node);

/* Carries a load into the turn that uses it. */
static spirv_id fetched_variable(emitter *e, ir_value load)
{
    spirv_module *m = &e->module;
    spirv_id variable = hash_map_get(&e->fetched, load);
    if (!variable) {
        spirv_id type = spirv_type(m, emitted_type(e, node_at(e, load)));
        variable = spirv_variable(m, SpvStorageClassFunction, type, 0);
        hash_map_set(&e->fetched, m->memory, load, variable);
    }
    return variable;
}

/* Only a loop with none inside it has such loads. */
static void emit_fetches(emitter *e, ir_value loop)
{
    for (ir_value value = loop + 1;; value++) {
        const ir_node *node = node_at(e, value);
        if (node->op == IR_LOOP || node->op == IR_END_LOOP)
            return;
        if (has_role(e, value, ROLE_FEEDS_FETCH)) {
            e->ids[value] = emit_operation(&(walk){.emitter = e, .position = value}, node);
        } else if (has_role(e, value, ROLE_FETCHED_AHEAD)) {
            spirv_id loaded = emit_memory_access(e, node);
            emit_statement(e, SpvOpStore, WORDS(fetched_variable(e, value), loaded));
        }
    }
}

static void emit_hoisted(emitter *e, ir_value loop)
{
    const ir_value *next = e->request.roles.next_hoisted;
    for (ir_value value = next ? next[loop] : 0; value; value = next[value])
        e->ids[value] = emit_operation(&(walk){.emitter = e, .position = value}, node_at(e, value));
}

static void emit_loop(walk *w)
{
    ir_value position = w->position;
    emit_hoisted(w->emitter, position);
    emit_fetches(w->emitter, position);
    spirv_module *m = &w->emitter->module;
    spirv_id head = spirv_new_id(m), body = spirv_new_id(m), next_turn = spirv_new_id(m);
    loop_labels loop = {spirv_new_id(m), next_turn};
    branch_to(w, head);
    start_block(w, head);
    emit_statement(w->emitter, SpvOpLoopMerge, WORDS(loop.exit, next_turn, SpvLoopControlMaskNone));
    branch_to(w, body);
    start_block(w, body);
    if (has_role(w->emitter, w->position, ROLE_GUARDED)) {
        spirv_id suspect = emit_suspect(w->emitter), rest = spirv_new_id(m);
        emit_statement(w->emitter, SpvOpBranchConditional, WORDS(suspect, loop.exit, rest));
        start_block(w, rest);
    }
    emit_block(w, &loop);
    branch_to(w, next_turn);
    start_block(w, next_turn);
    emit_fetches(w->emitter, position);
    branch_to(w, head);
    start_block(w, loop.exit);
}

static spirv_id emit_operation(walk *w, const ir_node *node)
{
    emitter *e = w->emitter;
    if (has_role(e, w->position, ROLE_FAST_PRODUCT))
        return emit_fast_product(e, node);
    if (has_role(e, w->position, ROLE_FETCHED_AHEAD))
        return emit_value(e, SpvOpLoad, emitted_type(e, node),
                          WORDS(fetched_variable(e, w->position)));
    if (has_role(e, w->position, ROLE_GUARDED))
        return emit_guarded_write(w, node);
    switch (node->op) {
    case IR_CONSTANT: return emit_constant(e, node);
    case IR_PARAMETER:
    case IR_LOCAL_INDEX:
    case IR_GROUP_ID:
    case IR_GROUP_COUNT:
    case IR_CLOCK: return emit_input(e, node);
    case IR_SUBGROUP_LANE:
    case IR_SUBGROUP_IS_FULL:
    case IR_SWAP: return emit_subgroup_operation(e, node);
    case IR_SUSPECT: return emit_suspect(e);
    case IR_SET:
    case IR_PHI: return emit_variable_access(e, node);
    case IR_LOAD_FIXED:
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: return emit_memory_access(e, node);
    case IR_BARRIER:
    case IR_FENCE: emit_fence(e, node); return 0;
    default: return emit_arithmetic(e, node);
    }
}

/* Emits nodes up to the ELSE or END that closes the current block. */
static void emit_block(walk *w, const loop_labels *loop)
{
    emitter *e = w->emitter;
    while (++w->position < e->request.ir->nodes.count) {
        const ir_node *node = node_at(e, w->position);
        if (node->op == IR_ELSE || node->op == IR_END_IF || node->op == IR_END_LOOP)
            return;
        if (!e->request.live[w->position])
            continue;
        if (!w->block && node->op != IR_CONSTANT)
            start_block(w, spirv_new_id(&e->module));
        switch (node->op) {
        case IR_IF: emit_if(w, node, loop); break;
        case IR_LOOP: emit_loop(w); break;
        case IR_BREAK: branch_to(w, loop->exit); break;
        case IR_CONTINUE: branch_to(w, loop->next_turn); break;
        default:
            if (!has_role(e, w->position, ROLE_HOISTED))
                e->ids[w->position] = emit_operation(w, node);
            break;
        }
        if (has_role(e, w->position, ROLE_CHECKED))
            emit_check(e, w->position);
    }
}

/* A driver that cuts loops pads a group to whole vectors, and lets the padding run loops too. With
 * the zeros that it loads it may use up the real threads' turns. */
static void emit_without_padding(walk *w)
{
    emitter *e = w->emitter;
    spirv_id index = emit_input(e, &(ir_node){.op = IR_LOCAL_INDEX});
    spirv_id is_real = emit_value(e, SpvOpULessThan, IR_BOOL,
                                  WORDS(index, spirv_u32(&e->module, e->request.threads)));
    spirv_id body = spirv_new_id(&e->module), end = spirv_new_id(&e->module);
    emit_statement(e, SpvOpSelectionMerge, WORDS(end, SpvSelectionControlMaskNone));
    emit_statement(e, SpvOpBranchConditional, WORDS(is_real, body, end));
    start_block(w, body);
    emit_block(w, &(loop_labels){0});
    branch_to(w, end);
    start_block(w, end);
}

static bool has_coherent_access(const emit_request *request)
{
    for (ir_value value = 1; value < request->ir->nodes.count; value++) {
        const ir_node *node = &request->ir->nodes.items[value];
        if (request->live[value] && ir_accesses_memory(node) && ir_access_of(node).coherent)
            return true;
    }
    return false;
}

/* A GPU's driver copies words about to pair them. */
static bool *find_loads_of_longs(const emit_request *request)
{
    const ir *b = request->ir;
    bool *loads = ARENA_NEW(b->memory, bool, b->nodes.count);
    for (ir_value value = 1; value < b->nodes.count; value++)
        if (request->live[value])
            loads[load_behind_join(b, &b->nodes.items[value])] = true;
    loads[0] = false;
    return loads;
}

/* lavapipe loads each part of a vector by itself, so two parts cost less than four. A kernel that
 * loads only once loses more by splitting them. */
static bool *find_wide_loads(const emit_request *request)
{
    const ir *b = request->ir;
    bool *loads = ARENA_NEW(b->memory, bool, b->nodes.count);
    ir_value last = 0;
    uint32_t count = 0;
    for (ir_value value = 1; value < b->nodes.count; value++) {
        const ir_node *node = &b->nodes.items[value];
        if (request->live[value] && ir_accesses_memory(node) && node->type == IR_U32X4) {
            loads[last = value] = true;
            count++;
        }
    }
    loads[last] = count > 1 || (count && request->program->loops);
    return loads;
}

word_list emit_spirv(const emit_request *request, kernel_shader *shader)
{
    arena *scratch = request->ir->memory;
    emitter e = {.request = *request,
                 .shader = shader,
                 .ids = ARENA_NEW(scratch, spirv_id, request->ir->nodes.count),
                 .loads_longs = request->device->tuned_for_cpu ? find_wide_loads(request)
                                                               : find_loads_of_longs(request),
                 .arrays = ARENA_NEW(scratch, spirv_id, request->program->arrays.count),
                 .has_coherent_access = has_coherent_access(request)};
    if (request->device->software)
        e.foresight = find_foresight(request->ir);
    spirv_begin(&e.module, scratch);
    walk w = {.emitter = &e, .block = e.module.entry};
    if (request->device->cuts_loops && request->threads % WIDEST_VECTOR)
        emit_without_padding(&w);
    else
        emit_block(&w, &(loop_labels){0});
    return spirv_finish(&e.module, request->threads, request->device->preserves_nan,
                        &shader->memory);
}
