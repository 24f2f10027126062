/* Interval arithmetic on one component, for error_bound.c. */
#pragma once

#include "interpret/error_bound.h"

/* An instruction of the family COMPONENTWISE or SCALAR whose sources are all floats. */
estimate estimate_float(const il_instruction *instruction, const estimate *in, bool exact);
estimate estimate_negated(estimate a);
estimate estimate_magnitude(estimate a);
/* Whether a device may treat the word in a way of its own, as a source of float arithmetic. */
bool estimate_may_vary(estimate a, bool exact);
