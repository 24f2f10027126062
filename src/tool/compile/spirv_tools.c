/* The validator and the disassembler of SPIRV-Tools, in builds that have it. */
#include "base/error.h"
#include "tool/compile/offline.h"

#if CALVK_SPIRV_TOOLS
#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

/* Debian 12's SPIRV-Tools cannot parse the capability FloatControls2, nor validate its decorations.
 * Returns a copy without them, to be freed. */
static word_list known_to_tools(word_list spirv, bool keeps_decorations)
{
    word_list known = {.items = malloc(spirv.count * sizeof(uint32_t))};
    for (uint32_t at = 0, length; known.items && at < spirv.count; at += length) {
        const uint32_t *words = spirv.items + at;
        uint32_t op = at ? words[0] & SpvOpCodeMask : SpvOpNop;
        length =
            MIN(at ? MAX(words[0] >> SpvWordCountShift, 1U) : SPIRV_HEADER_WORDS, spirv.count - at);
        if ((op == SpvOpCapability && length == 2 && words[1] == SPIRV_FLOAT_CONTROLS_2) ||
            (op == SpvOpDecorate && length == 4 && words[2] == SpvDecorationFPFastMathMode &&
             !keeps_decorations))
            continue;
        memcpy(known.items + known.count, words, length * sizeof *words);
        known.count += length;
    }
    return known;
}

static bool finish(spv_context context, spv_result_t result, spv_diagnostic diagnostic)
{
    if (result != SPV_SUCCESS)
        error_set("calvk made invalid SPIR-V; please report this with the kernel: %s",
                  diagnostic ? diagnostic->error : "no reason given");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}

bool offline_validate(word_list spirv)
{
    word_list known = known_to_tools(spirv, false);
    if (!known.items)
        return error_set("out of memory");
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_2);
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvValidateBinary(context, known.items, known.count, &diagnostic);
    free(known.items);
    return finish(context, result, diagnostic);
}

bool offline_disassemble(word_list spirv, FILE *stream)
{
    word_list known = known_to_tools(spirv, true);
    if (!known.items)
        return error_set("out of memory");
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_2);
    spv_diagnostic diagnostic = NULL;
    spv_text text = NULL;
    spv_result_t result =
        spvBinaryToText(context, known.items, known.count,
                        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
                        &text, &diagnostic);
    free(known.items);
    if (text && known.count < spirv.count)
        fputs("OpCapability FloatControls2\n", stream);
    if (text)
        fwrite(text->str, 1, text->length, stream);
    spvTextDestroy(text);
    return finish(context, result, diagnostic);
}

#else

bool offline_validate(word_list spirv)
{
    (void)spirv;
    return error_set("this calvk was built without SPIRV-Tools: write the SPIR-V with --output, "
                     "and give it to spirv-val or spirv-dis");
}

bool offline_disassemble(word_list spirv, FILE *stream)
{
    (void)stream;
    return offline_validate(spirv);
}

#endif
