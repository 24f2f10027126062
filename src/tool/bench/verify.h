/* Loads a job on a side, and proves that the side computes it. */
#pragma once

#include "tool/bench/side.h"

/* The first right results of a job, against which later ones are compared in full. */
typedef struct bench_witness {
    void *results[BENCH_MAX_BUFFERS];
    void *scratch; /* holds any one buffer; fresh pages would cost more than the checks */
} bench_witness;

/* Loads the job, runs it once and checks the results: some elements against the CPU, and all
 * against the witness. Returns NULL and sets the error if anything fails or differs. */
bench_loaded *bench_load_verified(const bench_side *side, const bench_job *job,
                                  bench_witness *witness);
void bench_witness_free(bench_witness *witness);
/* The same against the CPU alone, and unloads the job again. */
bool bench_check_once(const bench_side *side, const bench_job *job);
