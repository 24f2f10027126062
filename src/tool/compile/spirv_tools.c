/* The validator and the disassembler of SPIRV-Tools, in builds that have it. */
#include "base/error.h"
#include "tool/compile/offline.h"

#if CALVK_SPIRV_TOOLS
#include <spirv-tools/libspirv.h>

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
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_2);
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvValidateBinary(context, spirv.items, spirv.count, &diagnostic);
    return finish(context, result, diagnostic);
}

bool offline_disassemble(word_list spirv, FILE *stream)
{
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_2);
    spv_diagnostic diagnostic = NULL;
    spv_text text = NULL;
    spv_result_t result =
        spvBinaryToText(context, spirv.items, spirv.count,
                        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
                        &text, &diagnostic);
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
