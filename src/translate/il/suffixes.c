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

static uint32_t read_relation(il_parser *parser)
{
    return il_read_choice(parser, "eq ne lt le gt ge");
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

static uint32_t read_coordinate_type(il_parser *parser)
{
    return il_read_choice(parser, "unknown normalized unnormalized");
}

static uint32_t read_component(il_parser *parser)
{
    return il_read_choice(parser, "x y z w r g b a 0 1 2 3") % IL_COMPONENTS;
}

static uint32_t read_size(il_parser *parser)
{
    return 1U << il_read_choice(parser, "byte short dword");
}

static uint32_t read_sharing_mode(il_parser *parser)
{
    return il_read_choice(parser, "rel abs");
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

static uint32_t read_format(il_parser *parser)
{
    return il_read_choice(parser, "float uint sint int unorm snorm srgb mixed unknown");
}

static uint32_t read_access(il_parser *parser)
{
    return il_read_choice(parser, "private read_write read_only write_only") == 0;
}

static uint32_t read_usage(il_parser *parser)
{
    return il_read_choice(parser, "generic color pos position wincoord") >= 2;
}

static uint32_t read_interpolation(il_parser *parser)
{
    return il_read_choice(parser, "constant linear centroid noperspective noper_centroid "
                                  "noper_sample sample notused linear_centroid linear_sample "
                                  "linear_noperspective linear_noperspective_centroid "
                                  "linear_noperspective_sample");
}

typedef struct spelling {
    const char *name;
    il_suffix suffix;
    int value;
    argument_reader *read; /* reads what stands in the parentheses, if the suffix has them */
} spelling;

static const spelling spellings[] = {
    {"ieee", SUFFIX_IEEE, 1, NULL},
    {"id", SUFFIX_ID, 0, read_id},
    {"resource", SUFFIX_ID, 0, read_id},
    {"sampler", SUFFIX_SAMPLER, 0, read_id},
    {"x2", SUFFIX_SCALE, 1, NULL},
    {"x4", SUFFIX_SCALE, 2, NULL},
    {"x8", SUFFIX_SCALE, 3, NULL},
    {"d2", SUFFIX_SCALE, -1, NULL},
    {"d4", SUFFIX_SCALE, -2, NULL},
    {"d8", SUFFIX_SCALE, -3, NULL},
    {"sat", SUFFIX_SATURATE, 1, NULL},
    {"prec", SUFFIX_PRECISE, 0, read_components},
    {"relop", SUFFIX_RELOP, 0, read_relation},
    {"cmpval", SUFFIX_CMPVAL, 0, read_float},
    {"zeroop", SUFFIX_ZEROOP, 0, read_zero_rule},
    {"nrm3", SUFFIX_NRM4, 0, NULL},
    {"nrm4", SUFFIX_NRM4, 1, NULL},
    {"normalize", SUFFIX_NORMALIZE, 1, NULL},
    {"rep", SUFFIX_REPEAT, 1, NULL},
    {"repeat", SUFFIX_REPEAT, 1, NULL},
    {"aoffimmi", SUFFIX_OFFSET, 0, read_offsets},
    {"addroffimmi", SUFFIX_OFFSET, 0, read_offsets},
    {"coordtype", SUFFIX_COORDTYPE, 0, read_coordinate_type},
    {"compselect", SUFFIX_COMPSELECT, 0, read_component},
    {"uint", SUFFIX_UINT, 1, NULL},
    {"uav", SUFFIX_UAV, 1, NULL},
    {"ext", SUFFIX_EXTENDED, 1, NULL},
    {"size", SUFFIX_SIZE, 0, read_size},
    {"arena", SUFFIX_ARENA, 1, NULL},
    {"cached", SUFFIX_CACHING, 0, NULL},
    {"uncached", SUFFIX_CACHING, 0, NULL},
    {"aligned", SUFFIX_CACHING, 0, NULL},
    {"threads", SUFFIX_THREADS, 1, NULL},
    {"lds", SUFFIX_FENCE, 0, NULL},
    {"gds", SUFFIX_WIDE_FENCE, 1, NULL},
    {"sr", SUFFIX_WIDE_FENCE, 1, NULL},
    {"memory", SUFFIX_WIDE_FENCE, 1, NULL},
    {"mem_read_only", SUFFIX_WIDE_FENCE, 1, NULL},
    {"mem_write_only", SUFFIX_WIDE_FENCE, 1, NULL},
    {"neighborexch", SUFFIX_EXCHANGE, 1, NULL},
    {"sharingmode", SUFFIX_ABSOLUTE, 0, read_sharing_mode},
    {"wavefrontrel", SUFFIX_ABSOLUTE, 0, NULL},
    {"wavefrontabs", SUFFIX_ABSOLUTE, 1, NULL},
    {"loffset", SUFFIX_LOFFSET, 0, read_count},
    {"type", SUFFIX_TYPE, 0, read_type},
    {"resourcetype", SUFFIX_TYPE, 0, read_type},
    {"fmtx", SUFFIX_FORMAT, 0, read_format},
    {"fmty", SUFFIX_FORMAT, 0, read_format},
    {"fmtz", SUFFIX_FORMAT, 0, read_format},
    {"fmtw", SUFFIX_FORMAT, 0, read_format},
    {"stride", SUFFIX_STRIDE, 0, read_count},
    {"length", SUFFIX_LENGTH, 0, read_count},
    {"access", SUFFIX_PRIVATE, 0, read_access},
    {"usage", SUFFIX_POSITION, 0, read_usage},
    {"generic", SUFFIX_POSITION, 0, NULL},
    {"color", SUFFIX_POSITION, 0, NULL},
    {"position", SUFFIX_POSITION, 1, NULL},
    {"interp", SUFFIX_INTERP, 0, read_interpolation},
    {"out", SUFFIX_OUT, 0, read_argument_count},
    {"in", SUFFIX_IN, 0, read_argument_count},
    {"outline", SUFFIX_OUTLINE, 1, NULL},
    {"bfi", SUFFIX_BFI, 0, read_components},
};

#define BIT(suffix) (UINT64_C(1) << SUFFIX_##suffix)
#define INDEXED (BIT(EXTENDED) | BIT(TYPE))
#define FILTERED (BIT(OFFSET) | BIT(COORDTYPE) | INDEXED)

static const struct {
    uint64_t required, optional;
    const char *synopsis;
} sets[] = {
    [IL_SUFFIXES_NONE] = {0, 0, ""},
    [IL_SUFFIXES_IEEE] = {0, BIT(IEEE), "[_ieee]"},
    [IL_SUFFIXES_ZEROOP] = {0, BIT(ZEROOP), "[_zeroop(z)]"},
    [IL_SUFFIXES_RELOP] = {BIT(RELOP), 0, "_relop(r)"},
    [IL_SUFFIXES_CMP] = {BIT(RELOP), BIT(CMPVAL), "_relop(r)[_cmpval(f)]"},
    [IL_SUFFIXES_NRM] = {0, BIT(NRM4) | BIT(ZEROOP), "[_nrm4][_zeroop(z)]"},
    [IL_SUFFIXES_REFLECT] = {0, BIT(NORMALIZE), "[_normalize]"},
    [IL_SUFFIXES_LOOP] = {0, BIT(REPEAT), "[_rep]"},
    [IL_SUFFIXES_SAMPLE] = {BIT(ID) | BIT(SAMPLER), FILTERED,
                            "[_ext]_resource(n)_sampler(m)[_coordtype(c)][_aoffimmi(u,v,w)]"},
    [IL_SUFFIXES_FETCH4] = {BIT(ID) | BIT(SAMPLER), FILTERED | BIT(COMPSELECT),
                            "[_ext]_resource(n)_sampler(m)[_coordtype(c)][_aoffimmi(u,v,w)]"
                            "[_compselect(x)]"},
    [IL_SUFFIXES_LOAD] = {BIT(ID), BIT(SAMPLER) | BIT(OFFSET) | INDEXED,
                          "[_ext]_resource(n)[_aoffimmi(u,v,w)]"},
    [IL_SUFFIXES_RESINFO] = {BIT(ID), BIT(UINT) | BIT(UAV) | INDEXED,
                             "[_ext]_resource(n)[_uav][_uint]"},
    [IL_SUFFIXES_BUFINFO] = {BIT(ID), BIT(UAV) | INDEXED, "[_ext]_resource(n)[_uav]"},
    [IL_SUFFIXES_ID] = {BIT(ID), 0, "_id(n)"},
    [IL_SUFFIXES_UAV] = {BIT(ID), BIT(ARENA) | BIT(CACHING), "_id(n)[_arena][_cached]"},
    [IL_SUFFIXES_ARENA] = {BIT(ID), BIT(SIZE) | BIT(CACHING), "_id(n)[_size(s)][_cached]"},
    [IL_SUFFIXES_SRV] = {BIT(ID), BIT(EXTENDED) | BIT(CACHING), "[_ext]_id(n)[_cached]"},
    [IL_SUFFIXES_LDS_READ] = {0, BIT(EXCHANGE) | BIT(ABSOLUTE), "[_neighborExch][_sharingMode(m)]"},
    [IL_SUFFIXES_LDS_WRITE] = {0, BIT(LOFFSET) | BIT(ABSOLUTE), "[_lOffset(n)][_sharingMode(m)]"},
    [IL_SUFFIXES_FENCE] = {0, BIT(THREADS) | BIT(FENCE) | BIT(WIDE_FENCE),
                           "[_threads][_lds][_gds][_memory][_sr]"},
    [IL_SUFFIXES_INPUT] = {0, BIT(POSITION) | BIT(INTERP), "[_position][_usage(u)][_interp(i)]"},
    [IL_SUFFIXES_OUTPUT] = {0, BIT(POSITION), "[_generic][_usage(u)]"},
    [IL_SUFFIXES_TYPED] = {BIT(ID) | BIT(TYPE), BIT(FORMAT), "_id(n)_type(t)[_fmtx(f)]"},
    [IL_SUFFIXES_TYPELESS] = {BIT(ID), BIT(STRIDE) | BIT(LENGTH) | BIT(PRIVATE),
                              "_id(n)[_stride(n)][_length(n)][_access(a)]"},
    [IL_SUFFIXES_WAVEFRONT] = {BIT(ABSOLUTE), 0, " _wavefrontRel or _wavefrontAbs"},
    [IL_SUFFIXES_MACRO] = {0, BIT(OUT) | BIT(IN) | BIT(OUTLINE), "[_out(m)][_in(n)][_outline]"},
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
    if (!found->read || (found->suffix == SUFFIX_PRECISE && il_peek(parser) != '('))
        return (uint32_t)found->value;
    il_expect(parser, '(');
    uint32_t value = found->read(parser);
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
