/* x * y + z rounded once, on a device that cannot do that. */
#pragma once

#include "translate/ir/ir.h"

ir_value emulate_double_fma(ir *b, ir_value x, ir_value y, ir_value z);
/* The floats' x * y + z as a double that narrows to the right float. */
ir_value widened_float_fma(ir *b, ir_value x, ir_value y, ir_value z);
