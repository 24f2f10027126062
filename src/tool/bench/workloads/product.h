/* What the matrix products share: C = A B for square matrices, in several layouts. */
#pragma once

#include "tool/bench/workload.h"

typedef struct product_layout {
    bench_element element;
    uint32_t order; /* on a GPU */
    bool is_a_transposed, is_b_transposed;
    bool is_remote; /* A and B lie in the host's memory */
} product_layout;

/* Adds A and B as buffers 0 and 1, and returns their shape. */
bench_buffer add_factors(bench_builder *b, product_layout layout);
/* Adds C as `count` buffers of equal height: row r of C is in buffer 2 + r % count. */
void add_product_results(bench_builder *b, uint32_t count, bool is_global);
/* The element of C in this row that starts at this column. */
bench_value product_at(const bench_job *job, uint32_t row, uint32_t column);
/* Adds the expert port, once the job has all its other buffers. */
void add_expert_product(bench_builder *b, const char *baseline);
/* A step that binds the job's buffers in order. */
bench_step step_with_all_buffers(const bench_builder *b);
