// What the baselines of calvk bench share. Each is built twice: with its buffers bound as
// descriptors, and with BY_ADDRESS. ../workloads describes the jobs; a launch has no spare threads.
#extension GL_EXT_control_flow_attributes : require
#ifdef BY_ADDRESS
#extension GL_EXT_buffer_reference_uvec2 : require
#endif

layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 2) const bool is_software = false;

layout(push_constant) uniform Launch {
    uvec4 words;
    vec4 reals;
    uvec2 addresses[10];
};

#ifdef BY_ADDRESS
#define BUFFER(slot, access, type, name) \
    layout(buffer_reference, buffer_reference_align = 16) restrict access buffer Buffer##name { \
        type at[]; \
    }; \
    restrict Buffer##name name = Buffer##name(addresses[slot])
// For functions other than main, in which glslang 12 compiles that variable to invalid SPIR-V.
#define NAMED(slot, name) Buffer##name(addresses[slot])
#else
#define BUFFER(slot, access, type, name) \
    layout(binding = slot) restrict access buffer Buffer##name { type at[]; } name
#define NAMED(slot, name) name
#endif

#define INPUT(slot, type, name) BUFFER(slot, readonly, type, name)
#define OUTPUT(slot, type, name) BUFFER(slot, writeonly, type, name)
#define INPUT_OUTPUT(slot, type, name) BUFFER(slot, , type, name)

// For jobs whose first two words are a width and a height.
uint index_of(uvec2 place)
{
    return place.y * words.x + place.x;
}

uint clamped_index_of(ivec2 place)
{
    return index_of(uvec2(clamp(place, ivec2(0), ivec2(words.xy) - 1)));
}
