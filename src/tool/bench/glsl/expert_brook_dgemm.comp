#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

#define VECTOR dvec2
#define OUTPUTS 8
#define A_ALONG_K true
#define B_ALONG_K false
#include "expert_product.glsl"
