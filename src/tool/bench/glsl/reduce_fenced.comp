#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

const uint team = 256;

void wait_for_writers(uint count)
{
    barrier();
}

#include "reduce.glsl"
