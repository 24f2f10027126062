/* The options --group and --bind, which calvk port shares. A failure sets the error. */
#pragma once

#include "tool/compile/offline.h"

/* Reads getopt's optarg. */
bool read_group(uint32_t group[3]);
bool apply_group(const il_program *program, const uint32_t group[3], kernel_launch *launch);
bool apply_bind(const il_program *program, const char *bind, offline_launch *launch);
