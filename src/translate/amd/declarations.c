/* The tokens of declarations, functions and macros. */
#include "translate/amd/decoder.h"

enum {
    CONTROL_BITS = 14,
    FIRST_MODIFIER_BIT = 15,
    USAGE_POSITION = 0,
};

/* ILPixTexUsage and ILElementFormat. */
static const char resource_types[] =
    "unknown 1d 2d 3d cubemap 2dmsaa 4comp buffer 1darray 2darray 2darraymsaa";
static const char element_formats[] = "unknown snorm unorm sint uint float srgb mixed";

static void copy_numbers(amd_decoder *decoder, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        amd_write(decoder, "%s%u", i ? ", " : " ", amd_read(decoder));
}

static void copy_words(amd_decoder *decoder, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        amd_write(decoder, ", 0x%08x", amd_read(decoder));
}

static void write_id(amd_decoder *decoder, unsigned bits)
{
    amd_write(decoder, "_id(%u)", amd_take(decoder, 0, bits));
}

static void write_element_type(amd_decoder *decoder, uint32_t type, uint32_t format)
{
    amd_write_choice(decoder, "_type(", resource_types, type, ")");
    amd_write_choice(decoder, "_fmtx(", element_formats, format, ")");
}

static void decode_resource(amd_decoder *decoder)
{
    static const char *const components[] = {"_fmtx(", "_fmty(", "_fmtz(", "_fmtw("};
    write_id(decoder, 8);
    amd_write_choice(decoder, "_type(", resource_types, amd_take(decoder, 8, 4),
                     amd_take(decoder, FIRST_MODIFIER_BIT, 1) ? ",unnorm)" : ")");
    uint32_t formats = amd_read(decoder);
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        amd_write_choice(decoder, components[component], element_formats,
                         amd_bits(formats, 20 + 3 * component, 3), ")");
}

static void decode_typed_uav(amd_decoder *decoder)
{
    write_id(decoder, CONTROL_BITS);
    uint32_t element = amd_read(decoder);
    write_element_type(decoder, amd_bits(element, 4, 4), amd_bits(element, 0, 4));
}

static void decode_typeless_uav(amd_decoder *decoder)
{
    write_id(decoder, 10);
    amd_write(decoder, "_stride(%u)", amd_read(decoder));
    amd_write(decoder, "_length(%u)", amd_read(decoder));
    amd_write_choice(decoder, "_access(", "read_write read_only write_only private",
                     amd_take(decoder, 10, 2), ")");
    amd_take(decoder, 12, 4); /* AMD's assembler leaves these unset */
}

static void decode_input(amd_decoder *decoder)
{
    amd_write(decoder, amd_take(decoder, 0, 5) == USAGE_POSITION ? "_position" : "_generic");
    amd_write_choice(decoder, "_interp(",
                     "- constant linear linear_centroid linear_noperspective "
                     "linear_noperspective_centroid linear_sample linear_noperspective_sample",
                     amd_take(decoder, 5, 3), ")");
    amd_take(decoder, 8, 1); /* _center, which the guide says is ignored */
    amd_copy_destination(decoder, " ");
}

static void decode_global_flags(amd_decoder *decoder)
{
    static const char *const names[] = {"refactoringAllowed", "forceEarlyDepthStencil",
                                        "enableRawStructuredBuffers",
                                        "enableDoublePrecisionFloatOps"};
    for (unsigned bit = 0; bit < COUNT_OF(names); bit++)
        if (amd_take(decoder, bit, 1))
            amd_write(decoder, " %s", names[bit]);
}

static void decode_macro(amd_decoder *decoder)
{
    uint32_t counts = amd_read(decoder);
    amd_write(decoder, "(%u)_out(%u)_in(%u)%s", amd_take(decoder, 0, CONTROL_BITS),
              amd_bits(counts, 8, 8), amd_bits(counts, 0, 8),
              amd_bits(counts, 16, 1) ? "_outline" : "");
}

static void decode_macro_call(amd_decoder *decoder)
{
    uint32_t counts = amd_read(decoder);
    amd_write(decoder, "(%u) (", amd_take(decoder, 0, CONTROL_BITS));
    for (uint32_t i = 0; i < amd_bits(counts, 0, 16); i++)
        amd_copy_destination(decoder, i ? ", " : "");
    amd_write(decoder, "), (");
    for (uint32_t i = 0; i < counts >> 16; i++)
        amd_copy_source(decoder, i ? ", " : "");
    amd_write(decoder, ")");
}

/* What a declaration names is a bare register, whatever modifier its token has. */
static void copy_declared(amd_decoder *decoder)
{
    amd_operand declared = amd_read_operand(decoder);
    declared.base.modified = false;
    amd_write(decoder, " ");
    amd_write_source(decoder, &declared);
}

static void decode_memory(amd_decoder *decoder, il_keyword keyword)
{
    write_id(decoder, CONTROL_BITS);
    switch (keyword) {
    case IL_KEYWORD_DCL_STRUCT_LDS:
    case IL_KEYWORD_DCL_STRUCT_GDS: copy_numbers(decoder, 2); break;
    case IL_KEYWORD_DCL_LDS:
    case IL_KEYWORD_DCL_GDS:
    case IL_KEYWORD_DCL_STRUCT_SRV:
    case IL_KEYWORD_DCL_STRUCT_UAV: copy_numbers(decoder, 1); break;
    default: break;
    }
}

void amd_decode_keyword(amd_decoder *decoder, il_keyword keyword)
{
    if (keyword == IL_KEYWORD_DCL_CB && amd_take(decoder, FIRST_MODIFIER_BIT, 1))
        keyword = IL_KEYWORD_DCL_IMMED_CB;
    amd_write(decoder, "%s", il_keywords[keyword].mnemonic);
    switch (keyword) {
    case IL_KEYWORD_FUNC:
    case IL_KEYWORD_DCL_MAX_THREAD_PER_GROUP: copy_numbers(decoder, 1); break;
    case IL_KEYWORD_MDEF: decode_macro(decoder); break;
    case IL_KEYWORD_MCALL: decode_macro_call(decoder); break;
    case IL_KEYWORD_DCL_LITERAL:
    case IL_KEYWORD_DEF:
    case IL_KEYWORD_DEFB:
        copy_declared(decoder);
        copy_words(decoder, keyword == IL_KEYWORD_DEFB ? 1 : IL_COMPONENTS);
        break;
    case IL_KEYWORD_DCL_CB:
    case IL_KEYWORD_DCL_INDEXED_TEMP_ARRAY:
    case IL_KEYWORD_DCL_SHARED_TEMP: copy_declared(decoder); break;
    case IL_KEYWORD_DCL_IMMED_CB: {
        uint32_t count = amd_read(decoder);
        amd_write(decoder, " %u", count);
        copy_words(decoder, count);
        break;
    }
    case IL_KEYWORD_DCL_INPUT: decode_input(decoder); break;
    case IL_KEYWORD_DCL_OUTPUT:
        amd_take(decoder, 0, 5); /* every usage of an o# is the same to CAL */
        amd_copy_destination(decoder, "_generic ");
        break;
    case IL_KEYWORD_DCL_GLOBAL_FLAGS: decode_global_flags(decoder); break;
    case IL_KEYWORD_DCL_NUM_THREAD_PER_GROUP:
    case IL_KEYWORD_DCL_TOTAL_NUM_THREAD_GROUP:
        copy_numbers(decoder, amd_take(decoder, 0, 2));
        break;
    case IL_KEYWORD_DCL_LDS_SIZE_PER_THREAD:
        amd_write(decoder, " %u", amd_take(decoder, 0, CONTROL_BITS));
        break;
    case IL_KEYWORD_DCL_LDS_SHARING_MODE:
        amd_write_choice(decoder, " _wavefront", "Rel Abs", amd_take(decoder, 0, 1), "");
        break;
    case IL_KEYWORD_DCL_RESOURCE: decode_resource(decoder); break;
    case IL_KEYWORD_DCL_UAV:
        write_id(decoder, 4);
        write_element_type(decoder, amd_take(decoder, 8, 6), amd_take(decoder, 4, 4));
        break;
    case IL_KEYWORD_DCL_TYPED_UAV: decode_typed_uav(decoder); break;
    case IL_KEYWORD_DCL_TYPELESS_UAV: decode_typeless_uav(decoder); break;
    default:
        if (il_keywords[keyword].suffixes == IL_SUFFIXES_ID)
            decode_memory(decoder, keyword);
    }
}
