/* Operand tokens: the register, its modifier and its index. */
#include "translate/amd/decoder.h"

enum {
    ADDRESS_ABSOLUTE,
    ADDRESS_BY_REGISTER = 2,

    NO_SWIZZLE = 0x3210,
    SWIZZLE_BITS = 0x7777,
    NEGATE_BITS = 0x8888,
    WRITE_ALL = 0x55,
};

typedef enum register_form {
    NUMBERED,
    SINGLE,
    NUMBERED_ARRAY,
    SINGLE_ARRAY,
} register_form;

/* By ILRegType. The others are for graphics. */
static const struct {
    const char *name;
    register_form form;
} register_types[64] = {
    [0] = {"b", NUMBERED},           [1] = {"c", NUMBERED},
    [2] = {"i", NUMBERED},           [4] = {"r", NUMBERED},
    [7] = {"vObjIndex", SINGLE},     [22] = {"vWinCoord", SINGLE},
    [30] = {"x", NUMBERED_ARRAY},    [31] = {"cb", NUMBERED_ARRAY},
    [32] = {"l", NUMBERED},          [33] = {"v", NUMBERED},
    [34] = {"o", NUMBERED},          [35] = {"icb", SINGLE_ARRAY},
    [38] = {"g", SINGLE_ARRAY},      [40] = {"sr", NUMBERED},
    [41] = {"vTidInGrp", SINGLE},    [42] = {"vTidInGrpFlat", SINGLE},
    [43] = {"vAbsTid", SINGLE},      [44] = {"vAbsTidFlat", SINGLE},
    [45] = {"vThreadGrpId", SINGLE}, [46] = {"vThreadGrpIdFlat", SINGLE},
    [47] = {"mem", SINGLE},          [59] = {"Tmr", SINGLE},
    [61] = {"in", NUMBERED},         [62] = {"out", NUMBERED},
};

static amd_register read_register(amd_decoder *decoder, uint32_t token)
{
    amd_register found = {.type = amd_bits(token, 16, 6),
                          .number = amd_bits(token, 0, 16),
                          .modified = amd_bits(token, 22, 1)};
    if (!register_types[found.type].name)
        amd_fail(decoder, "registers of type %u are for graphics", found.type);
    if (amd_bits(token, 25, 1) || amd_bits(token, 23, 1) || amd_bits(token, 27, 4))
        amd_fail(decoder, "the operand 0x%08x is addressed as only graphics shaders do", token);
    if (token >> 31)
        found.number |= amd_read(decoder) << 16;
    if (found.modified)
        found.modifier = amd_read(decoder);
    return found;
}

amd_operand amd_read_operand(amd_decoder *decoder)
{
    uint32_t token = amd_read(decoder);
    amd_operand operand = {.base = read_register(decoder, token),
                           .indexed = amd_bits(token, 23, 2) == ADDRESS_BY_REGISTER,
                           .has_offset = amd_bits(token, 26, 1)};
    if (operand.indexed) {
        uint32_t index = amd_read(decoder);
        if (amd_bits(index, 23, 2) != ADDRESS_ABSOLUTE || amd_bits(index, 26, 1))
            amd_fail(decoder, "an index cannot have an index of its own");
        operand.index = read_register(decoder, index);
    }
    if (operand.has_offset)
        operand.offset = amd_read(decoder);
    return operand;
}

static void write_name(amd_decoder *decoder, const amd_register *named)
{
    register_form form = register_types[named->type].form;
    if (named->number || form == NUMBERED || form == NUMBERED_ARRAY)
        amd_write(decoder, "%s%u", register_types[named->type].name, named->number);
    else
        amd_write(decoder, "%s", register_types[named->type].name);
}

static void write_source_modifier(amd_decoder *decoder, const amd_register *source)
{
    static const char *const flags[] = {"_invert", "_bias", "_x2", "_sign", "_abs"};
    uint32_t modifier = source->modified ? source->modifier : NO_SWIZZLE;
    char swizzle[IL_COMPONENTS + 1] = "", negated[IL_COMPONENTS + 1] = "";
    for (unsigned component = 0, count = 0; component < IL_COMPONENTS; component++) {
        swizzle[component] = "xyzw01??"[amd_bits(modifier, 4 * component, 3)];
        if (amd_bits(modifier, 4 * component + 3, 1))
            negated[count++] = "xyzw"[component];
    }
    if ((modifier & SWIZZLE_BITS) != NO_SWIZZLE)
        amd_write(decoder, ".%.*s",
                  memcmp(swizzle, swizzle + 1, IL_COMPONENTS - 1) ? IL_COMPONENTS : 1, swizzle);
    for (unsigned i = 0; i < COUNT_OF(flags); i++)
        if (amd_bits(modifier, 16 + i, 1))
            amd_write(decoder, "%s", flags[i]);
    amd_write_choice(decoder, "_divcomp(", "- y z w", amd_bits(modifier, 21, 3), ")");
    if (*negated)
        amd_write(decoder, "_neg(%s)", negated);
    if (amd_bits(modifier, 24, 1))
        amd_write(decoder, "_sat");
}

static void write_element(amd_decoder *decoder, const amd_operand *operand)
{
    write_name(decoder, &operand->base);
    if (operand->indexed) {
        amd_write(decoder, "[");
        write_name(decoder, &operand->index);
        write_source_modifier(decoder, &operand->index);
        amd_write(decoder, operand->offset ? "%+d]" : "]", (int32_t)operand->offset);
    } else if (operand->has_offset || register_types[operand->base.type].form >= NUMBERED_ARRAY) {
        amd_write(decoder, "[%u]", operand->offset);
    }
}

void amd_write_result_suffixes(amd_decoder *decoder, const amd_operand *destination)
{
    amd_write_choice(decoder, "_", "- x2 x4 x8 d2 d4 d8",
                     amd_bits(destination->base.modifier, 9, 4), "");
    if (amd_bits(destination->base.modifier, 8, 1))
        amd_write(decoder, "_sat");
}

void amd_write_destination(amd_decoder *decoder, const amd_operand *destination)
{
    write_element(decoder, destination);
    uint32_t mask = amd_bits(destination->base.modifier, 0, 8);
    if (!destination->base.modified || mask == WRITE_ALL)
        return;
    char components[IL_COMPONENTS + 1] = "";
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        components[component] =
            (char[]){'_', "xyzw"[component], '0', '1'}[amd_bits(mask, 2 * component, 2)];
    amd_write(decoder, ".%s", components);
}

void amd_write_source(amd_decoder *decoder, const amd_operand *source)
{
    write_element(decoder, source);
    write_source_modifier(decoder, &source->base);
}

void amd_copy_destination(amd_decoder *decoder, const char *before)
{
    amd_operand destination = amd_read_operand(decoder);
    if (amd_bits(destination.base.modifier, 8, 5))
        amd_fail(decoder, "its destination cannot be scaled or clamped");
    amd_write(decoder, "%s", before);
    amd_write_destination(decoder, &destination);
}

void amd_copy_source(amd_decoder *decoder, const char *before)
{
    amd_operand source = amd_read_operand(decoder);
    amd_write(decoder, "%s", before);
    amd_write_source(decoder, &source);
}
