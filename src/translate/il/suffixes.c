#include "translate/il/parser.h"

#include <math.h>

typedef uint32_t argument_reader(il_parser *parser);

static uint32_t read_id(il_parser *parser)
{
    return il_read_number(parser, "an id", 0, IL_MAX_ID);
}

static uint32_t read_count(il_parser *parser)
{
    return il_read_number(parser, "a number", 0, UINT32_MAX);
}

static uint32_t read_argument_count(il_parser *parser)
{
    return il_read_number(parser, "the number of arguments", 0, IL_MAX_MACRO_ARGUMENTS);
}

/* Returns a bit for each. */
static uint32_t read_components(il_parser *parser)
{
    static const char letters[] = "xyzwrgba_";
    uint32_t components = 0;
    for (il_peek(parser); *parser->cursor.next && strchr(letters, *parser->cursor.next);
         parser->cursor.next++) {
        if (*parser->cursor.next != '_')
            components |= 1U << (strchr(letters, *parser->cursor.next) - letters) % IL_COMPONENTS;
    }
    return components;
}

static uint32_t read_float(il_parser *parser)
{
    return il_read_word(parser, true);
}

static uint32_t read_zero_rule(il_parser *parser)
{
    uint32_t rule = il_read_choice(parser, "fltmax zero infinity inf_else_max");
    return MIN(rule, IL_ZERO_GIVES_INFINITY);
}

static uint8_t read_half_texels(il_parser *parser)
{
    il_location location = il_here(parser);
    float halves = 2 * float_from_bits(read_float(parser));
    if (halves < -16 || halves > 15 || halves != floorf(halves))
        il_fail(parser, location, "an offset must be a multiple of 0.5 from -8 to 7.5");
    return (uint8_t)(int8_t)halves;
}

static uint32_t read_offsets(il_parser *parser)
{
    uint32_t offsets[3] = {read_half_texels(parser)};
    unsigned count = 1, commas = 0;
    for (; count < COUNT_OF(offsets) && il_peek(parser) == ','; count++) {
        commas += il_accept_commas(parser);
        offsets[count] = read_half_texels(parser);
    }
    /* With a doubled comma, the second number might be meant as the third. */
    if (count == 2 && commas > 1)
        il_fail_expected(parser, "a third offset");
    return offsets[0] | offsets[1] << 8; /* no resource has a depth */
}

static uint32_t read_component(il_parser *parser)
{
    return il_read_choice(parser, "x y z w r g b a 0 1 2 3") % IL_COMPONENTS;
}

static uint32_t read_size(il_parser *parser)
{
    return 1U << il_read_choice(parser, "byte short dword");
}

static uint32_t read_type(il_parser *parser)
{
    static const uint8_t types[] = {TYPE_1D, TYPE_1D, 0, 0, TYPE_3D};
    uint32_t type = types[il_read_choice(parser, "1d buffer 2d unknown 3d")];
    if (il_accept(parser, ',')) {
        il_read_choice(parser, "unnorm");
        type |= TYPE_UNNORMALIZED;
    }
    return type;
}

static uint32_t read_access(il_parser *parser)
{
    return il_read_choice(parser, "private read_write read_only write_only") == 0;
}

static uint32_t read_usage(il_parser *parser)
{
    return il_read_choice(parser, "generic color pos position wincoord") >= 2;
}

typedef struct spelling {
    const char *name;
    il_suffix suffix;
    int value;
    /* If it has parentheses, the value is what this reads there, or else a place in this list. */
    argument_reader *read;
    const char *choices;
} spelling;

static const char formats[] = "float uint sint int unorm snorm srgb mixed unknown";

static const spelling spellings[] = {
    {"ieee", SUFFIX_IEEE, .value = 1},
    {"id", SUFFIX_ID, .read = read_id},
    {"resource", SUFFIX_ID, .read = read_id},
    {"sampler", SUFFIX_SAMPLER, .read = read_id},
    {"x2", SUFFIX_SCALE, .value = 1},
    {"x4", SUFFIX_SCALE, .value = 2},
    {"x8", SUFFIX_SCALE, .value = 3},
    {"d2", SUFFIX_SCALE, .value = -1},
    {"d4", SUFFIX_SCALE, .value = -2},
    {"d8", SUFFIX_SCALE, .value = -3},
    {"sat", SUFFIX_SATURATE, .value = 1},
    {"prec", SUFFIX_PRECISE, .read = read_components},
    {"relop", SUFFIX_RELOP, .choices = "eq ne lt le gt ge"},
    {"cmpval", SUFFIX_CMPVAL, .read = read_float},
    {"zeroop", SUFFIX_ZEROOP, .read = read_zero_rule},
    {"nrm3", SUFFIX_NRM4, .value = 0},
    {"nrm4", SUFFIX_NRM4, .value = 1},
    {"normalize", SUFFIX_NORMALIZE, .value = 1},
    {"rep", SUFFIX_REPEAT, .value = 1},
    {"repeat", SUFFIX_REPEAT, .value = 1},
    {"aoffimmi", SUFFIX_OFFSET, .read = read_offsets},
    {"addroffimmi", SUFFIX_OFFSET, .read = read_offsets},
    {"coordtype", SUFFIX_COORDTYPE, .choices = "unknown normalized unnormalized"},
    {"compselect", SUFFIX_COMPSELECT, .read = read_component},
    {"uint", SUFFIX_UINT, .value = 1},
    {"uav", SUFFIX_UAV, .value = 1},
    {"ext", SUFFIX_EXTENDED, .value = 1},
    {"size", SUFFIX_SIZE, .read = read_size},
    {"arena", SUFFIX_ARENA, .value = 1},
    {"cached", SUFFIX_CACHING, .value = 0},
    {"uncached", SUFFIX_CACHING, .value = 0},
    {"aligned", SUFFIX_CACHING, .value = 0},
    {"threads", SUFFIX_THREADS, .value = 1},
    {"lds", SUFFIX_FENCE, .value = 0},
    {"gds", SUFFIX_WIDE_FENCE, .value = 1},
    {"sr", SUFFIX_WIDE_FENCE, .value = 1},
    {"memory", SUFFIX_WIDE_FENCE, .value = 1},
    {"mem_read_only", SUFFIX_WIDE_FENCE, .value = 1},
    {"mem_write_only", SUFFIX_WIDE_FENCE, .value = 1},
    {"neighborexch", SUFFIX_EXCHANGE, .value = 1},
    {"sharingmode", SUFFIX_ABSOLUTE, .choices = "rel abs"},
    {"wavefrontrel", SUFFIX_ABSOLUTE, .value = 0},
    {"wavefrontabs", SUFFIX_ABSOLUTE, .value = 1},
    {"loffset", SUFFIX_LOFFSET, .read = read_count},
    {"type", SUFFIX_TYPE, .read = read_type},
    {"resourcetype", SUFFIX_TYPE, .read = read_type},
    {"fmtx", SUFFIX_FORMAT, .choices = formats},
    {"fmty", SUFFIX_FORMAT, .choices = formats},
    {"fmtz", SUFFIX_FORMAT, .choices = formats},
    {"fmtw", SUFFIX_FORMAT, .choices = formats},
    {"stride", SUFFIX_STRIDE, .read = read_count},
    {"length", SUFFIX_LENGTH, .read = read_count},
    {"access", SUFFIX_PRIVATE, .read = read_access},
    {"usage", SUFFIX_POSITION, .read = read_usage},
    {"generic", SUFFIX_POSITION, .value = 0},
    {"color", SUFFIX_POSITION, .value = 0},
    {"position", SUFFIX_POSITION, .value = 1},
    {"interp", SUFFIX_INTERP,
     .choices = "constant linear centroid noperspective noper_centroid "
                "noper_sample sample notused linear_centroid linear_sample "
                "linear_noperspective linear_noperspective_centroid "
                "linear_noperspective_sample"},
    {"out", SUFFIX_OUT, .read = read_argument_count},
    {"in", SUFFIX_IN, .read = read_argument_count},
    {"outline", SUFFIX_OUTLINE, .value = 1},
    {"bfi", SUFFIX_BFI, .read = read_components},
};

#define BIT(suffix) (UINT64_C(1) << SUFFIX_##suffix)
#define INDEXED (BIT(EXTENDED) | BIT(TYPE))
#define FILTERED (BIT(OFFSET) | BIT(COORDTYPE) | INDEXED)

static const struct {
    uint64_t required, optional;
    const char *synopsis;
} sets[] = {
#define SET(id, required, optional, synopsis) {required, optional, synopsis},
#include "translate/il/suffix_sets.def"
};

/* These may come more than once. */
static const uint64_t repeatable =
    BIT(CACHING) | BIT(FENCE) | BIT(WIDE_FENCE) | BIT(FORMAT) | BIT(BFI);

const char *il_suffix_synopsis(il_suffix_set set)
{
    return sets[set].synopsis;
}

static uint64_t result_suffixes(il_type result)
{
    if (result == IL_TYPE_FLOAT || result == IL_TYPE_BITS)
        return BIT(PRECISE) | BIT(SCALE) | BIT(SATURATE);
    return result == IL_TYPE_DOUBLE ? BIT(PRECISE) | BIT(SCALE) : BIT(PRECISE);
}

static const spelling *read_spelling(il_parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (spellings[i].name[0] == *parser->cursor.next &&
            il_accept_word(parser, spellings[i].name))
            return &spellings[i];
    return NULL;
}

static uint32_t read_value(il_parser *parser, const spelling *found)
{
    if ((!found->read && !found->choices) ||
        (found->suffix == SUFFIX_PRECISE && il_peek(parser) != '('))
        return (uint32_t)found->value;
    il_expect(parser, '(');
    uint32_t value = found->read ? found->read(parser) : il_read_choice(parser, found->choices);
    il_expect(parser, ')');
    return value;
}

static void read_suffixes(il_parser *parser, il_suffix_set set, uint64_t further,
                          il_suffixes *suffixes)
{
    *suffixes = (il_suffixes){0};
    uint64_t allowed = sets[set].required | sets[set].optional | further;
    while (il_peek(parser) == '_') {
        il_location location = il_here(parser);
        const char *start = parser->cursor.next++;
        const spelling *found = read_spelling(parser);
        uint64_t bit = found ? UINT64_C(1) << found->suffix : 0;
        if (!(bit & allowed))
            il_fail(parser, location, "'%s' has no suffix '%.*s'; its form is %s%s",
                    parser->mnemonic,
                    found ? (int)(parser->cursor.next - start) : il_quoted_length(start), start,
                    parser->mnemonic, sets[set].synopsis);
        if (bit & suffixes->present & ~repeatable)
            il_fail(parser, location, "'_%s' repeats or contradicts an earlier suffix",
                    found->name);
        suffixes->present |= bit;
        suffixes->values[found->suffix] |= read_value(parser, found);
    }
    if (sets[set].required & ~suffixes->present)
        il_fail(parser, parser->statement, "'%s' lacks a suffix; its form is %s%s",
                parser->mnemonic, parser->mnemonic, sets[set].synopsis);
}

void il_read_suffixes(il_parser *parser, il_suffix_set set, il_type result, il_suffixes *suffixes)
{
    read_suffixes(parser, set, result_suffixes(result), suffixes);
}

/* Composites such as lrp and pow multiply as plain `mul` does, and have no form with _ieee. */
static uint64_t borrowed_suffixes(il_opcode opcode)
{
    switch (opcode) {
    case IL_OP_DDIV:
    case IL_OP_RCP_VEC:
    case IL_OP_RSQ_VEC:
    case IL_OP_LOG_VEC: return BIT(ZEROOP) | BIT(IEEE);
    case IL_OP_DIV:
    case IL_OP_RCP:
    case IL_OP_RSQ:
    case IL_OP_LOG:
    case IL_OP_LN:
    case IL_OP_DRCP:
    case IL_OP_DRSQ:
    case IL_OP_ADD:
    case IL_OP_SUB:
    case IL_OP_MOD:
    case IL_OP_FMA:
    case IL_OP_CLAMP:
    case IL_OP_SQRT:
    case IL_OP_SQRT_VEC:
    case IL_OP_DADD:
    case IL_OP_DMUL:
    case IL_OP_DMAD:
    case IL_OP_DMIN:
    case IL_OP_DMAX:
    case IL_OP_DSQRT: return BIT(IEEE);
    default: return il_is_patchable(opcode) ? BIT(BFI) : 0;
    }
}

void il_read_opcode_suffixes(il_parser *parser, il_opcode opcode, il_suffixes *suffixes)
{
    il_suffix_set set = il_opcodes[opcode].suffixes;
    read_suffixes(parser, set, result_suffixes(il_result_type(opcode)) | borrowed_suffixes(opcode),
                  suffixes);
    if (set == IL_SUFFIXES_IEEE || !il_has_suffix(suffixes, SUFFIX_IEEE))
        return;
    suffixes->values[SUFFIX_IEEE] = 0;
    if (set == IL_SUFFIXES_ZEROOP && !il_has_suffix(suffixes, SUFFIX_ZEROOP))
        suffixes->values[SUFFIX_ZEROOP] = IL_ZERO_GIVES_INFINITY;
}
