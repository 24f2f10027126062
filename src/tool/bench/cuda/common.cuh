// What the CUDA kernels share. A launch has no spare threads.
#pragma once

#include "tool/bench/job.h"

struct alignas(16) launch {
    bench_constants constants;
    void *buffers[BENCH_MAX_BUFFERS];
};

#define KERNEL(name) static __global__ void name(const launch l)

namespace baseline
{

// Sixteen bytes that move in one access.
template <typename T> struct alignas(16) vector {
    static constexpr unsigned components = 16 / sizeof(T);
    T at[components];
};

template <typename T> __device__ vector<T> load(const uint4 *address)
{
    uint4 bits = __ldg(address);
    vector<T> value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

template <typename T> __device__ vector<T> load(const launch &l, int buffer, unsigned index)
{
    return load<T>(static_cast<const uint4 *>(l.buffers[buffer]) + index);
}

template <typename T> __device__ void store(const launch &l, int buffer, unsigned index, T value)
{
    static_cast<T *>(l.buffers[buffer])[index] = value;
}

template <typename T> __device__ void add_product(vector<T> &sum, T factor, const vector<T> &value)
{
#pragma unroll
    for (unsigned component = 0; component < sum.components; component++)
        sum.at[component] += factor * value.at[component];
}

static __device__ unsigned global_x()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ unsigned global_y()
{
    return blockIdx.y * blockDim.y + threadIdx.y;
}

// For jobs whose first two words are a width and a height.
static __device__ unsigned own_index(const launch &l)
{
    return global_y() * l.constants.words[0] + global_x();
}

static __device__ vector<float> neighbour(const launch &l, int dx, int dy)
{
    int width = l.constants.words[0], height = l.constants.words[1];
    int x = min(max(int(global_x()) + dx, 0), width - 1);
    int y = min(max(int(global_y()) + dy, 0), height - 1);
    return load<float>(l, 0, y * width + x);
}

static __device__ unsigned *words_of(const launch &l, int buffer)
{
    return static_cast<unsigned *>(l.buffers[buffer]);
}

} // namespace baseline
