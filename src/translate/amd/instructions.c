/* The tokens of an instruction: control bits and further words that become suffixes, then the
 * operands. */
#include "translate/amd/decoder.h"
#include "translate/il/parser.h"

#include <stdlib.h>

/* Control bits. */
enum {
    INDEXED_BIT = 12,
    OFFSET_BIT = 13,
    SECOND_MODIFIER_BIT = 14,
    FIRST_MODIFIER_BIT = 15,
};

static void write_flag(amd_decoder *decoder, unsigned bit, const char *suffix)
{
    if (amd_take(decoder, bit, 1))
        amd_write(decoder, "%s", suffix);
}

static void write_relation(amd_decoder *decoder)
{
    amd_write_choice(decoder, "_relop(", "ne eq ge gt le lt", amd_take(decoder, 0, 3), ")");
}

static void write_zero_rule(amd_decoder *decoder)
{
    amd_write_choice(decoder, "_zeroop(", "fltmax zero infinity inf_else_max",
                     amd_take(decoder, 0, 2), ")");
}

static void write_caching(amd_decoder *decoder, unsigned first)
{
    amd_write_choice(decoder, "_", "- cached uncached", amd_take(decoder, first, 2), "");
}

/* An assembler leaves 0 where the text names no mode, and then the declaration's holds. */
static void write_sharing_mode(amd_decoder *decoder)
{
    amd_write_choice(decoder, "_sharingMode(", "- abs", amd_take(decoder, 0, 2), ")");
}

static void write_offsets(amd_decoder *decoder)
{
    uint32_t offsets = amd_read(decoder);
    for (unsigned axis = 0; axis < 3; axis++) {
        int halves = (int)(amd_bits(offsets, 8 * axis, 8) ^ 0x80) - 0x80;
        amd_write(decoder, "%s%s%d%s", axis ? "," : "_aoffimmi(", halves < 0 ? "-" : "",
                  abs(halves) / 2, halves % 2 ? ".5" : "");
    }
    amd_write(decoder, ")");
}

/* Returns the number of sources that follow the instruction's own. */
static unsigned write_texture_suffixes(amd_decoder *decoder, il_opcode opcode)
{
    bool indexed = amd_take(decoder, INDEXED_BIT, 1);
    amd_write(decoder, "%s_resource(%u)", indexed ? "_ext" : "", amd_take(decoder, 0, 8));
    uint32_t sampler = amd_take(decoder, 8, 4);
    if (il_uses_sampler(opcode))
        amd_write(decoder, "_sampler(%u)", sampler);
    else if (opcode == IL_OP_RESINFO)
        amd_write_choice(decoder, "_", "- uint", sampler, "");

    uint32_t modifier = amd_take(decoder, FIRST_MODIFIER_BIT, 1) ? amd_read(decoder) : 0;
    amd_write_choice(decoder, "_compselect(", "- y z w", amd_bits(modifier, 0, 2), ")");
    amd_write_choice(decoder, "_coordtype(", "- normalized unnormalized", amd_bits(modifier, 2, 2),
                     ")");
    amd_write_choice(decoder, "_", "- uav", modifier >> 4, "");
    if (indexed)
        amd_read(decoder); /* the resource's type, which its declaration has given */
    if (amd_take(decoder, OFFSET_BIT, 1))
        write_offsets(decoder);
    return indexed ? 2 : 0;
}

static void write_fence_suffixes(amd_decoder *decoder)
{
    static const char *const names[] = {"_threads",        "_lds",           "_memory", "_sr",
                                        "_mem_write_only", "_mem_read_only", "_gds"};
    for (unsigned bit = 0; bit < COUNT_OF(names); bit++)
        write_flag(decoder, bit, names[bit]);
}

/* Returns the number of sources that follow the instruction's own. */
static unsigned write_suffixes(amd_decoder *decoder, il_opcode opcode)
{
    switch (il_opcodes[opcode].suffixes) {
    case IL_SUFFIXES_IEEE: write_flag(decoder, 0, "_ieee"); break;
    case IL_SUFFIXES_ZEROOP: write_zero_rule(decoder); break;
    case IL_SUFFIXES_RELOP: write_relation(decoder); break;
    case IL_SUFFIXES_CMP:
        write_relation(decoder);
        amd_write_choice(decoder, "_cmpval(", "0.0 0.5 1.0 -0.5 -1.0", amd_take(decoder, 5, 3),
                         ")");
        break;
    case IL_SUFFIXES_NRM:
        write_flag(decoder, 2, "_nrm4");
        write_zero_rule(decoder);
        break;
    case IL_SUFFIXES_REFLECT: write_flag(decoder, 0, "_normalize"); break;
    case IL_SUFFIXES_LOOP: write_flag(decoder, 0, "_rep"); break;
    case IL_SUFFIXES_SAMPLE:
    case IL_SUFFIXES_FETCH4:
    case IL_SUFFIXES_LOAD:
    case IL_SUFFIXES_RESINFO:
    case IL_SUFFIXES_BUFINFO: return write_texture_suffixes(decoder, opcode);
    case IL_SUFFIXES_ID: amd_write(decoder, "_id(%u)", amd_take(decoder, 0, 14)); break;
    case IL_SUFFIXES_UAV:
        amd_write(decoder, "_id(%u)", amd_take(decoder, 0, 10));
        write_caching(decoder, 10);
        write_flag(decoder, SECOND_MODIFIER_BIT, "_aligned");
        write_flag(decoder, FIRST_MODIFIER_BIT, "_arena");
        break;
    case IL_SUFFIXES_ARENA:
        amd_write(decoder, "_id(%u)", amd_take(decoder, 0, 10));
        amd_write_choice(decoder, "_size(", "dword short byte", amd_take(decoder, 10, 2), ")");
        write_caching(decoder, 12);
        break;
    case IL_SUFFIXES_SRV: {
        bool indexed = amd_take(decoder, INDEXED_BIT, 1);
        amd_write(decoder, "%s_id(%u)", indexed ? "_ext" : "", amd_take(decoder, 0, 8));
        return indexed;
    }
    case IL_SUFFIXES_LDS_READ:
        write_flag(decoder, 2, "_neighborExch");
        write_sharing_mode(decoder);
        break;
    case IL_SUFFIXES_LDS_WRITE:
        amd_write(decoder, "_lOffset(%u)", amd_take(decoder, 2, 6));
        write_sharing_mode(decoder);
        break;
    case IL_SUFFIXES_FENCE: write_fence_suffixes(decoder); break;
    default: break;
    }
    return 0;
}

/* Returns what separates a further operand from the text so far. */
static const char *copy_operands(amd_decoder *decoder, il_type result, size_t sources)
{
    const char *separator = " ";
    if (result != IL_TYPE_NONE) {
        amd_operand destination = amd_read_operand(decoder);
        amd_write_result_suffixes(decoder, &destination);
        amd_write(decoder, " ");
        amd_write_destination(decoder, &destination);
        separator = ", ";
    }
    for (; sources; sources--, separator = ", ")
        amd_copy_source(decoder, separator);
    return separator;
}

void amd_decode_instruction(amd_decoder *decoder, il_opcode opcode)
{
    if (opcode == IL_OP_FFB_LO)
        amd_write_choice(decoder, "ffb_", "lo hi shi", amd_take(decoder, 0, 2), "");
    else
        amd_write(decoder, "%s", il_opcodes[opcode].mnemonic);
    unsigned sources = il_source_count(opcode) + write_suffixes(decoder, opcode);
    const char *separator = copy_operands(decoder, il_result_type(opcode), sources);
    if (il_is_call(opcode) || opcode == IL_OP_CASE)
        amd_write(decoder, "%s%u", separator, amd_read(decoder));
}

void amd_decode_pseudo(amd_decoder *decoder, const il_pseudo *pseudo)
{
    amd_write(decoder, "%s", pseudo->mnemonic);
    copy_operands(decoder, (il_type)pseudo->signature[0], strlen(pseudo->signature + 2));
}
