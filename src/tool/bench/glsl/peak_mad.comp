#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

#define VECTOR vec4
#define COMPONENTS uvec4(0, 1, 2, 3)
#define CONSTANT(i) reals[i]
#include "peak.glsl"
