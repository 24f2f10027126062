#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_basic : require
#include "baseline.glsl"

const uint team = 64;

// Today's lock step is the subgroup's.
void wait_for_writers(uint count)
{
    if (count > gl_SubgroupSize)
        barrier();
    else
        subgroupBarrier();
}

#include "reduce.glsl"
