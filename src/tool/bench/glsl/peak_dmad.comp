#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

#define VECTOR dvec2
#define COMPONENTS uvec2(0, 1)
#define CONSTANT(i) packDouble2x32(floatBitsToUint(vec2(reals[2 * i], reals[2 * i + 1])))
#include "peak.glsl"
