/* Runs lowering and the passes of passes.def. */
#pragma once

#include "translate/ir/ir.h"
#include "translate/translate.h"

typedef struct pipeline_result {
    const ir *first, *redo;     /* `redo` may be NULL */
    const uint16_t *read_bytes; /* as in kernel_shader */
} pipeline_result;

/* The IRs belong to the pool. On failure `first` is NULL, and the error is set. */
pipeline_result run_pipeline(ir_pool *pool, const il_program *program, const device_profile *device,
                             const kernel_variant *variant, const kernel_options *options);

/* In order, starting with "lower"; NULL after the last. */
const char *pass_name(size_t index);
