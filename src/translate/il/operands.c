/* What surrounds a register: its index, its swizzle or mask, and its modifiers. */
#include "translate/il/parser.h"

enum {
    ALL_COMPONENTS = (1 << IL_COMPONENTS) - 1,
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

il_operand il_from_component(il_operand source, unsigned component)
{
    memset(source.select, (int)component, sizeof source.select);
    return source;
}

il_operand il_into_component(il_operand destination, unsigned component)
{
    memset(destination.select, IL_SELECT_NOTHING, sizeof destination.select);
    destination.select[component] = (uint8_t)component;
    return destination;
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

/* Skips the blanks in ".x ___" or ". xy", where what follows could not be another operand. */
static void skip_inner_blanks(il_parser *parser)
{
    size_t blanks = strspn(parser->cursor.next, " ");
    const char *rest = parser->cursor.next + blanks;
    size_t length = blanks ? strspn(rest, "xyzw01_ ") : 0;
    /* Digits alone may be a label. */
    if (!length || length == strspn(rest, "01 ") || !strchr(",\n", rest[length]))
        return;
    parser->cursor.next = rest;
    il_warn(parser, il_here(parser), "the blank before these components is ignored");
}

/* Moves past one character of a mask or a swizzle. */
static void advance(il_parser *parser)
{
    parser->cursor.next++;
    skip_inner_blanks(parser);
}

static void read_swizzle(il_parser *parser, il_operand *operand)
{
    il_location location = il_here(parser);
    unsigned count = 0;
    for (advance(parser); count < IL_COMPONENTS && !modifier_at(parser->cursor.next);
         advance(parser)) {
        int select = select_of(*parser->cursor.next);
        if (select == NO_SELECT)
            break;
        operand->select[count] = (uint8_t)(select == IL_SELECT_NOTHING ? (int)count : select);
        count++;
    }
    if (!count || il_is_letter(*parser->cursor.next) || il_is_digit(*parser->cursor.next))
        il_fail(parser, location,
                "a swizzle is one to four of x, y, z, w, 0 and 1; modifiers such as _neg(xyzw) "
                "and _abs may follow");
    for (unsigned component = count; component < IL_COMPONENTS; component++)
        operand->select[component] = operand->select[component - (count == 2 ? 2 : 1)];
}

void il_read_mask(il_parser *parser, il_operand *operand)
{
    if (*parser->cursor.next != '.')
        return;
    il_location location = il_here(parser);
    memset(operand->select, IL_SELECT_NOTHING, IL_COMPONENTS);
    int component = -1;
    for (advance(parser); component < 0 || il_is_word_character(*parser->cursor.next);
         advance(parser)) {
        int select = select_of(*parser->cursor.next);
        component = select >= 0 && select < IL_COMPONENTS ? select : component + 1;
        if (select == NO_SELECT || component >= IL_COMPONENTS ||
            operand->select[component] != IL_SELECT_NOTHING)
            il_fail(parser, location,
                    "a mask gives each of the four components at most once: its letter, _, 0 or 1");
        operand->select[component] = (uint8_t)select;
    }
}

static uint8_t read_negated_components(il_parser *parser)
{
    if (!il_accept(parser, '('))
        return ALL_COMPONENTS;
    uint8_t components = 0;
    do {
        int component = select_of(il_peek(parser));
        if (component == NO_SELECT || component == IL_SELECT_ZERO || component == IL_SELECT_ONE)
            il_fail_expected(parser, "the components to negate");
        components |= (uint8_t)(1 << component & ALL_COMPONENTS);
        parser->cursor.next++;
    } while (!il_accept(parser, ')'));
    return components;
}

static void read_divisor(il_parser *parser, il_operand *operand)
{
    il_expect(parser, '(');
    operand->divisor_component = (uint8_t)il_read_choice(parser, "none y z w");
    il_expect(parser, ')');
    if (!operand->divisor_component)
        operand->modifiers &= (uint8_t)~IL_MODIFIER_DIVCOMP;
}

static void read_modifiers(il_parser *parser, il_operand *operand)
{
    while (*parser->cursor.next == '_') {
        il_location location = il_here(parser);
        const modifier *found = modifier_at(parser->cursor.next);
        if (!found)
            il_fail(parser, location, "unknown source modifier '%.*s'",
                    il_quoted_length(parser->cursor.next), parser->cursor.next);
        parser->cursor.next += 1 + strlen(found->name);
        uint8_t negate = found->bits ? 0 : read_negated_components(parser);
        if (operand->modifiers & found->bits || operand->negate & negate)
            il_fail(parser, location, "'_%s' repeats an earlier modifier", found->name);
        operand->modifiers |= found->bits;
        operand->negate |= negate;
        if (found->bits == IL_MODIFIER_DIVCOMP)
            read_divisor(parser, operand);
    }
}

bool il_constant_component(il_parser *parser, const il_operand *operand, uint32_t *value)
{
    uint8_t select = operand->select[0];
    uint32_t undeclared;
    if (operand->file == IL_FILE_LITERAL &&
        il_find_name(parser, SPACE_UNDECLARED, 0, operand->number, &undeclared))
        il_fail_undeclared(parser, undeclared);
    if (operand->modifiers || operand->negate)
        return false;
    if (select >= IL_COMPONENTS)
        *value = select == IL_SELECT_ONE ? float_bits(1.0F) : 0;
    else if (operand->file == IL_FILE_LITERAL)
        *value = parser->program->literals.items[operand->number].components[select];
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
    if (*parser->cursor.next == '.')
        read_swizzle(parser, &term);
    uint32_t value;
    if (il_constant_component(parser, &term, &value))
        return value;
    if (subtracted || index->file != IL_FILE_NONE)
        il_fail(parser, location,
                "an index is one register plus a constant: compute the rest with iadd first");
    index->file = term.file;
    index->number = term.number;
    index->component = term.select[0];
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
    char first = *parser->cursor.next;
    if (first == '-' && il_is_letter(parser->cursor.next[1]))
        il_fail(parser, location, "IL has no minus sign: write _neg(xyzw) after the register");
    if (il_is_digit(first) || first == '-')
        il_fail(parser, location, "an operand cannot be a number: declare it with dcl_literal");

    il_operand operand = read_element(parser);
    if (operand.file == IL_FILE_MASK)
        il_fail(parser, location, "'mem' only carries the mask of a store, and cannot be read");
    read_modifiers(parser, &operand);
    if (*parser->cursor.next == '.')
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
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        if (operand.select[component] == IL_SELECT_ZERO ||
            operand.select[component] == IL_SELECT_ONE)
            il_fail(parser, location, "the mask of 'mem' cannot hold 0 or 1");
    return operand;
}
