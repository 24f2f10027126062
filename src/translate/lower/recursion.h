#pragma once

#include "translate/il/program.h"

/* Returns a program with the same effect and no recursive call: this one, or a new one in `memory`
 * that has further temps, arrays, literals and functions. */
const il_program *remove_recursion(const il_program *program, arena *memory);
