#version 460
#extension GL_GOOGLE_include_directive : require
#include "baseline.glsl"

// The output and the index there, as ../workloads/matrix.c lays C out.
uvec2 place_in_quarters(uint row, uint column)
{
    uint half_order = words.x / 2, half_width = words.y / 2;
    return uvec2(row / half_order * 4 + row % 2 * 2 + column / half_width,
                 row % half_order / 2 * half_width + column % half_width);
}

#define place_of place_in_quarters
#define VECTOR dvec2
#define OUTPUTS 8
#define A_ALONG_K false
#define B_ALONG_K false
#include "expert_product.glsl"
