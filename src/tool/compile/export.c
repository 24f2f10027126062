/* What a Vulkan program must know to run a shader, as JSON. No text in it is the user's. */
#include "tool/compile/offline.h"
#include "translate/parameters.h"

#include <spirv/unified1/spirv.h>

enum {
    DESCRIPTION_VERSION = 1,
    SPIRV_HEADER_WORDS = 5,
    PIXEL_TILE_SHIFT = 5,
};

const char *offline_binding_kind(const il_binding *binding)
{
    static const char *const names[] = {
        [IL_BINDING_INPUT] = "input",
        [IL_BINDING_OUTPUT] = "output",
        [IL_BINDING_CONSTANT] = "constants",
        [IL_BINDING_GLOBAL] = "global",
        [IL_BINDING_UAV] = "uav",
        [IL_BINDING_SAMPLER] = "sampler",
        [IL_BINDING_SCRATCH] = "scratch",
    };
    return names[binding->kind];
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static const char *feature_of(uint32_t capability)
{
    switch (capability) {
    case SpvCapabilityShader: return NULL;
    case SpvCapabilityInt64: return "shaderInt64";
    case SpvCapabilityPhysicalStorageBufferAddresses: return "bufferDeviceAddress";
    case SpvCapabilityFloat64: return "shaderFloat64";
    case SpvCapabilityInt64Atomics: return "shaderBufferInt64Atomics";
    case SpvCapabilityStorageBuffer8BitAccess: return "storageBuffer8BitAccess";
    case SpvCapabilityStorageBuffer16BitAccess: return "storageBuffer16BitAccess";
    case SpvCapabilityGroupNonUniformBallot: return "VK_SUBGROUP_FEATURE_BALLOT_BIT";
    case SpvCapabilityGroupNonUniformShuffle: return "VK_SUBGROUP_FEATURE_SHUFFLE_BIT";
    case SpvCapabilityShaderClockKHR: return "shaderSubgroupClock";
    case SpvCapabilitySignedZeroInfNanPreserve: return "shaderSignedZeroInfNanPreserveFloat32";
    default: return "unknown";
    }
}

/* A module starts with its capabilities. */
static void write_features(const kernel_shader *shader, FILE *stream)
{
    const uint32_t *words = shader->spirv.items;
    const char *separator = "";
    fputs("  \"features\": [", stream);
    for (uint32_t i = SPIRV_HEADER_WORDS; (words[i] & SpvOpCodeMask) == SpvOpCapability; i += 2) {
        const char *feature = feature_of(words[i + 1]);
        if (feature) {
            fprintf(stream, "%s\"%s\"", separator, feature);
            separator = ", ";
        }
    }
    fputs("],\n", stream);
}

static void write_binding(const il_binding *binding, const kernel_binding_variant *variant,
                          FILE *stream)
{
    fprintf(stream, "{\"name\": \"%s\", \"kind\": \"%s\", \"read\": %s, \"written\": %s",
            binding->name, offline_binding_kind(binding), truth(binding->read),
            truth(binding->written));
    if (binding->formatted || variant->tiled)
        fprintf(stream, ", \"format\": \"%s\", \"element_bytes\": %u",
                formats[variant->format].name, formats[variant->format].size);
    fprintf(stream, "%s%s}", variant->tiled ? ", \"tiled\": true" : "",
            variant->aliased ? ", \"aliased\": true" : "");
}

typedef struct parameter_name {
    const char *text; /* NULL where the value is known now */
    bool of_binding;
} parameter_name;

static parameter_name name_of(parameter_kind kind)
{
    switch (kind) {
    case PARAMETER_ADDRESS: return (parameter_name){"address", true};
    case PARAMETER_COUNTER: return (parameter_name){"counter", true};
    case PARAMETER_SLOTS: return (parameter_name){"slots", true};
    case PARAMETER_EXTENT: return (parameter_name){"extent", true};
    case PARAMETER_PITCH: return (parameter_name){"pitch", true};
    case PARAMETER_CONSTANT: return (parameter_name){"constant", true};
    case PARAMETER_BORDER: return (parameter_name){"border", true};
    case PARAMETER_SHARED_REGISTERS: return (parameter_name){"shared_registers", false};
    case PARAMETER_GDS: return (parameter_name){"gds", false};
    case PARAMETER_LOOP_CUT: return (parameter_name){"loop_cut", false};
    case PARAMETER_FIRST_GROUP: return (parameter_name){"first_group", false};
    case PARAMETER_GROUP_COUNT: return (parameter_name){"group_count", false};
    case PARAMETER_DOMAIN_ORIGIN: return (parameter_name){"domain_origin", false};
    case PARAMETER_DOMAIN_EXTENT: return (parameter_name){"domain_extent", false};
    case PARAMETER_SIMD_COUNT: return (parameter_name){"simd_count", false};
    case PARAMETER_REDO_SIZE: /* these five need a launch that calvk compile does not offer */
    case PARAMETER_REDO_MARKS:
    case PARAMETER_KEPT_LDS:
    case PARAMETER_KEPT_LDS_STRIDE:
    case PARAMETER_INTERPOLANT:
    case PARAMETER_TILE_SHIFT:
    case PARAMETER_TWO: break;
    }
    return (parameter_name){0};
}

static void write_parameter(const il_program *program, kernel_parameter parameter, FILE *stream)
{
    parameter_name name = name_of(parameter.kind);
    if (!name.text) {
        fprintf(stream, "{\"value\": \"number\", \"number\": %d}",
                parameter.kind == PARAMETER_TWO ? 2 : PIXEL_TILE_SHIFT);
        return;
    }
    fprintf(stream, "{\"value\": \"%s\", ", name.text);
    if (name.of_binding)
        fprintf(stream, "\"binding\": \"%s\", ", program->bindings.items[parameter.binding].name);
    fprintf(stream, "\"index\": %u}", parameter.index);
}

void offline_describe(const il_program *program, const kernel_variant *variant,
                      const kernel_shader *shader, FILE *stream)
{
    uint32_t group[3] = {variant->group_size[0], variant->group_size[1], variant->group_size[2]};
    if (!program->compute) {
        group[0] = 1 << PIXEL_TILE_SHIFT;
        group[1] = variant_threads(variant) >> PIXEL_TILE_SHIFT;
    }
    fprintf(stream, "{\n  \"version\": %d,\n  \"kind\": \"%s\",\n  \"entry_point\": \"main\",\n",
            DESCRIPTION_VERSION, program->compute ? "compute" : "pixel");
    fprintf(stream, "  \"math\": \"%s\",\n  \"group\": [%u, %u, %u],\n  \"takes_turns\": %s,\n",
            variant->exact ? "exact" : "fast", group[0], group[1], group[2],
            truth(shader->takes_turns));
    write_features(shader, stream);
    fputs("  \"bindings\": [", stream);
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        fputs(i ? ",\n    " : "\n    ", stream);
        write_binding(&program->bindings.items[i], &variant->bindings[i], stream);
    }
    fprintf(stream, "\n  ],\n  \"parameter_block\": \"%s\",\n  \"parameters\": [",
            shader->pushes_parameters ? "push_constants" : "uniform_buffer");
    for (uint32_t i = 0; i < shader->parameters.count; i++) {
        fputs(i ? ",\n    " : "\n    ", stream);
        write_parameter(program, shader->parameters.items[i], stream);
    }
    fputs("\n  ]\n}\n", stream);
}
