#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

#define REAL float
#define POINT vec3
#define BODY vec4
#define BODIES 2
#include "expert_nbody.glsl"
