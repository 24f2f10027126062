/* A checked program as tokens. It shares only the opcode numbers with the decoder. Temps, literals,
 * arrays and functions take their indexes as their numbers. */
#include "amd_writer.h"
#include "translate/il/parser.h"

enum {
    PRIMARY = 1 << 15, /* the top control bit */
    MODIFIED = 1 << 22,
    RELATIVE = 2 << 23,
    IMMEDIATE = 1 << 26,
    POSITION_INPUT = IL_MAX_INTERPOLANTS, /* the v# that is declared as the position */
    FORMAT_FLOAT = 5,
};

typedef struct writer {
    const il_program *program;
    words tokens;
} writer;

static const float comparison_values[] = {0.0F, 0.5F, 1.0F, -0.5F, -1.0F};

static void add(writer *w, uint32_t word)
{
    words_add(&w->tokens, word);
}

static void add_keyword(writer *w, il_keyword keyword, uint32_t control)
{
    add(w, il_keywords[keyword].token | control << 16);
}

static void add_register(writer *w, il_file file, uint32_t number, uint32_t flags)
{
    static const uint8_t types[] = {
        [IL_FILE_TEMP] = 4,
        [IL_FILE_LITERAL] = 32,
        [IL_FILE_CONSTANT] = 31,
        [IL_FILE_IMMEDIATE] = 35,
        [IL_FILE_ARRAY] = 30,
        [IL_FILE_GLOBAL] = 38,
        [IL_FILE_OUTPUT] = 34,
        [IL_FILE_SHARED] = 40,
        [IL_FILE_MASK] = 47,
        [IL_FILE_POSITION] = 33,
        [IL_FILE_INTERPOLANT] = 33,
        [IL_FILE_OBJECT_INDEX] = 7,
        [IL_FILE_THREAD_IN_GROUP] = 41,
        [IL_FILE_THREAD_IN_GROUP_FLAT] = 42,
        [IL_FILE_THREAD] = 43,
        [IL_FILE_THREAD_FLAT] = 44,
        [IL_FILE_GROUP] = 45,
        [IL_FILE_GROUP_FLAT] = 46,
        [IL_FILE_TIMER] = 59,
    };
    if (file == IL_FILE_CONSTANT || file == IL_FILE_GLOBAL || file == IL_FILE_OUTPUT)
        number = w->program->bindings.items[number].number;
    else if (file == IL_FILE_POSITION)
        number = POSITION_INPUT;
    add(w, (number & 0xffff) | (uint32_t)types[file] << 16 | flags | (number >> 16 ? 1U << 31 : 0));
    if (number >> 16)
        add(w, number >> 16);
}

static void add_operand(writer *w, const il_operand *operand, uint32_t modifier, uint32_t plain)
{
    const il_index *index = &operand->index;
    add_register(w, operand->file, operand->number,
                 (modifier != plain ? MODIFIED : 0U) | (index->file ? RELATIVE : 0U) |
                     (index->offset ? IMMEDIATE : 0U));
    if (modifier != plain)
        add(w, modifier);
    if (index->file) {
        add_register(w, index->file, index->number, MODIFIED);
        add(w, index->component * 0x1111U);
    }
    if (index->offset)
        add(w, index->offset);
}

static void add_source(writer *w, const il_operand *source)
{
    static const uint8_t positions[][2] = {{IL_MODIFIER_INVERT, 16}, {IL_MODIFIER_BIAS, 17},
                                           {IL_MODIFIER_X2, 18},     {IL_MODIFIER_SIGN, 19},
                                           {IL_MODIFIER_ABS, 20},    {IL_MODIFIER_CLAMP, 24}};
    uint32_t modifier = (uint32_t)source->divisor_component << 21;
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        modifier |= (source->select[component] | (source->negate >> component & 1U) << 3)
                    << 4 * component;
    for (size_t i = 0; i < COUNT_OF(positions); i++)
        if (source->modifiers & positions[i][0])
            modifier |= 1U << positions[i][1];
    add_operand(w, source, modifier, 0x3210);
}

static void add_destination(writer *w, const il_instruction *instruction)
{
    static const uint32_t writes[] = {
        1, 1, 1, 1, [IL_SELECT_ZERO] = 2, [IL_SELECT_ONE] = 3, [IL_SELECT_NOTHING] = 0};
    uint32_t modifier =
        (uint32_t)(instruction->scale < 0 ? 3 - instruction->scale : instruction->scale) << 9;
    if (instruction->flags & IL_FLAG_SATURATE)
        modifier |= 1 << 8;
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        modifier |= writes[instruction->destination.select[component]] << 2 * component;
    add_operand(w, &instruction->destination, modifier, 0x55);
}

static bool uses_region(const il_instruction *instruction)
{
    il_family family = il_opcodes[instruction->opcode].family;
    return family == IL_FAMILY_LDS || family == IL_FAMILY_GDS;
}

/* Regions lie in order of id. */
static uint32_t region_id(const il_program *program, uint32_t region)
{
    const il_region *regions = program->regions.items;
    uint32_t id = 0;
    for (uint32_t i = 0; i < program->regions.count; i++)
        id += regions[i].offset < regions[region].offset ||
              (regions[i].offset == regions[region].offset && i < region);
    return id;
}

static uint32_t comparison_number(uint32_t bits)
{
    for (uint32_t i = 0; i < COUNT_OF(comparison_values); i++)
        if (float_bits(comparison_values[i]) == bits)
            return i;
    return 0;
}

static uint32_t flag_at(const il_instruction *instruction, unsigned flag, unsigned position)
{
    return instruction->flags & flag ? 1U << position : 0;
}

static uint32_t memory_control(const il_program *program, const il_instruction *instruction)
{
    if (uses_region(instruction))
        return region_id(program, instruction->target);
    const il_binding *binding = &program->bindings.items[instruction->target];
    switch (il_opcodes[instruction->opcode].suffixes) {
    case IL_SUFFIXES_ARENA:
        return binding->number | (instruction->size == 4 ? 0U : 3U - instruction->size) << 10;
    case IL_SUFFIXES_UAV:
        return binding->number | (instruction->addressing == IL_ADDRESS_BYTES &&
                                          (binding->stride || binding->formatted)
                                      ? PRIMARY
                                      : 0U);
    default: return binding->number;
    }
}

static uint32_t control_of(const il_program *program, const il_instruction *instruction)
{
    static const uint32_t relations[] = {
        [IL_RELATION_NE] = 0, [IL_RELATION_EQ] = 1, [IL_RELATION_GE] = 2,
        [IL_RELATION_GT] = 3, [IL_RELATION_LE] = 4, [IL_RELATION_LT] = 5};
    switch (il_opcodes[instruction->opcode].suffixes) {
    case IL_SUFFIXES_NONE:
        return instruction->opcode == IL_OP_FFB_SHI ? 2 : instruction->opcode == IL_OP_FFB_HI;
    case IL_SUFFIXES_IEEE: return flag_at(instruction, IL_FLAG_IEEE, 0);
    case IL_SUFFIXES_ZEROOP:
    case IL_SUFFIXES_NRM: return instruction->zero_rule | flag_at(instruction, IL_FLAG_NRM4, 2);
    case IL_SUFFIXES_RELOP:
    case IL_SUFFIXES_CMP:
        return relations[instruction->relation] | comparison_number(instruction->value) << 5;
    case IL_SUFFIXES_REFLECT: return flag_at(instruction, IL_FLAG_NORMALIZE, 0);
    case IL_SUFFIXES_LOOP: return 0;
    case IL_SUFFIXES_LDS_READ:
        return flag_at(instruction, IL_FLAG_ABSOLUTE, 0) |
               flag_at(instruction, IL_FLAG_EXCHANGE, 2);
    case IL_SUFFIXES_LDS_WRITE:
        return flag_at(instruction, IL_FLAG_ABSOLUTE, 0) | instruction->value << 2;
    case IL_SUFFIXES_FENCE:
        return flag_at(instruction, IL_FLAG_THREADS, 0) |
               flag_at(instruction, IL_FLAG_BEYOND_GROUP, 2);
    default: return memory_control(program, instruction);
    }
}

static void add_texture_tokens(writer *w, const il_instruction *instruction)
{
    const il_binding *bindings = w->program->bindings.items;
    uint32_t offsets = (uint8_t)instruction->offset[0] | (uint32_t)(uint8_t)instruction->offset[1]
                                                             << 8;
    uint32_t control = bindings[instruction->target].number | flag_at(instruction, IL_FLAG_UINT, 8);
    uint32_t modifier = instruction->component | flag_at(instruction, IL_FLAG_NORMALIZED, 2);
    if (il_uses_sampler(instruction->opcode))
        control |= bindings[instruction->sampler].number << 8;
    if (bindings[instruction->target].kind == IL_BINDING_UAV)
        modifier |= 1 << 4;
    control |= (modifier ? PRIMARY : 0U) | (offsets ? 1U << 13 : 0);
    add(w, il_opcodes[instruction->opcode].token | control << 16);
    if (modifier)
        add(w, modifier);
    if (offsets)
        add(w, offsets);
}

static void add_instruction(writer *w, const il_instruction *instruction)
{
    il_opcode opcode = instruction->opcode;
    if (il_opcodes[opcode].family == IL_FAMILY_TEXTURE)
        add_texture_tokens(w, instruction);
    else
        add(w, il_opcodes[opcode].token | control_of(w->program, instruction) << 16);
    if (il_result_type(opcode) != IL_TYPE_NONE)
        add_destination(w, instruction);
    for (unsigned i = 0; i < il_source_count(opcode); i++)
        add_source(w, &instruction->sources[i]);
    if (il_is_call(opcode) || opcode == IL_OP_CASE)
        add(w, opcode == IL_OP_CASE ? instruction->value : instruction->target);
}

/* The program keeps a memory's kind of addressing only in the instructions that use it. */
static il_instruction find_use(const il_program *program, bool region, uint32_t target)
{
    il_instruction found = {0};
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const il_instruction *use = &program->instructions.items[i];
        il_family family = il_opcodes[use->opcode].family;
        bool matches =
            region ? uses_region(use) : family == IL_FAMILY_UAV || family == IL_FAMILY_TEXTURE;
        if (matches && use->target == target && use->addressing >= found.addressing)
            found = *use;
    }
    return found;
}

static void declare_memory(writer *w, uint32_t index)
{
    const il_binding *binding = &w->program->bindings.items[index];
    il_instruction use = find_use(w->program, false, index);
    bool input = binding->kind == IL_BINDING_INPUT;
    bool typed = binding->one_dimensional || use.addressing >= IL_ADDRESS_TYPED_1D;
    uint32_t id = binding->number, type = binding->one_dimensional ? 1 : 2;
    if (typed && input) {
        add_keyword(w, IL_KEYWORD_DCL_RESOURCE, id | type << 8 | PRIMARY);
        add(w, FORMAT_FLOAT * 01111U << 20);
    } else if (typed && id < 16) {
        add_keyword(w, IL_KEYWORD_DCL_UAV, id | FORMAT_FLOAT << 4 | type << 8);
    } else if (typed) {
        add_keyword(w, IL_KEYWORD_DCL_TYPED_UAV, id);
        add(w, FORMAT_FLOAT | type << 4);
    } else if (binding->stride) {
        add_keyword(w, input ? IL_KEYWORD_DCL_STRUCT_SRV : IL_KEYWORD_DCL_STRUCT_UAV, id);
        add(w, binding->stride);
    } else if (use.stride) {
        add_keyword(w, IL_KEYWORD_DCL_TYPELESS_UAV, id);
        add(w, use.stride);
        add(w, use.stride);
    } else {
        add_keyword(w, input ? IL_KEYWORD_DCL_RAW_SRV : IL_KEYWORD_DCL_RAW_UAV, id);
    }
}

static void declare_binding(writer *w, uint32_t index)
{
    const il_binding *binding = &w->program->bindings.items[index];
    if (binding->kind == IL_BINDING_CONSTANT) {
        add_keyword(w, IL_KEYWORD_DCL_CB, 0);
        add_register(w, IL_FILE_CONSTANT, index, IMMEDIATE);
        add(w, binding->extent);
    } else if (binding->kind == IL_BINDING_OUTPUT) {
        add_keyword(w, IL_KEYWORD_DCL_OUTPUT, 6);
        add_register(w, IL_FILE_OUTPUT, index, 0);
    } else if (binding->kind == IL_BINDING_INPUT || binding->kind == IL_BINDING_UAV) {
        declare_memory(w, index);
    }
}

/* A region that nothing uses is taken for LDS if there is room for it there. */
static void declare_region(writer *w, uint32_t index)
{
    const il_program *program = w->program;
    il_region region = program->regions.items[index];
    il_instruction use = find_use(program, true, index);
    bool lds = uses_region(&use) ? il_opcodes[use.opcode].family == IL_FAMILY_LDS
                                 : region.offset + region.size <= program->lds_bytes;
    il_keyword raw = lds ? IL_KEYWORD_DCL_LDS : IL_KEYWORD_DCL_GDS;
    il_keyword structured = lds ? IL_KEYWORD_DCL_STRUCT_LDS : IL_KEYWORD_DCL_STRUCT_GDS;
    add_keyword(w, use.stride ? structured : raw, region_id(program, index));
    if (use.stride)
        add(w, use.stride);
    add(w, region.size / MAX(use.stride, 1));
}

static void declare_threads(writer *w)
{
    const il_program *program = w->program;
    for (uint32_t i = 0; i <= POSITION_INPUT && !program->compute; i++) {
        add_keyword(w, IL_KEYWORD_DCL_INPUT, (i == POSITION_INPUT ? 0U : 6U) | 4 << 5);
        add_register(w, IL_FILE_INTERPOLANT, i, 0);
    }
    if (program->group_size[0]) {
        add_keyword(w, IL_KEYWORD_DCL_NUM_THREAD_PER_GROUP, 3);
        words_add_all(&w->tokens, program->group_size, 3);
    } else if (program->compute) {
        add_keyword(w, IL_KEYWORD_DCL_MAX_THREAD_PER_GROUP, 0);
        add(w, program->max_group_threads);
    }
    if (program->lds_thread_dwords)
        add_keyword(w, IL_KEYWORD_DCL_LDS_SIZE_PER_THREAD, program->lds_thread_dwords);
    if (program->shared_register_count) {
        add_keyword(w, IL_KEYWORD_DCL_SHARED_TEMP, 0);
        add_register(w, IL_FILE_SHARED, program->shared_register_count, 0);
    }
}

static void declare_values(writer *w)
{
    const il_program *program = w->program;
    for (uint32_t i = 0; i < program->literals.count; i++) {
        add_keyword(w, IL_KEYWORD_DCL_LITERAL, 0);
        add_register(w, IL_FILE_LITERAL, i, 0);
        words_add_all(&w->tokens, program->literals.items[i].components, IL_COMPONENTS);
    }
    if (program->immediates.count) {
        add_keyword(w, IL_KEYWORD_DCL_CB, PRIMARY);
        add(w, IL_COMPONENTS * program->immediates.count);
    }
    for (uint32_t i = 0; i < program->immediates.count; i++)
        words_add_all(&w->tokens, program->immediates.items[i].components, IL_COMPONENTS);
    for (uint32_t i = 0; i < program->arrays.count; i++) {
        add_keyword(w, IL_KEYWORD_DCL_INDEXED_TEMP_ARRAY, 0);
        add_register(w, IL_FILE_ARRAY, i, IMMEDIATE);
        add(w, program->arrays.items[i]);
    }
}

static void make_expressible(il_instruction *instruction)
{
    if (instruction->opcode == IL_OP_CMP && !comparison_number(instruction->value))
        instruction->value = 0;
    if (il_opcodes[instruction->opcode].token)
        return;
    il_opcode other = 0;
    while (!il_opcodes[other].token || il_opcodes[other].suffixes != IL_SUFFIXES_NONE ||
           strcmp(il_opcodes[other].signature, il_opcodes[instruction->opcode].signature) != 0)
        other++;
    instruction->opcode = other;
}

words write_tokens(il_program *program)
{
    writer w = {.program = program};
    for (uint32_t i = 0; i < program->instructions.count; i++)
        make_expressible(&program->instructions.items[i]);
    add(&w, 0);
    add(&w, (program->compute ? 3U : 1U) << 16 | 2 << 8);
    declare_threads(&w);
    declare_values(&w);
    for (uint32_t i = 0; i < program->bindings.count; i++)
        declare_binding(&w, i);
    for (uint32_t i = 0; i < program->regions.count; i++)
        declare_region(&w, i);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const il_function *function = &program->functions.items[i];
        if (i) {
            add_keyword(&w, IL_KEYWORD_FUNC, 0);
            add(&w, i);
        }
        for (uint32_t at = function->first; at < function->end; at++)
            add_instruction(&w, &program->instructions.items[at]);
        add_keyword(&w, i ? IL_KEYWORD_ENDFUNC : IL_KEYWORD_ENDMAIN, 0);
    }
    add_keyword(&w, IL_KEYWORD_END, 0);
    return w.tokens;
}
