/* Declarations of registers, literals and the size of a group. */
#include "translate/il/parser.h"

enum {
    LAST_CONSTANT_BUFFER = 15,
    MAX_THREAD_DWORDS = 64,
};

static uint32_t read_register_number(il_parser *parser, const char *prefix, const char *wanted,
                                     uint32_t most)
{
    il_location location = il_here(parser);
    uint32_t number;
    if (!il_accept_numbered(parser, prefix, &number))
        il_fail_expected(parser, wanted);
    if (number > most)
        il_fail(parser, location, "the most that '%s' takes is %s%u", parser->mnemonic, prefix,
                most);
    return number;
}

static uint32_t read_size(il_parser *parser, uint32_t least, uint32_t most)
{
    il_expect(parser, '[');
    uint32_t size = il_read_number(parser, "the number of elements", least, most);
    il_expect(parser, ']');
    return size;
}

static void skip_mask(il_parser *parser)
{
    il_operand unused = {0};
    il_read_mask(parser, &unused);
}

/* The words may take as many lines as they need. Zeros fill the last element. */
static void declare_immediates(il_parser *parser, uint32_t words)
{
    il_program *program = parser->program;
    if (program->immediates.count)
        il_fail(parser, parser->statement, "icb is declared twice");
    for (uint32_t word = 0; word < words; word++) {
        il_accept_commas(parser);
        if (!il_skip_blank_lines(parser) || il_is_letter(*parser->cursor.next))
            il_fail(parser, parser->statement, "this icb needs %u words, but only %u follow", words,
                    word);
        if (word % IL_COMPONENTS == 0)
            LIST_APPEND(&program->memory, program->immediates, (il_vector){{0}});
        program->immediates.items[word / IL_COMPONENTS].components[word % IL_COMPONENTS] =
            il_read_word(parser, false);
    }
    parser->immediates_end = parser->cursor.next;
}

static uint32_t read_word_count(il_parser *parser)
{
    if (il_accept_word(parser, "count"))
        il_expect(parser, '=');
    return il_read_number(parser, "the number of words", 1, IL_MAX_CONSTANTS * IL_COMPONENTS);
}

static void declare_constants(il_parser *parser)
{
    if (il_accept_word(parser, "icb")) {
        declare_immediates(parser, IL_COMPONENTS * read_size(parser, 1, IL_MAX_CONSTANTS));
        return;
    }
    uint32_t number = read_register_number(parser, "cb", "cb#[size]", LAST_CONSTANT_BUFFER);
    read_size(parser, 0, IL_MAX_CONSTANTS);
    il_bind(parser, IL_BINDING_CONSTANT, number);
}

void il_grow_array(il_parser *parser, uint32_t array, uint32_t size)
{
    uint32_t *elements = &parser->program->arrays.items[array];
    size = MAX(size, *elements);
    parser->array_elements += size - *elements;
    *elements = size;
    if (parser->array_elements > IL_MAX_ARRAY_ELEMENTS)
        il_fail(parser, parser->statement,
                "the x# arrays together have more than %d elements, counting one for each dword of "
                "a private UAV",
                IL_MAX_ARRAY_ELEMENTS);
}

/* Each function that uses an array may declare it; the largest size holds. */
static void declare_array(il_parser *parser)
{
    il_program *program = parser->program;
    uint32_t number = read_register_number(parser, "x", "x#[size]", UINT32_MAX);
    uint32_t size = read_size(parser, 1, IL_MAX_ARRAY_ELEMENTS);
    uint32_t index;
    if (!il_find_name(parser, SPACE_ARRAY, 0, number, &index)) {
        index = program->arrays.count;
        LIST_APPEND(&program->memory, program->arrays, 0);
        il_set_name(parser, SPACE_ARRAY, 0, number, index);
        il_bind(parser, IL_BINDING_SCRATCH, number);
    }
    il_grow_array(parser, index, size);
}

static void declare_shared(il_parser *parser)
{
    uint32_t count = read_register_number(parser, "sr", "sr#", IL_MAX_SHARED_REGISTERS);
    parser->program->shared_register_count = MAX(parser->program->shared_register_count, count);
}

static void declare_interpolant(il_parser *parser, uint32_t number, il_file file)
{
    if (file == IL_FILE_INTERPOLANT && number >= IL_MAX_INTERPOLANTS)
        il_fail(parser, parser->statement, "the interpolated inputs are v0 to v%d",
                IL_MAX_INTERPOLANTS - 1);
    uint32_t earlier;
    if (il_find_name(parser, SPACE_INTERPOLANT, 0, number, &earlier) && earlier != file)
        il_fail(parser, parser->statement, "v%u is declared both as the position and as an input",
                number);
    il_set_name(parser, SPACE_INTERPOLANT, 0, number, file);
}

static void declare_input(il_parser *parser, const il_suffixes *suffixes)
{
    uint32_t number;
    if (il_accept_numbered(parser, "v", &number)) {
        declare_interpolant(parser, number,
                            suffixes->values[SUFFIX_POSITION] ? IL_FILE_POSITION
                                                              : IL_FILE_INTERPOLANT);
    } else if (!il_accept_word(parser, "vwincoord") && !il_accept_word(parser, "vwincoord0")) {
        /* The built-in inputs need no declaration, but may have one. */
        if (il_peek(parser) != 'v')
            il_fail_expected(parser, "an input such as v0 or vWinCoord0");
        il_read_register(parser);
    }
    skip_mask(parser);
}

/* An output's usage matters only to a later stage of graphics. Real kernels name any. */
static void declare_output(il_parser *parser)
{
    uint32_t number = read_register_number(parser, "o", "o#", IL_MAX_OUTPUTS - 1);
    skip_mask(parser);
    if (parser->program->compute)
        il_warn(parser, parser->statement,
                "a compute kernel has no o%u: its results go through g[] or a UAV", number);
    else
        il_bind(parser, IL_BINDING_OUTPUT, number);
}

static void read_global_flags(il_parser *parser)
{
    while (!il_at_line_end(parser)) {
        il_read_choice(parser, "refactoringallowed forceearlydepthstencil "
                               "enablerawstructuredbuffers enabledoubleprecisionfloatops");
        if (!il_accept(parser, '|'))
            il_accept(parser, ',');
    }
}

static void read_extent(il_parser *parser, const char *what, uint32_t most, uint32_t extent[3])
{
    extent[0] = il_read_number(parser, what, 1, most);
    for (unsigned axis = 1; axis < 3; axis++) {
        bool given = il_accept(parser, ',') || !il_at_line_end(parser);
        extent[axis] = given ? il_read_number(parser, what, 1, most) : 1;
    }
}

static bool has_groups(il_parser *parser)
{
    if (!parser->program->compute)
        il_warn(parser, parser->statement, "'%s' has no effect: a pixel kernel has no groups",
                parser->mnemonic);
    return parser->program->compute;
}

static uint32_t group_threads(const uint32_t size[3])
{
    return size[0] * size[1] * size[2];
}

static void check_group_limit(il_parser *parser)
{
    uint32_t threads = group_threads(parser->program->group_size);
    uint32_t most =
        parser->declared_max_threads ? parser->declared_max_threads : IL_MAX_GROUP_THREADS;
    if (threads > most)
        il_fail(parser, parser->statement, "a group of %u threads is more than the limit of %u",
                threads, most);
}

static void declare_group_size(il_parser *parser)
{
    uint32_t *declared = parser->program->group_size;
    uint32_t size[3];
    read_extent(parser, "the number of threads", IL_MAX_GROUP_THREADS, size);
    if (!has_groups(parser))
        return;
    if (declared[0] && memcmp(declared, size, sizeof size) != 0)
        il_fail(parser, parser->statement, "the group's size is already declared as %u,%u,%u",
                declared[0], declared[1], declared[2]);
    memcpy(declared, size, sizeof size);
    check_group_limit(parser);
}

static void declare_max_threads(il_parser *parser)
{
    uint32_t most = il_read_number(parser, "the number of threads", 1, IL_MAX_GROUP_THREADS);
    if (!has_groups(parser))
        return;
    parser->declared_max_threads = MAX(parser->declared_max_threads, most);
    check_group_limit(parser);
}

static void declare_thread_lds(il_parser *parser)
{
    il_program *program = parser->program;
    il_require_compute(parser, "LDS");
    il_location location = il_here(parser);
    uint32_t dwords = il_read_number(parser, "the number of dwords", 0, MAX_THREAD_DWORDS);
    if (dwords % IL_COMPONENTS)
        il_fail(parser, location, "the number of dwords must be a multiple of 4");
    if (program->lds_thread_dwords && program->lds_thread_dwords != dwords)
        il_fail(parser, location, "each thread's LDS is already declared as %u dwords",
                program->lds_thread_dwords);
    program->lds_thread_dwords = dwords;
    parser->lds_location = parser->statement;
}

void il_read_declaration(il_parser *parser, il_keyword keyword)
{
    il_suffixes suffixes;
    uint32_t group_count[3];
    il_read_suffixes(parser, il_keywords[keyword].suffixes, IL_TYPE_NONE, &suffixes);
    switch (keyword) {
    case IL_KEYWORD_DCL_CB: declare_constants(parser); break;
    case IL_KEYWORD_DCL_IMMED_CB: declare_immediates(parser, read_word_count(parser)); break;
    case IL_KEYWORD_DCL_INDEXED_TEMP_ARRAY: declare_array(parser); break;
    case IL_KEYWORD_DCL_SHARED_TEMP: declare_shared(parser); break;
    case IL_KEYWORD_DCL_INPUT: declare_input(parser, &suffixes); break;
    case IL_KEYWORD_DCL_OUTPUT: declare_output(parser); break;
    case IL_KEYWORD_DCL_GLOBAL_FLAGS: read_global_flags(parser); break;
    case IL_KEYWORD_DCL_NUM_THREAD_PER_GROUP:
    case IL_KEYWORD_DCL_NUM_THREAD_PER_BLK: declare_group_size(parser); break;
    case IL_KEYWORD_DCL_MAX_THREAD_PER_GROUP: declare_max_threads(parser); break;
    case IL_KEYWORD_DCL_TOTAL_NUM_THREAD_GROUP:
        read_extent(parser, "the number of groups", UINT32_MAX, group_count);
        break;
    case IL_KEYWORD_DCL_LDS_SIZE_PER_THREAD: declare_thread_lds(parser); break;
    case IL_KEYWORD_DCL_LDS_SHARING_MODE:
        parser->lds_absolute = suffixes.values[SUFFIX_ABSOLUTE];
        break;
    default: il_declare_memory(parser, keyword, &suffixes); break;
    }
}

void il_finish_declarations(il_parser *parser)
{
    il_program *program = parser->program;
    if (program->group_size[0])
        program->max_group_threads = group_threads(program->group_size);
    else if (parser->declared_max_threads)
        program->max_group_threads = parser->declared_max_threads;
    else if (program->compute)
        program->max_group_threads = IL_MAX_GROUP_THREADS;

    uint32_t slots = (uint32_t)round_up(program->max_group_threads, IL_WAVEFRONT_SIZE);
    program->lds_thread_bytes = slots * program->lds_thread_dwords * 4;
    il_lay_out_regions(parser);
}

static il_space read_literal_name(il_parser *parser, il_keyword keyword, uint32_t *number)
{
    if (keyword == IL_KEYWORD_DEFB) {
        *number = read_register_number(parser, "b", "b#", UINT32_MAX);
        return SPACE_BOOLEAN_CONSTANT;
    }
    if (keyword == IL_KEYWORD_DEF && il_accept_numbered(parser, "c", number))
        return SPACE_FLOAT_CONSTANT;
    if (keyword == IL_KEYWORD_DEF && il_accept_numbered(parser, "i", number))
        return SPACE_INTEGER_CONSTANT;
    *number = read_register_number(parser, "l", keyword == IL_KEYWORD_DEF ? "c# or i#" : "l#",
                                   UINT32_MAX);
    return SPACE_LITERAL;
}

void il_read_literal(il_parser *parser, il_keyword keyword)
{
    il_program *program = parser->program;
    uint32_t number;
    il_space space = read_literal_name(parser, keyword, &number);
    il_vector vector;
    if (space == SPACE_BOOLEAN_CONSTANT) {
        /* 1.0 is true both to ifnz, which tests a float, and to callnz, which tests bits. */
        il_accept_commas(parser);
        uint32_t truth = il_read_integer(parser) ? float_bits(1.0F) : 0;
        vector = (il_vector){{truth, truth, truth, truth}};
    } else {
        for (unsigned component = 0; component < IL_COMPONENTS; component++) {
            il_accept_commas(parser);
            vector.components[component] = il_read_word(parser, space == SPACE_FLOAT_CONSTANT);
        }
    }
    uint32_t scope = space == SPACE_LITERAL ? il_current_scope(parser) : 0;
    il_set_name(parser, space, scope, number, program->literals.count);
    LIST_APPEND(&program->memory, program->literals, vector);
}
