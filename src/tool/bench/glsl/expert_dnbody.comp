#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

#define REAL double
#define POINT dvec3
#define BODY dvec4
#define BODIES 1
#include "expert_nbody.glsl"
