// The kernels by the names that the workloads give them.
#pragma once

#include "expert.cuh"
#include "same_algorithm.cuh"

namespace baseline
{

using kernel = void(launch);

static const struct {
    const char *name;
    kernel *function;
} kernels[] = {
    {"bitonic_step", bitonic_step},
    {"burst_write", burst_write},
    {"copy", copy},
    {"denoise", denoise},
    {"dgemm", dgemm},
    {"expert_bitonic_step", expert_bitonic_step},
    {"expert_brook_dgemm", expert_product<double, true, false, by_rows<8>>},
    {"expert_brook_sgemm", expert_product<float, true, false, by_rows<8>>},
    {"expert_brook_simple", expert_product<float, true, false, by_rows<1>>},
    {"expert_column_sums", expert_column_sums},
    {"expert_denoise", expert_denoise},
    {"expert_dgemm", expert_product<double, false, false, by_quarters>},
    {"expert_dnbody", expert_nbody<double, 1>},
    {"expert_fill", expert_fill},
    {"expert_histogram", expert_histogram},
    {"expert_lane_sums", expert_lane_sums},
    {"expert_nbody", expert_nbody<float, 2>},
    {"expert_product_columns", expert_product<float, false, true, by_rows<4>>},
    {"expert_product_rows", expert_product<float, false, false, by_rows<4>>},
    {"expert_row_sums", expert_row_sums},
    {"expert_sgemm", expert_product<float, false, false, by_rows<1>>},
    {"hash", hash},
    {"histogram", histogram},
    {"nbody", nbody},
    {"peak_dmad", peak<double>},
    {"peak_mad", peak<float>},
    {"reduce_fenced", reduce<256, false>},
    {"reduce_lock_step", reduce<64, true>},
    {"sgemm", sgemm},
    {"shared_accumulate", shared_accumulate},
    {"shared_clear", shared_clear},
    {"shared_collect", shared_collect},
    {"stencil", stencil},
    {"transpose", transpose},
};

} // namespace baseline
