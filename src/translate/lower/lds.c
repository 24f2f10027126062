/* Workgroup memory: the threads' own LDS, votes, and what a grid array keeps between kernels. */
#include "translate/lower/lower.h"

enum {
    VOTE_DWORDS = 2,
    BEYOND_LDS = IL_MAX_LDS_BYTES / 4,
};

static uint32_t lds_dwords(const lowering *l)
{
    return l->program->lds_bytes / 4;
}

place lds_place(lowering *l, uint32_t offset, ir_value index, unsigned bytes)
{
    place at = group_place(l, index);
    at.base = ir_u32(l->ir, offset / 4);
    at.access.bytes = bytes & 31;
    return at;
}

/* The bytes from an instruction's address up to the last lane that its mask names. */
static uint8_t masked_bytes(const il_operand *destination)
{
    unsigned lanes = IL_LANES;
    while (lanes > 1 && destination->select[lanes - 1] == IL_SELECT_NOTHING)
        lanes--;
    return (uint8_t)(4 * lanes);
}

void note_lds_use(lowering *l, ir_value address, uint32_t region, il_access access, unsigned size)
{
    const il_instruction *instruction = l->instruction;
    bool is_vector = access == IL_ACCESS_LOAD_VECTOR || access == IL_ACCESS_STORE_VECTOR;
    lds_use use = {.step = l->step,
                   .region = region,
                   .bytes = is_vector ? masked_bytes(&instruction->destination) : (uint8_t)size,
                   .writes = access >= IL_ACCESS_STORE};
    if (il_result_type(instruction->opcode) == IL_TYPE_NONE && access >= IL_ACCESS_ADD &&
        access <= IL_ACCESS_XOR && access != IL_ACCESS_RSUB)
        use.commutes_as = access == IL_ACCESS_SUB ? IL_ACCESS_ADD : access;
    ir_add_node(l->ir,
                (ir_node){.op = IR_NOTE_LDS, .arguments = {address}, .detail = l->lds_uses.count});
    LIST_APPEND(l->ir->memory, l->lds_uses, use);
}

static ir_value owned_dword(lowering *l, ir_value owner, ir_value offset)
{
    return ir_add(l->ir, ir_mul_k(l->ir, owner, l->program->lds_thread_dwords), offset);
}

static place owned_place(lowering *l, ir_value dword, unsigned bytes)
{
    place at = lds_place(l, 0, ir_udiv_k(l->ir, dword, bytes / 4), bytes);
    at.valid = ir_ult_k(l->ir, at.index, l->program->lds_thread_bytes / bytes);
    return at;
}

/* Limited, so that it cannot wrap around. */
static ir_value dword_to_read(lowering *l)
{
    ir *b = l->ir;
    ir_value owner = ir_umin_k(b, source_word(l, 0, 0), BEYOND_LDS);
    return owned_dword(l, owner, ir_umin_k(b, source_word(l, 0, 1), BEYOND_LDS));
}

vector lower_lds_read(lowering *l)
{
    ir *b = l->ir;
    ir_value dword = dword_to_read(l);
    note_lds_use(l, ir_mul_k(b, dword, 4), 0, IL_ACCESS_LOAD_VECTOR, 4);
    if (is_slot_aligned(l, ir_mul_k(b, dword, 4)))
        return load_place(l, owned_place(l, dword, 16));
    vector words;
    for (unsigned lane = 0; lane < IL_LANES; lane++)
        words.lanes[lane] = load_place(l, owned_place(l, ir_add_k(b, dword, lane), 4)).lanes[0];
    return words;
}

void lower_lds_write(lowering *l)
{
    ir *b = l->ir;
    ir_value owner = local_index(l);
    if (l->instruction->flags & IL_FLAG_ABSOLUTE)
        owner = ir_umod_k(b, owner, IL_WAVEFRONT_SIZE);
    ir_value dword = owned_dword(l, owner, ir_u32(b, l->instruction->value));
    result masked = mask_result(l, (result){.words = source_vector(l, 0)});
    note_lds_use(l, ir_mul_k(b, dword, 4), 0, IL_ACCESS_STORE_VECTOR, 4);
    store_masked(l, owned_place(l, dword, 16), masked);
}

/* Each thread learns where its three neighbours would read, and reads its own lane of that. They
 * tell each other through one borrowed dword each, since LDS may leave no room. */
void lower_lds_exchange(lowering *l)
{
    ir *b = l->ir;
    uint32_t threads = variant_threads(l->variant);
    l->group_dwords = MAX(l->group_dwords, threads);
    ir_value thread = local_index(l), active = thread_is_active(l), nowhere = ir_u32(b, BEYOND_LDS);
    ir_value wanted = ir_select(b, active, dword_to_read(l), nowhere);
    place borrowed = group_place(l, thread);

    group_barrier(l);
    vector saved = load_place(l, borrowed), words;
    store_place(l, borrowed, broadcast(wanted));
    group_barrier(l);
    for (unsigned lane = 0; lane < IL_LANES; lane++) {
        place neighbour = group_place(l, ir_add_k(b, ir_and_k(b, thread, ~3U), lane));
        neighbour.valid = ir_ult_k(b, neighbour.index, threads);
        words.lanes[lane] =
            ir_select(b, neighbour.valid, load_place(l, neighbour).lanes[0], nowhere);
    }
    group_barrier(l);
    store_place(l, borrowed, saved);
    group_barrier(l);

    ir_if(b, active);
    for (unsigned lane = 0; lane < IL_LANES; lane++) {
        ir_value dword = ir_add(b, words.lanes[lane], ir_and_k(b, thread, 3));
        words.lanes[lane] = load_place(l, owned_place(l, dword, 4)).lanes[0];
    }
    write_result(l, finish_result(l, (result){.words = words}));
    ir_end_if(b);
    group_barrier(l);
}

static bool has_room_for_votes(const lowering *l)
{
    return 4 * (lds_dwords(l) + VOTE_DWORDS) <= l->device->workgroup_bytes;
}

static void store_if(lowering *l, ir_value condition, place at, ir_value word)
{
    at.valid = condition;
    store_place(l, at, broadcast(word));
}

static ir_value vote_in_borrowed_dword(lowering *l, ir_value condition)
{
    ir *b = l->ir;
    place borrowed = group_place(l, ir_u32(b, 0));
    group_barrier(l);
    ir_value saved = load_place(l, borrowed).lanes[0];
    group_barrier(l);
    store_if(l, condition, borrowed, ir_xor_k(b, saved, 1));
    group_barrier(l);
    ir_value any = ir_not(b, ir_eq(b, load_place(l, borrowed).lanes[0], saved));
    group_barrier(l);
    store_if(l, ir_eq_k(b, local_index(l), 0), borrowed, saved);
    group_barrier(l);
    return any;
}

/* A vote writes its number into one of two dwords in turn, so nothing needs clearing. */
ir_value group_vote(lowering *l, ir_value condition)
{
    ir *b = l->ir;
    if (!has_room_for_votes(l))
        return vote_in_borrowed_dword(l, condition);
    ir_value number = ir_add_k(b, ir_get(b, VARIABLE_VOTES), 1);
    ir_set(b, VARIABLE_VOTES, number);
    place ballot = group_place(l, ir_add_k(b, ir_and_k(b, number, 1), lds_dwords(l)));
    store_if(l, condition, ballot, number);
    group_barrier(l);
    return ir_eq(b, load_place(l, ballot).lanes[0], number);
}

static place kept_place(lowering *l, ir_value dword)
{
    ir *b = l->ir;
    ir_value stride = ir_resize(b, IR_U64, parameter(l, PARAMETER_KEPT_LDS_STRIDE, 0, 0));
    ir_value offset = ir_mul(b, stride, ir_resize(b, IR_U64, flat_group_id(l)));
    return device_place(l, ir_add(b, address_parameter(l, PARAMETER_KEPT_LDS, 0), offset), dword,
                        4);
}

/* The group shares out all dwords of LDS, and fills or saves them. */
static void move_whole_lds(lowering *l, bool saves)
{
    ir *b = l->ir;
    ir_set(b, VARIABLE_SCRATCH, local_index(l));
    ir_loop(b);
    ir_loop_sets(b, VARIABLE_SCRATCH);
    ir_value dword = ir_get(b, VARIABLE_SCRATCH);
    ir_break_if(b, ir_not(b, ir_ult_k(b, dword, lds_dwords(l))));
    place inside = group_place(l, dword), outside = kept_place(l, dword);
    outside.valid = ir_constant(b, IR_BOOL, l->variant->keeps_lds);
    store_place(l, saves ? outside : inside, load_place(l, saves ? inside : outside));
    ir_set(b, VARIABLE_SCRATCH, ir_add_k(b, dword, variant_threads(l->variant)));
    ir_end_loop(b);
}

static bool takes_votes(const lowering *l)
{
    for (uint32_t i = 0; i < l->steps.count; i++)
        if (l->steps.items[i].kind == STEP_LOOP && l->steps.items[i].masked)
            return true;
    return false;
}

void start_group_memory(lowering *l)
{
    ir *b = l->ir;
    l->group_dwords = lds_dwords(l);
    bool fills = lds_dwords(l) && (l->variant->keeps_lds || l->variant->exact);
    bool votes = takes_votes(l) && has_room_for_votes(l);
    if (fills)
        move_whole_lds(l, false);
    for (unsigned i = 0; votes && i < VOTE_DWORDS; i++)
        store_if(l, ir_eq_k(b, local_index(l), 0), group_place(l, ir_u32(b, l->group_dwords++)),
                 ir_u32(b, 0));
    if (fills || votes)
        group_barrier(l);
}

void finish_group_memory(lowering *l)
{
    if (!l->variant->keeps_lds)
        return;
    group_barrier(l);
    move_whole_lds(l, true);
}
