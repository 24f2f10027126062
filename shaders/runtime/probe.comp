#version 460
// Shows what no Vulkan query tells: whether fma rounds once, and whether long loops run to the end.
#extension GL_EXT_buffer_reference : require

// The same as struct probe in src/runtime/probe.c.
layout(buffer_reference, std430) buffer Probe {
    uint turns;
    uint state;
    uint fuses;
    float factor; // 1 + 2^-12, so that its square needs 25 bits
};

layout(push_constant) uniform Parameters {
    Probe probe;
};

void main()
{
    float single = probe.factor;
    precise float square = single * single;
    precise float rest = fma(single, single, -square);
    bool fuses = rest != 0.0;
#if BITS == 64
    precise double wide = 1.0lf + double(single - 1.0) / 65536.0lf;
    precise double wide_square = wide * wide;
    precise double wide_rest = fma(wide, wide, -wide_square);
    fuses = fuses && wide_rest != 0.0lf;
#endif
    probe.fuses = uint(fuses);

    uint state = probe.state;
    uint turns = probe.turns;
    for (uint i = 0; i < turns; i++)
        state = state * 1664525u + 1013904223u;
    probe.state = state;
}
