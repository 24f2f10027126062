// Ports that keep the IL's algorithm and group shape. ../glsl has the same in GLSL.
#pragma once

#include "common.cuh"

namespace baseline
{

KERNEL(copy)
{
    store(l, 1, own_index(l), load<float>(l, 0, own_index(l)));
}

KERNEL(transpose)
{
    store(l, 1, own_index(l), load<float>(l, 0, global_x() * l.constants.words[0] + global_y()));
}

// Neighbouring threads store neighbouring elements, so that the stores coalesce.
KERNEL(burst_write)
{
    const uint32_t *w = l.constants.words;
#pragma unroll
    for (unsigned i = 0; i < 4; i++) {
        unsigned place = (blockIdx.x * 4 + i) * blockDim.x + threadIdx.x;
        store(l, 0, place, make_uint4(w[0] + place, w[1] + place, w[2] + place, w[3] + place));
    }
}

KERNEL(stencil)
{
    vector<float> sum = {};
#pragma unroll
    for (int i = 0; i < 9; i++) {
        int dx = i % 3 - 1, dy = i / 3 - 1;
        add_product(sum, l.constants.reals[dx * dx + dy * dy], neighbour(l, dx, dy));
    }
    store(l, 1, own_index(l), sum);
}

template <typename T, unsigned rows>
__device__ void multiply(const launch &l, vector<T> (&sums)[rows][2])
{
    unsigned order = l.constants.words[0], width = l.constants.words[1], half = width / 2;
    unsigned x = global_x(), y = global_y();
    for (unsigned k = 0; k < order; k += 4) {
#pragma unroll
        for (unsigned u = 0; u < 4; u++) {
            unsigned row = (k + u) * width;
            vector<T> left[2] = {load<T>(l, 0, row + y), load<T>(l, 0, row + y + half)};
            vector<T> right[2] = {load<T>(l, 1, row + x), load<T>(l, 1, row + x + half)};
#pragma unroll
            for (unsigned i = 0; i < rows; i++) {
                add_product(sums[i][0], left[i / (rows / 2)].at[i % (rows / 2)], right[0]);
                add_product(sums[i][1], left[i / (rows / 2)].at[i % (rows / 2)], right[1]);
            }
        }
    }
}

// The bounds give each thread 128 registers, with which loads start well ahead of their use.
static __global__ void __launch_bounds__(256, 2) sgemm(const launch l)
{
    vector<float> sums[8][2] = {};
    multiply(l, sums);
    const uint32_t *w = l.constants.words;
#pragma unroll
    for (unsigned i = 0; i < 8; i++) {
        unsigned place = i / 4 * w[3] + (global_y() * 4 + i % 4) * w[1] + global_x();
        store(l, 2, place, sums[i][0]);
        store(l, 2, place + w[2], sums[i][1]);
    }
}

static __global__ void __launch_bounds__(128, 4) dgemm(const launch l)
{
    vector<double> sums[4][2] = {};
    multiply(l, sums);
#pragma unroll
    for (int i = 0; i < 8; i++)
        store(l, 2 + i, global_y() * l.constants.words[2] + global_x(), sums[i / 2][i % 2]);
}

KERNEL(nbody)
{
    unsigned count = l.constants.words[0] * l.constants.words[1];
    vector<float> own = load<float>(l, 0, own_index(l)), sum = {};
#pragma unroll 4
    for (unsigned first = 0; first < count; first += 4) {
#pragma unroll
        for (unsigned i = 0; i < 4; i++) {
            vector<float> other = load<float>(l, 0, first + i);
            float d[3], square = l.constants.reals[2];
#pragma unroll
            for (int axis = 0; axis < 3; axis++) {
                d[axis] = other.at[axis] - own.at[axis];
                square += d[axis] * d[axis];
            }
            float inverse = rsqrtf(square), pull = (inverse * other.at[3]) * (inverse * inverse);
#pragma unroll
            for (int axis = 0; axis < 3; axis++)
                sum.at[axis] += d[axis] * pull;
        }
    }
    store(l, 1, own_index(l), sum);
}

KERNEL(denoise)
{
    int radius = l.constants.words[2];
    vector<float> own[9], sum = {};
#pragma unroll
    for (int i = 0; i < 9; i++)
        own[i] = neighbour(l, i % 3 - 1, i / 3 - 1);
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            float squares[3] = {};
#pragma unroll
            for (int i = 0; i < 9; i++) {
                vector<float> other = neighbour(l, dx + i % 3 - 1, dy + i / 3 - 1);
#pragma unroll
                for (int component = 0; component < 3; component++) {
                    float difference = own[i].at[component] - other.at[component];
                    squares[component] += difference * difference;
                }
            }
            vector<float> centre = neighbour(l, dx, dy);
            centre.at[3] = 1;
            add_product(sum, exp2f((squares[0] + squares[1] + squares[2]) * l.constants.reals[1]),
                        centre);
        }
    }
    float scale = __fdividef(1, sum.at[3]);
    store(l, 1, own_index(l),
          make_float4(sum.at[0] * scale, sum.at[1] * scale, sum.at[2] * scale, 1));
}

template <typename T> __global__ void peak(const launch l)
{
    constexpr unsigned components = vector<T>::components, count = 4 * components;
    T constants[2], chains[count];
    memcpy(constants, l.constants.reals, sizeof constants);
#pragma unroll
    for (unsigned i = 0; i < count; i++)
        chains[i] = T(global_x() % 1024 + i) / 1024;
#pragma unroll 1
    for (unsigned iteration = 0; iteration < l.constants.words[0]; iteration++) {
#pragma unroll
        for (unsigned i = 0; i < 32 * count; i++)
            chains[i % count] = chains[i % count] * constants[0] + constants[1];
    }
    vector<T> sum = {};
#pragma unroll
    for (unsigned i = 0; i < count; i++)
        sum.at[i % components] += chains[i];
    store(l, 0, global_x(), sum);
}

KERNEL(hash)
{
    vector<unsigned> a, b;
#pragma unroll
    for (unsigned component = 0; component < 4; component++) {
        a.at[component] = own_index(l) * 4 + component;
        b.at[component] = l.constants.words[2];
    }
#pragma unroll 1
    for (unsigned iteration = 0; iteration < l.constants.words[1]; iteration++) {
#pragma unroll
        for (unsigned i = 0; i < 16 * 4; i++) {
            unsigned &p = a.at[i % 4], &q = b.at[i % 4];
            p += q + 0x9e3779b9U * (i / 4 + 1);
            p = __funnelshift_l(p, p, 3);
            q = __funnelshift_l(p + q, p + q, p);
        }
    }
#pragma unroll
    for (unsigned component = 0; component < 4; component++)
        a.at[component] ^= b.at[component];
    store(l, 0, own_index(l), a);
}

KERNEL(bitonic_step)
{
    const auto *keys = static_cast<const unsigned *>(l.buffers[0]);
    unsigned apart = l.constants.words[0], run = l.constants.words[1];
    unsigned i = global_y() * l.constants.words[2] + global_x();
    unsigned own = __ldg(keys + i), other = __ldg(keys + (i ^ apart));
    store(l, 1, i, !(i & apart) == !(i & run) ? min(own, other) : max(own, other));
}

template <unsigned team, bool in_lock_step> __global__ void reduce(const launch l)
{
    __shared__ unsigned sums[256];
    unsigned own = threadIdx.x, place = own % team;
    vector<unsigned> element = load<unsigned>(l, 0, global_x());
    unsigned sum = element.at[0] + element.at[1] + element.at[2] + element.at[3];
    sums[own] = sum;
#pragma unroll
    for (unsigned apart = team / 2; apart; apart /= 2) {
        if (in_lock_step && 2 * apart <= 32)
            __syncwarp();
        else
            __syncthreads();
        if (place < apart) {
            sum += sums[own + apart];
            sums[own] = sum;
        }
    }
    if (place == 0)
        store(l, 1, global_x() / team, sum);
}

KERNEL(histogram)
{
    constexpr unsigned group = 256, loads = 16;
    __shared__ unsigned bins[group];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = 0; i < loads; i++) {
        vector<unsigned> element =
            load<unsigned>(l, 0, (blockIdx.x * loads + i) * group + threadIdx.x);
#pragma unroll
        for (unsigned byte = 0; byte < 16; byte++)
            atomicAdd(&bins[element.at[byte / 4] >> byte % 4 * 8 & 255], 1);
    }
    __syncthreads();
    atomicAdd(words_of(l, 1) + threadIdx.x, bins[threadIdx.x]);
}

static __device__ unsigned *shared_register(const launch &l, unsigned simd, unsigned component)
{
    return words_of(l, 1) + (simd * 4 + component) * 64 + threadIdx.x;
}

KERNEL(shared_clear)
{
#pragma unroll
    for (unsigned component = 0; component < 4; component++)
        *shared_register(l, blockIdx.x, component) = 0;
    if (blockIdx.x == 0)
        store(l, 0, threadIdx.x, uint4{});
}

KERNEL(shared_accumulate)
{
    vector<unsigned> sum = {};
#pragma unroll
    for (unsigned i = 0; i < 4; i++)
        add_product(sum, 1U, load<unsigned>(l, 0, (blockIdx.x * 4 + i) * 64 + threadIdx.x));
#pragma unroll
    for (unsigned component = 0; component < 4; component++)
        atomicAdd(shared_register(l, blockIdx.x % l.constants.words[0], component),
                  sum.at[component]);
}

KERNEL(shared_collect)
{
#pragma unroll
    for (unsigned component = 0; component < 4; component++)
        atomicAdd(words_of(l, 0) + threadIdx.x * 4 + component,
                  *shared_register(l, blockIdx.x, component));
}

} // namespace baseline
