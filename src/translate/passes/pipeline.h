/* Runs lowering and the passes of passes.def. */
#pragma once

#include "translate/ir/ir.h"
#include "translate/translate.h"

typedef struct pipeline_result {
    const ir *first, *redo; /* `redo` may be NULL */
} pipeline_result;

/* The IRs belong to the pool. `read_bytes` is the kernel_shader's. On failure `first` is NULL, and
 * the error is set. */
pipeline_result run_pipeline(ir_pool *pool, const il_program *program, const device_profile *device,
                             const kernel_variant *variant, const kernel_options *options,
                             uint16_t *read_bytes);

/* In order, starting with "lower"; NULL after the last. */
const char *pass_name(size_t index);
