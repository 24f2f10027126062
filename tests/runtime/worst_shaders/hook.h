/* The shaders of the worst legal driver. TEST_SHADERS names the liberties to take, separated by
 * commas: quotients, roots, fma, denormals, specials, domains, integers, memory. */
#pragma once

#include <vulkan/vulkan_core.h>

/* For vkCreateShaderModule, returns a function that rewrites the shader and then calls `real`.
 * For any other name, returns `real`. */
PFN_vkVoidFunction worsen_shaders(const char *name, PFN_vkVoidFunction real);
