/* Raw and structured UAVs, LDS, GDS and counters. All are arrays of words, with byte addresses. */
#include "tool/port/porter.h"

static const char *read_word(porter *p, unsigned source, unsigned channel)
{
    return read_source(p, source, 1U << channel, PORT_UINT).text;
}

static const char *use_own_lds(porter *p)
{
    uint32_t bytes = p->program->lds_thread_bytes;
    return TEXT("%s, %u", use_lds(p, "thread_lds", 1, (il_region){0, bytes}), bytes / 4);
}

/* The first three arguments of an access: the words, their number and the address. */
static const char *place_text(porter *p)
{
    const il_instruction *il = &p->statement->il;
    il_family family = il_opcodes[il->opcode].family;
    if (il->addressing >= IL_ADDRESS_TYPED_1D) {
        const char *memory = use_parameter(p, PORT_PARAMETER_MEMORY, il->target);
        return TEXT("(%suint *)%s, ALL_WORDS, element_address(%s, %s, %u)",
                    p->cuda ? "" : "__global ", memory,
                    use_parameter(p, PORT_PARAMETER_SHAPE, il->target), element_coordinates(p),
                    formats[p->views[il->target].format].size);
    }
    const char *address = read_word(p, 0, 0);
    bool offset_apart = il->opcode == IL_OP_LDS_LOAD_VEC || il->opcode == IL_OP_LDS_STORE_VEC;
    if (il->addressing == IL_ADDRESS_STRUCTURED)
        address = TEXT("struct_address(%s, %uu, %s)", address, il->stride,
                       offset_apart ? read_word(p, 1, 0) : read_word(p, 0, 1));
    if (family == IL_FAMILY_UAV) {
        const char *memory = use_parameter(p, PORT_PARAMETER_MEMORY, il->target);
        if (p->program->bindings.items[il->target].formatted)
            memory = TEXT("(%suint *)%s", p->cuda ? "" : "__global ", memory);
        return TEXT("%s, %s, %s", memory, use_parameter(p, PORT_PARAMETER_WORDS, il->target),
                    address);
    }
    il_region region = p->program->regions.items[il->target];
    const char *memory =
        family == IL_FAMILY_LDS
            ? use_lds(p, TEXT("lds%u", il->target), 2 + il->target, region)
            : TEXT("%s + %u", use_parameter(p, PORT_PARAMETER_GDS, 0), region.offset / 4);
    return TEXT("%s, %u, %s", memory, region.size / 4, address);
}

static void print_vector_store(porter *p, const char *place, unsigned source)
{
    unsigned channels = written_channels(&p->statement->il.destination);
    print_line(p, TEXT("store_words(%s, %s, %s);", place,
                       channels == ALL_CHANNELS ? "XYZW" : mask_text(p, channels),
                       masked_source(p, source)));
}

static void print_vector_load(porter *p, const char *place)
{
    bool only_x = il_result_components(&p->statement->il.destination) == 1;
    write_value(p,
                (expression){TEXT("load_word%s(%s)", only_x ? "" : "s", place), PORT_UINT,
                             only_x ? 1 : IL_COMPONENTS, false},
                ALL_CHANNELS);
}

static void print_atomic(porter *p, il_access access, const char *place)
{
    static const char *const names[] = {"add",  "sub",     "rsub",    "imin",   "imax", "umin",
                                        "umax", "and",     "or",      "xor",    "inc",  "dec",
                                        "swap", "mask_or", "swap_if", "swap_if"};
    const char *operands = read_word(p, 1, 0);
    if (access == IL_ACCESS_CMP_C_XCHG)
        operands = TEXT("%s, %s", read_word(p, 2, 0), operands);
    else if (access >= IL_ACCESS_MSKOR)
        operands = TEXT("%s, %s", operands, read_word(p, 2, 0));
    const char *text = TEXT("fetch_%s(%s, %s)", names[access - IL_ACCESS_ADD], place, operands);
    write_value(p, (expression){text, PORT_UINT, 1, false}, ALL_CHANNELS);
}

static const char *owned_address(porter *p)
{
    const char *owner = read_word(p, 0, 0);
    return TEXT("owned_address(%s, %uu, %s)", owner, p->program->lds_thread_dwords,
                read_word(p, 0, 1));
}

/* For each thread, the address that its neighbours read from. It is no part of the IL's LDS. */
static const char *use_addresses(porter *p)
{
    return use_lds(p, "addresses", 0, (il_region){IL_MAX_LDS_BYTES, 4 * group_threads(p)});
}

void print_exchange(porter *p, bool masks)
{
    print_line(p, TEXT("%s[flat_local_id()] = %s%s;", use_addresses(p),
                       masks ? "waiting ? 1u << 31 : " : "", owned_address(p)));
    print_line(p, barrier_text(p));
}

static void print_init_shared_registers(porter *p)
{
    uint32_t cb0 = 0;
    while (strcmp(p->program->bindings.items[cb0].name, "cb0") != 0)
        cb0++;
    print_line(p, TEXT("init_shared_registers(%s, as_uint4(%s[0]));", use_shared_registers(p),
                       use_parameter(p, PORT_PARAMETER_MEMORY, cb0)));
}

static void print_other(porter *p)
{
    const il_instruction *il = &p->statement->il;
    uint32_t stride = p->program->lds_thread_dwords;
    if (il->flags & IL_FLAG_EXCHANGE) {
        const char *text = TEXT("load_transposed(%s, %s)", use_own_lds(p), use_addresses(p));
        write_value(p, (expression){text, PORT_UINT, IL_COMPONENTS, false}, ALL_CHANNELS);
    } else if (il->opcode == IL_OP_LDS_READ_VEC) {
        print_vector_load(p, TEXT("%s, %s", use_own_lds(p), owned_address(p)));
    } else if (il->opcode == IL_OP_INIT_SHARED_REGISTERS) {
        print_init_shared_registers(p);
    } else if (il->opcode == IL_OP_LDS_WRITE_VEC) {
        const char *owner = use_input_register(p, IL_FILE_THREAD_IN_GROUP_FLAT, 0)->text;
        print_vector_store(p,
                           TEXT("%s, owned_address(%s%s, %uu, %uu)", use_own_lds(p), owner,
                                il->flags & IL_FLAG_ABSOLUTE ? " % 64" : "", stride, il->value),
                           0);
    } else if (il->opcode == IL_OP_FENCE && !p->statement->waits) {
        print_line(p, p->cuda ? "__threadfence();" : "mem_fence(ALL_MEMORY);");
    } else if (has_effect(p->statement)) {
        const char *counter = use_parameter(p, PORT_PARAMETER_COUNTER, il->target);
        const char *text = il->opcode == IL_OP_APPEND_BUF_ALLOC
                               ? TEXT("fetch_add(%s, 1, 0, 1)", counter)
                               : TEXT("count_down(%s)", counter);
        write_value(p, (expression){text, PORT_UINT, 1, false}, ALL_CHANNELS);
    }
}

void print_memory_access(porter *p)
{
    const il_instruction *il = &p->statement->il;
    il_access access = il_opcodes[il->opcode].access;
    if (access == IL_ACCESS_NONE) {
        print_other(p);
        return;
    }
    if (il->addressing >= IL_ADDRESS_TYPED_1D && access < IL_ACCESS_ADD) {
        print_typed_access(p);
        return;
    }
    const char *place = place_text(p);
    const char *unit = il->size == 1 ? "byte" : il->size == 2 ? "short" : "word";
    unsigned last = il_source_count(il->opcode) - 1;
    if (access == IL_ACCESS_LOAD_VECTOR) {
        print_vector_load(p, place);
    } else if (access == IL_ACCESS_STORE_VECTOR) {
        print_vector_store(p, place, last);
    } else if (access == IL_ACCESS_STORE) {
        print_line(p, TEXT("store_%s(%s, %s);", unit, place, read_word(p, last, 0)));
    } else if (access >= IL_ACCESS_ADD) {
        print_atomic(p, access, place);
    } else {
        const char *text = TEXT("load_%s(%s)", unit, place);
        if (access == IL_ACCESS_LOAD_SIGNED)
            text = TEXT("signed_field(%s, 0u, %uu)", text, 8U * il->size);
        write_value(p, (expression){text, PORT_UINT, 1, false}, ALL_CHANNELS);
    }
}
