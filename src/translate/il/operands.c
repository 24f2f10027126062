/* What surrounds a register: its index, its swizzle or mask, and its modifiers. */
#include "translate/il/parser.h"

enum {
    ALL_LANES = (1 << IL_LANES) - 1,
    NO_SELECT = -1,
};

typedef struct modifier {
    const char *name;
    uint8_t bits; /* 0 for negation */
} modifier;

static const modifier modifiers[] = {
    {"neg", 0},
    {"abs", IL_MODIFIER_ABS},
    {"invert", IL_MODIFIER_INVERT},
    {"bias", IL_MODIFIER_BIAS},
    {"x2", IL_MODIFIER_X2},
    {"bx2", IL_MODIFIER_BIAS | IL_MODIFIER_X2},
    {"sign", IL_MODIFIER_SIGN},
    {"divcomp", IL_MODIFIER_DIVCOMP},
    {"sat", IL_MODIFIER_CLAMP},
    {"clamp", IL_MODIFIER_CLAMP},
};

il_operand il_whole_register(il_file file, uint32_t number)
{
    return (il_operand){
        .file = (uint8_t)file,
        .select = {IL_SELECT_X, IL_SELECT_Y, IL_SELECT_Z, IL_SELECT_W},
        .number = number,
    };
}

static int select_of(char character)
{
    switch (character) {
    case 'x':
    case 'r': return IL_SELECT_X;
    case 'y':
    case 'g': return IL_SELECT_Y;
    case 'z':
    case 'b': return IL_SELECT_Z;
    case 'w':
    case 'a': return IL_SELECT_W;
    case '0': return IL_SELECT_ZERO;
    case '1': return IL_SELECT_ONE;
    case '_': return IL_SELECT_NOTHING;
    default: return NO_SELECT;
    }
}

static const modifier *modifier_at(const char *text)
{
    if (*text == '_')
        for (size_t i = 0; i < COUNT_OF(modifiers); i++)
            if (il_word_at(text + 1, modifiers[i].name))
                return &modifiers[i];
    return NULL;
}

/* The next instruction may touch the swizzle, unless it could have begun a letter earlier: ".xacos"
 * is both ".x acos" and ".xa cos". */
static bool at_swizzle_end(const il_parser *parser)
{
    if (il_is_letter(*parser->next))
        return strchr("xyzw01_", parser->next[-1]) && il_at_instruction(parser);
    return !il_is_digit(*parser->next);
}

static void read_swizzle(il_parser *parser, il_operand *operand)
{
    il_location location = il_here(parser);
    unsigned count = 0;
    for (parser->next++; count < IL_LANES && !modifier_at(parser->next); parser->next++) {
        int select = select_of(*parser->next);
        if (select == NO_SELECT)
            break;
        operand->select[count] = (uint8_t)(select == IL_SELECT_NOTHING ? (int)count : select);
        count++;
    }
    if (!count || !at_swizzle_end(parser))
        il_fail(parser, location,
                "a swizzle is one to four of x, y, z, w, 0 and 1; modifiers such as _neg(xyzw) "
                "and _abs may follow");
    for (unsigned lane = count; lane < IL_LANES; lane++)
        operand->select[lane] = operand->select[lane - (count == 2 ? 2 : 1)];
}

void il_read_mask(il_parser *parser, il_operand *operand)
{
    if (*parser->next != '.')
        return;
    il_location location = il_here(parser);
    memset(operand->select, IL_SELECT_NOTHING, IL_LANES);
    int lane = -1;
    for (parser->next++; lane < 0 || il_is_word_character(*parser->next); parser->next++) {
        int select = select_of(*parser->next);
        lane = select >= 0 && select < IL_LANES ? select : lane + 1;
        if (select == NO_SELECT || lane >= IL_LANES || operand->select[lane] != IL_SELECT_NOTHING)
            il_fail(parser, location,
                    "a mask gives each of the four lanes at most once: its letter, _, 0 or 1");
        operand->select[lane] = (uint8_t)select;
    }
}

static uint8_t read_negated_lanes(il_parser *parser)
{
    if (!il_accept(parser, '('))
        return ALL_LANES;
    uint8_t lanes = 0;
    do {
        int lane = select_of(il_peek(parser));
        if (lane == NO_SELECT || lane == IL_SELECT_ZERO || lane == IL_SELECT_ONE)
            il_fail_expected(parser, "the lanes to negate");
        lanes |= (uint8_t)(1 << lane & ALL_LANES);
        parser->next++;
    } while (!il_accept(parser, ')'));
    return lanes;
}

static void read_divisor(il_parser *parser, il_operand *operand)
{
    il_expect(parser, '(');
    operand->divisor_lane = (uint8_t)il_read_choice(parser, "none y z w");
    il_expect(parser, ')');
    if (!operand->divisor_lane)
        operand->modifiers &= (uint8_t)~IL_MODIFIER_DIVCOMP;
}

static void read_modifiers(il_parser *parser, il_operand *operand)
{
    while (*parser->next == '_') {
        il_location location = il_here(parser);
        const modifier *found = modifier_at(parser->next);
        if (!found)
            il_fail(parser, location, "unknown source modifier '%.*s'",
                    il_quoted_length(parser->next), parser->next);
        parser->next += 1 + strlen(found->name);
        uint8_t negate = found->bits ? 0 : read_negated_lanes(parser);
        if (operand->modifiers & found->bits || operand->negate & negate)
            il_fail(parser, location, "'_%s' repeats an earlier modifier", found->name);
        operand->modifiers |= found->bits;
        operand->negate |= negate;
        if (found->bits == IL_MODIFIER_DIVCOMP)
            read_divisor(parser, operand);
    }
}

bool il_constant_lane(const il_parser *parser, const il_operand *operand, uint32_t *value)
{
    uint8_t select = operand->select[0];
    if (operand->modifiers || operand->negate)
        return false;
    if (select >= IL_LANES)
        *value = select == IL_SELECT_ONE ? float_bits(1.0F) : 0;
    else if (operand->file == IL_FILE_LITERAL)
        *value = parser->program->literals.items[operand->number].lanes[select];
    else
        return false;
    return true;
}

static bool takes_index(il_file file)
{
    return file == IL_FILE_CONSTANT || file == IL_FILE_IMMEDIATE || file == IL_FILE_ARRAY ||
           file == IL_FILE_GLOBAL;
}

/* Returns the term's value if it is constant, and else makes it the index's register. */
static uint32_t read_index_term(il_parser *parser, il_index *index, bool subtracted)
{
    if (il_is_digit(il_peek(parser)))
        return il_read_integer(parser);

    il_location location = il_here(parser);
    il_operand term = il_read_register(parser);
    if (takes_index(term.file) || term.file == IL_FILE_MASK)
        il_fail(parser, location, "this register cannot be an index: move it to an r# first");
    if (*parser->next == '.')
        read_swizzle(parser, &term);
    uint32_t value;
    if (il_constant_lane(parser, &term, &value))
        return value;
    if (subtracted || index->file != IL_FILE_NONE)
        il_fail(parser, location,
                "an index is one register plus a constant: compute the rest with iadd first");
    index->file = term.file;
    index->number = term.number;
    index->lane = term.select[0];
    return 0;
}

static void check_constant_index(il_parser *parser, il_location location, const il_operand *operand)
{
    const il_program *program = parser->program;
    uint32_t element = operand->index.offset;
    if (operand->file == IL_FILE_CONSTANT && element >= IL_MAX_CONSTANTS)
        il_fail(parser, location, "a constant buffer has at most %d elements", IL_MAX_CONSTANTS);
    if (operand->file != IL_FILE_ARRAY && operand->file != IL_FILE_IMMEDIATE)
        return;
    uint32_t size = operand->file == IL_FILE_ARRAY ? program->arrays.items[operand->number]
                                                   : program->immediates.count;
    if (element >= size)
        il_warn(parser, location,
                "element %u is beyond the %u declared: it reads as 0, and is not written", element,
                size);
}

static void read_index(il_parser *parser, il_operand *operand)
{
    il_index *index = &operand->index;
    il_expect(parser, '[');
    il_location location = il_here(parser);
    do {
        bool subtracted = il_accept(parser, '-');
        uint32_t value = read_index_term(parser, index, subtracted);
        index->offset += subtracted ? 0 - value : value;
    } while (il_accept(parser, '+') || il_peek(parser) == '-');
    il_expect(parser, ']');
    if (index->file == IL_FILE_NONE)
        check_constant_index(parser, location, operand);
}

static il_operand read_element(il_parser *parser)
{
    il_operand operand = il_read_register(parser);
    if (takes_index(operand.file))
        read_index(parser, &operand);
    return operand;
}

il_operand il_read_source(il_parser *parser, il_type type)
{
    il_location location = il_here(parser);
    char first = *parser->next;
    if (first == '-' && il_is_letter(parser->next[1]))
        il_fail(parser, location, "IL has no minus sign: write _neg(xyzw) after the register");
    if (il_is_digit(first) || first == '-')
        il_fail(parser, location, "an operand cannot be a number: declare it with dcl_literal");

    il_operand operand = read_element(parser);
    if (operand.file == IL_FILE_MASK)
        il_fail(parser, location, "'mem' only carries the mask of a store, and cannot be read");
    read_modifiers(parser, &operand);
    if (*parser->next == '.')
        read_swizzle(parser, &operand);
    read_modifiers(parser, &operand);

    if ((type == IL_TYPE_DOUBLE && operand.modifiers & ~IL_MODIFIER_ABS) ||
        (type == IL_TYPE_LONG && operand.modifiers))
        il_fail(parser, location, "this modifier is for floats, and '%s' reads a 64-bit value here",
                parser->mnemonic);
    return operand;
}

static bool is_writable(il_file file)
{
    return file == IL_FILE_TEMP || file == IL_FILE_ARRAY || file == IL_FILE_GLOBAL ||
           file == IL_FILE_OUTPUT || file == IL_FILE_SHARED;
}

il_operand il_read_destination(il_parser *parser, il_type type)
{
    il_location location = il_here(parser);
    il_operand operand = read_element(parser);
    il_read_mask(parser, &operand);
    if (type != IL_TYPE_MASK) {
        if (!is_writable(operand.file))
            il_fail(parser, location,
                    "this register cannot be written; r#, x#[], g[], o# and sr# can");
        return operand;
    }

    if (operand.file != IL_FILE_MASK)
        il_fail(parser, location, "the first operand of '%s' is 'mem' with a mask, as in mem.xy",
                parser->mnemonic);
    for (unsigned lane = 0; lane < IL_LANES; lane++)
        if (operand.select[lane] == IL_SELECT_ZERO || operand.select[lane] == IL_SELECT_ONE)
            il_fail(parser, location, "the mask of 'mem' cannot hold 0 or 1");
    return operand;
}
