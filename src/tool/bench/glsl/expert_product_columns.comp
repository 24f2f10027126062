#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

#define VECTOR vec4
#define OUTPUTS 4
#define A_ALONG_K false
#define B_ALONG_K true
#include "expert_product.glsl"
