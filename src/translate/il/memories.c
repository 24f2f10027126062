/* Textures, SRVs, UAVs, LDS and GDS: their declarations, and the instructions that name them. */
#include "translate/il/parser.h"

enum {
    MAX_STRIDE = 1 << 20
};

static const char *space_name(il_space space)
{
    switch (space) {
    case SPACE_INPUT: return "resource";
    case SPACE_UAV: return "UAV";
    case SPACE_LDS: return "LDS";
    default: return "GDS";
    }
}

static il_space declared_space(il_keyword keyword)
{
    switch (keyword) {
    case IL_KEYWORD_DCL_LDS:
    case IL_KEYWORD_DCL_STRUCT_LDS: return SPACE_LDS;
    case IL_KEYWORD_DCL_GDS:
    case IL_KEYWORD_DCL_STRUCT_GDS: return SPACE_GDS;
    case IL_KEYWORD_DCL_RESOURCE:
    case IL_KEYWORD_DCL_RAW_SRV:
    case IL_KEYWORD_DCL_STRUCT_SRV: return SPACE_INPUT;
    default: return SPACE_UAV;
    }
}

static bool is_typed(il_addressing addressing)
{
    return addressing == IL_ADDRESS_TYPED_1D || addressing == IL_ADDRESS_TYPED_2D;
}

static il_addressing typed_addressing(const il_suffixes *suffixes)
{
    return suffixes->values[SUFFIX_TYPE] & TYPE_1D ? IL_ADDRESS_TYPED_1D : IL_ADDRESS_TYPED_2D;
}

static il_memory read_layout(il_parser *parser, il_keyword keyword, const il_suffixes *suffixes)
{
    il_memory memory = {.addressing = IL_ADDRESS_BYTES, .stride = suffixes->values[SUFFIX_STRIDE]};
    if (il_has_suffix(suffixes, SUFFIX_TYPE)) {
        memory.addressing = typed_addressing(suffixes);
        memory.normalized = !(suffixes->values[SUFFIX_TYPE] & TYPE_UNNORMALIZED);
        memory.three_dimensional = suffixes->values[SUFFIX_TYPE] & TYPE_3D;
    } else if (suffixes->values[SUFFIX_PRIVATE]) {
        memory.is_private = true;
        memory.size = suffixes->values[SUFFIX_LENGTH];
    } else if (keyword == IL_KEYWORD_DCL_STRUCT_LDS || keyword == IL_KEYWORD_DCL_STRUCT_GDS ||
               keyword == IL_KEYWORD_DCL_STRUCT_SRV || keyword == IL_KEYWORD_DCL_STRUCT_UAV) {
        memory.addressing = IL_ADDRESS_STRUCTURED;
        memory.stride = il_read_number(parser, "the stride in bytes", 1, MAX_STRIDE);
        il_accept(parser, ',');
    }
    if (memory.stride % 4)
        il_fail(parser, parser->statement, "a stride is in bytes, and must be a multiple of 4");
    return memory;
}

static uint32_t read_region_size(il_parser *parser, il_space space, uint32_t stride)
{
    uint32_t limit = space == SPACE_LDS ? IL_MAX_LDS_BYTES : IL_MAX_GDS_BYTES;
    uint64_t size = il_read_number(parser, stride ? "the number of structures" : "a size in bytes",
                                   0, UINT32_MAX);
    size = round_up(size * MAX(stride, 1), 4);
    if (size > limit)
        il_fail(parser, parser->statement, "this is more than the %u bytes of %s", limit,
                space_name(space));
    return (uint32_t)size;
}

static uint32_t add_region(il_parser *parser, il_space space, uint32_t size)
{
    il_program *program = parser->program;
    if (space == SPACE_LDS) {
        il_require_compute(parser, "LDS");
        parser->lds_location = parser->statement;
    } else if ((program->gds_bytes += size) > IL_MAX_GDS_BYTES) {
        il_fail(parser, parser->statement, "the kernel declares %u bytes of GDS; there are %d",
                program->gds_bytes, IL_MAX_GDS_BYTES);
    }
    LIST_APPEND(&program->memory, program->regions, (il_region){.size = size});
    return program->regions.count - 1;
}

static uint32_t add_binding(il_parser *parser, il_space space, uint32_t id, const il_memory *memory)
{
    uint32_t index = il_bind(parser, space == SPACE_UAV ? IL_BINDING_UAV : IL_BINDING_INPUT, id);
    il_binding *binding = &parser->program->bindings.items[index];
    binding->one_dimensional = memory->addressing == IL_ADDRESS_TYPED_1D;
    binding->stride = memory->addressing == IL_ADDRESS_STRUCTURED ? memory->stride : 0;
    if (!memory->is_private)
        return index;

    /* The host may still ask for the name, and bind it to no effect. */
    uint32_t array = parser->program->arrays.count;
    LIST_APPEND(&parser->program->memory, parser->program->arrays, 0);
    il_grow_array(parser, array, MAX((uint32_t)divide_up(memory->size, 4), 1));
    return array;
}

static const il_memory *find_memory(const il_parser *parser, il_space space, uint32_t id)
{
    uint32_t index;
    return il_find_name(parser, space, 0, id, &index) ? &parser->memories.items[index] : NULL;
}

void il_declare_memory(il_parser *parser, il_keyword keyword, const il_suffixes *suffixes)
{
    il_space space = declared_space(keyword);
    bool is_region = space == SPACE_LDS || space == SPACE_GDS;
    uint32_t id = suffixes->values[SUFFIX_ID];
    il_memory memory = read_layout(parser, keyword, suffixes);
    if (is_region)
        memory.size = read_region_size(parser, space, memory.stride);

    const il_memory *earlier = find_memory(parser, space, id);
    if (earlier) {
        if (earlier->addressing != memory.addressing || earlier->stride != memory.stride ||
            earlier->size != memory.size || earlier->normalized != memory.normalized ||
            earlier->three_dimensional != memory.three_dimensional ||
            earlier->is_private != memory.is_private)
            il_fail(parser, parser->statement, "%s %u is already declared differently",
                    space_name(space), id);
        return;
    }
    memory.target = is_region ? add_region(parser, space, memory.size)
                              : add_binding(parser, space, id, &memory);
    il_set_name(parser, space, 0, id, parser->memories.count);
    LIST_APPEND(&parser->scratch, parser->memories, memory);
}

/* Returns where the last region ends. */
static uint32_t lay_out(il_parser *parser, il_space space, uint32_t offset)
{
    for (uint32_t id = 0; id <= IL_MAX_ID && parser->program->regions.count; id++) {
        const il_memory *memory = find_memory(parser, space, id);
        if (memory) {
            parser->program->regions.items[memory->target].offset = offset;
            offset += memory->size;
        }
    }
    return offset;
}

void il_lay_out_regions(il_parser *parser)
{
    il_program *program = parser->program;
    lay_out(parser, SPACE_GDS, 0);
    program->lds_bytes = lay_out(parser, SPACE_LDS, program->lds_thread_bytes);
    if (program->lds_bytes > IL_MAX_LDS_BYTES)
        il_fail(parser, parser->lds_location,
                "a group of %u threads needs %u bytes of LDS; it has %d",
                program->max_group_threads, program->lds_bytes, IL_MAX_LDS_BYTES);
}

static il_space accessed_space(il_opcode opcode, const il_suffixes *suffixes)
{
    const il_opcode_info *info = &il_opcodes[opcode];
    if (info->family == IL_FAMILY_LDS)
        return SPACE_LDS;
    if (info->family == IL_FAMILY_GDS)
        return SPACE_GDS;
    bool input = info->family == IL_FAMILY_TEXTURE || info->suffixes == IL_SUFFIXES_SRV;
    return input && !suffixes->values[SUFFIX_UAV] ? SPACE_INPUT : SPACE_UAV;
}

static _Noreturn void fail_undeclared(il_parser *parser, il_opcode opcode, il_space space,
                                      uint32_t id)
{
    static const char *const cures[] = {
        [SPACE_INPUT] = "dcl_resource_id(n)_type(2d,unnorm)",
        [SPACE_UAV] = "dcl_raw_uav_id(n), dcl_struct_uav_id(n) or dcl_uav_id(n)",
        [SPACE_LDS] = "dcl_lds_id(n) or dcl_struct_lds_id(n)",
        [SPACE_GDS] = "dcl_gds_id(n) or dcl_struct_gds_id(n)",
    };
    il_fail(parser, parser->statement, "%s %u is not declared: add %s", space_name(space), id,
            il_opcodes[opcode].suffixes == IL_SUFFIXES_SRV
                ? "dcl_raw_srv_id(n) or dcl_struct_srv_id(n)"
                : cures[space]);
}

/* Some instructions fix their addressing; the rest take the declaration's. */
static il_addressing choose_addressing(il_parser *parser, il_opcode opcode,
                                       const il_suffixes *suffixes, const il_memory *memory)
{
    switch (opcode) {
    case IL_OP_UAV_RAW_LOAD:
    case IL_OP_UAV_RAW_STORE:
    case IL_OP_SRV_RAW_LOAD:
    case IL_OP_UAV_ARENA_LOAD:
    case IL_OP_UAV_ARENA_STORE: return IL_ADDRESS_BYTES;
    case IL_OP_UAV_STRUCT_LOAD:
    case IL_OP_UAV_STRUCT_STORE:
    case IL_OP_SRV_STRUCT_LOAD:
        if (!memory->stride)
            il_fail(parser, parser->statement,
                    "'%s' needs a stride: declare the id with dcl_struct_uav or dcl_struct_srv",
                    parser->mnemonic);
        return IL_ADDRESS_STRUCTURED;
    case IL_OP_BUFINFO: return memory->addressing;
    default: break;
    }
    bool converts = il_opcodes[opcode].family == IL_FAMILY_TEXTURE || opcode == IL_OP_UAV_LOAD ||
                    opcode == IL_OP_UAV_STORE;
    if (!converts)
        return suffixes->values[SUFFIX_ARENA] ? IL_ADDRESS_BYTES : memory->addressing;
    if (!is_typed(memory->addressing))
        il_fail(parser, parser->statement,
                "'%s' needs typed elements: declare the id with dcl_resource or dcl_uav",
                parser->mnemonic);
    return memory->addressing;
}

static uint8_t word_size(il_opcode opcode, const il_suffixes *suffixes)
{
    switch (opcode) {
    case IL_OP_UAV_BYTE_LOAD:
    case IL_OP_UAV_UBYTE_LOAD:
    case IL_OP_UAV_BYTE_STORE:
    case IL_OP_LDS_LOAD_BYTE:
    case IL_OP_LDS_LOAD_UBYTE:
    case IL_OP_LDS_STORE_BYTE: return 1;
    case IL_OP_UAV_SHORT_LOAD:
    case IL_OP_UAV_USHORT_LOAD:
    case IL_OP_UAV_SHORT_STORE:
    case IL_OP_LDS_LOAD_SHORT:
    case IL_OP_LDS_LOAD_USHORT:
    case IL_OP_LDS_STORE_SHORT: return 2;
    default:
        return il_has_suffix(suffixes, SUFFIX_SIZE) ? (uint8_t)suffixes->values[SUFFIX_SIZE] : 4;
    }
}

static bool is_normalized(const il_suffixes *suffixes, const il_memory *memory)
{
    uint32_t coordinates = suffixes->values[SUFFIX_COORDTYPE];
    if (coordinates != COORDINATES_AS_DECLARED)
        return coordinates == COORDINATES_NORMALIZED;
    return memory->normalized && !(suffixes->values[SUFFIX_TYPE] & TYPE_UNNORMALIZED);
}

const il_memory *il_resolve_memory(il_parser *parser, il_instruction *instruction,
                                   const il_suffixes *suffixes)
{
    il_opcode opcode = instruction->opcode;
    il_space space = accessed_space(opcode, suffixes);
    uint32_t id = suffixes->values[SUFFIX_ID];
    if (space == SPACE_LDS)
        il_require_compute(parser, "LDS");
    const il_memory *memory = find_memory(parser, space, id);
    if (!memory)
        fail_undeclared(parser, opcode, space, id);
    if (il_has_suffix(suffixes, SUFFIX_TYPE) && typed_addressing(suffixes) != memory->addressing)
        il_fail(parser, parser->statement, "_resourcetype differs from the declaration of %s %u",
                space_name(space), id);
    /* CAL's resources have one slice, to which sampling clamps. */
    if (memory->three_dimensional && !il_uses_sampler(opcode))
        il_fail(parser, parser->statement, "a 3d %s can only be sampled: CAL has no 3D resources",
                space_name(space));

    il_addressing addressing = choose_addressing(parser, opcode, suffixes, memory);
    instruction->target = memory->target;
    instruction->addressing = (uint8_t)addressing;
    instruction->stride = addressing == IL_ADDRESS_STRUCTURED ? memory->stride : 0;
    instruction->size = word_size(opcode, suffixes);
    if (instruction->size < 4 && is_typed(addressing))
        il_fail(parser, parser->statement, "'%s' needs a raw or structured UAV", parser->mnemonic);
    if (il_uses_sampler(opcode)) {
        instruction->sampler =
            il_bind(parser, IL_BINDING_SAMPLER, suffixes->values[SUFFIX_SAMPLER]);
        if (is_normalized(suffixes, memory))
            instruction->flags |= IL_FLAG_NORMALIZED;
    }
    return memory;
}
