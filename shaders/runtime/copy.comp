#version 460
// Copies device memory, several times faster than vkCmdCopyBuffer does on some GPUs.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(local_size_x = THREADS) in;

layout(buffer_reference, std430, buffer_reference_align = 16) restrict buffer Slots {
    uvec4 slots[];
};

// The same as struct copy_parameters in src/runtime/copy.c. Addresses are pairs of words, since
// a device may have no 64-bit integers.
layout(push_constant) uniform Parameters {
    uvec2 source, destination;
    uint count;
};

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < count)
        Slots(destination).slots[i] = Slots(source).slots[i];
}
