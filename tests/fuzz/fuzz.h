/* What a libFuzzer target defines. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Tries one input and returns 0. A finding ends the process. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
