#version 460
// Copies device memory, several times faster than vkCmdCopyBuffer does on some GPUs.
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 256) in;

layout(buffer_reference, std430, buffer_reference_align = 16) restrict buffer Slots {
    uvec4 slots[];
};

// The same as struct copy_parameters in src/runtime/copy.c.
layout(push_constant) uniform Parameters {
    Slots source, destination;
    uint count;
};

void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (i < count)
        destination.slots[i] = source.slots[i];
}
