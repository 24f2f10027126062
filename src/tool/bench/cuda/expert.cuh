// The expert ports. ../glsl/expert_* has the same in GLSL, and says how each works.
#pragma once

#include "common.cuh"

namespace baseline
{

KERNEL(expert_fill)
{
    const uint32_t *w = l.constants.words;
    unsigned place = global_x();
    store(l, 0, place, make_uint4(w[0] + place, w[1] + place, w[2] + place, w[3] + place));
}

// Where a vector of C goes: which output, and the index there.
template <unsigned outputs> struct by_rows {
    static __device__ uint2 place(unsigned row, unsigned column, unsigned, unsigned width)
    {
        return make_uint2(row % outputs, row / outputs * width + column);
    }
};

struct by_quarters {
    static __device__ uint2 place(unsigned row, unsigned column, unsigned order, unsigned width)
    {
        unsigned half_order = order / 2, half_width = width / 2;
        return make_uint2(row / half_order * 4 + row % 2 * 2 + column / half_width,
                          row % half_order / 2 * half_width + column % half_width);
    }
};

// The bounds keep two groups on each multiprocessor.
template <typename T, bool a_along_k, bool b_along_k, typename layout>
__global__ void __launch_bounds__(256, 2) expert_product(const __grid_constant__ launch l)
{
    constexpr unsigned components = vector<T>::components, depth = 16, side = 32;
    __shared__ vector<T> tiles[2][2][depth][side]; // by parity and operand
    unsigned order = l.constants.words[0], width = l.constants.words[1];
    unsigned x = threadIdx.x, y = threadIdx.y;

    unsigned operand = y / 8, own = y % 8 * 16 + x;
    bool is_along_k = operand ? b_along_k : a_along_k;
    unsigned staged_k = 4 * (is_along_k ? own % 4 : own / side);
    unsigned staged_column = is_along_k ? own / 4 : own % side;
    unsigned column = (operand ? blockIdx.x : blockIdx.y) * side + staged_column;
    const uint4 *source = static_cast<const uint4 *>(l.buffers[operand]) +
                          (is_along_k ? column * components * width + staged_k / components
                                      : staged_k * width + column);
    vector<T> staged[4], sums[2 * components][2] = {};
    auto fetch = [&] {
#pragma unroll
        for (unsigned i = 0; i < 4; i++)
            staged[i] = load<T>(source +
                                (is_along_k ? i % components * width + i / components : i * width));
        source += is_along_k ? depth / components : depth * width;
    };

    fetch();
    for (unsigned first_k = 0; first_k < order; first_k += depth) {
        auto &tile = tiles[first_k / depth % 2];
#pragma unroll
        for (unsigned k = 0; k < 4; k++) {
            vector<T> value = staged[k];
#pragma unroll
            for (unsigned i = 0; i < components; i++) {
                if (is_along_k)
                    value.at[i] = staged[k / components * components + i].at[k % components];
            }
            tile[operand][staged_k + k][staged_column] = value;
        }
        __syncthreads();
        if (first_k + depth < order)
            fetch();
#pragma unroll
        for (unsigned k = 0; k < depth; k++) {
            vector<T> left[2] = {tile[0][k][y], tile[0][k][y + side / 2]};
            vector<T> right[2] = {tile[1][k][x], tile[1][k][x + side / 2]};
#pragma unroll
            for (unsigned i = 0; i < 2 * components; i++) {
                add_product(sums[i][0], left[i / components].at[i % components], right[0]);
                add_product(sums[i][1], left[i / components].at[i % components], right[1]);
            }
        }
    }

#pragma unroll
    for (unsigned i = 0; i < 4 * components; i++) {
        unsigned r = i / 2, half = i % 2;
        unsigned row =
            (blockIdx.y * side + y + r / components * side / 2) * components + r % components;
        uint2 place = layout::place(row, blockIdx.x * side + x + half * side / 2, order, width);
        store(l, 2 + place.x, place.y, sums[r][half]);
    }
}

template <typename T> struct alignas(16) body {
    T at[4];
};

// Four groups on each multiprocessor hold all the bodies, so there are registers to spare.
template <typename T, unsigned count>
__global__ void __launch_bounds__(256 / count, 4) expert_nbody(const launch l)
{
    constexpr unsigned tile_size = 256, group = tile_size / count;
    __shared__ body<T> tile[tile_size];
    const auto *bodies = static_cast<const body<T> *>(l.buffers[0]);
    unsigned first_own = blockIdx.x * tile_size + threadIdx.x;
    T softening = l.constants.reals[2];
    body<T> own[count], sums[count] = {};
#pragma unroll
    for (unsigned i = 0; i < count; i++)
        own[i] = bodies[first_own + i * group];
    for (unsigned first = 0; first < l.constants.words[0] * l.constants.words[1];
         first += tile_size) {
#pragma unroll
        for (unsigned i = 0; i < count; i++)
            tile[threadIdx.x + i * group] = bodies[first + threadIdx.x + i * group];
        __syncthreads();
#pragma unroll 32
        for (unsigned j = 0; j < tile_size; j++) {
            body<T> other = tile[j];
#pragma unroll
            for (unsigned i = 0; i < count; i++) {
                T d[3], square = softening;
#pragma unroll
                for (int axis = 0; axis < 3; axis++) {
                    d[axis] = other.at[axis] - own[i].at[axis];
                    square += d[axis] * d[axis];
                }
                T inverse = rsqrt(square), pull = (inverse * other.at[3]) * (inverse * inverse);
#pragma unroll
                for (int axis = 0; axis < 3; axis++)
                    sums[i].at[axis] += d[axis] * pull;
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (unsigned i = 0; i < count; i++)
        store(l, 1, first_own + i * group, sums[i]);
}

KERNEL(expert_denoise)
{
    constexpr int radius = 3, margin = radius + 1, width = 32 + 2 * margin, height = 8 + 2 * margin;
    __shared__ vector<float> tile[height][width];
    int x = threadIdx.x + margin, y = threadIdx.y + margin;
    for (int i = threadIdx.y * 32 + threadIdx.x; i < width * height; i += 256)
        tile[i / width][i % width] = neighbour(l, i % width - x, i / width - y);
    __syncthreads();

    vector<float> own[9], sum = {};
#pragma unroll
    for (int i = 0; i < 9; i++)
        own[i] = tile[y + i / 3 - 1][x + i % 3 - 1];
#pragma unroll 1
    for (int dy = -radius; dy <= radius; dy++) {
#pragma unroll
        for (int dx = -radius; dx <= radius; dx++) {
            float squares[3] = {};
#pragma unroll
            for (int i = 0; i < 9; i++) {
                vector<float> other = tile[y + dy + i / 3 - 1][x + dx + i % 3 - 1];
#pragma unroll
                for (int channel = 0; channel < 3; channel++) {
                    float difference = own[i].at[channel] - other.at[channel];
                    squares[channel] += difference * difference;
                }
            }
            vector<float> centre = tile[y + dy][x + dx];
            centre.at[3] = 1;
            add_product(sum, exp2f((squares[0] + squares[1] + squares[2]) * l.constants.reals[1]),
                        centre);
        }
    }
    float scale = __fdividef(1, sum.at[3]);
    store(l, 1, own_index(l),
          make_float4(sum.at[0] * scale, sum.at[1] * scale, sum.at[2] * scale, 1));
}

KERNEL(expert_bitonic_step)
{
    unsigned apart = l.constants.words[0], run = l.constants.words[1], place = global_x();
    vector<unsigned> own = load<unsigned>(l, 0, place), other, result;
#pragma unroll
    for (unsigned c = 0; c < 4; c++)
        other.at[c] = apart == 1 ? own.at[c ^ 1] : own.at[c ^ 2];
    if (apart >= 4)
        other = load<unsigned>(l, 0, place ^ apart / 4);
#pragma unroll
    for (unsigned c = 0; c < 4; c++) {
        unsigned i = place * 4 + c;
        result.at[c] =
            !(i & apart) == !(i & run) ? min(own.at[c], other.at[c]) : max(own.at[c], other.at[c]);
    }
    store(l, 1, place, result);
}

KERNEL(expert_histogram)
{
    constexpr unsigned group = 256, loads = 64, batch = 4, banks = 32;
    __shared__ unsigned bins[group * banks];
    unsigned own = threadIdx.x;
    for (unsigned i = 0; i < banks; i++)
        bins[i * group + own] = 0;
    __syncthreads();
#pragma unroll 1
    for (unsigned first = 0; first < loads; first += batch) {
        vector<unsigned> elements[batch];
#pragma unroll
        for (unsigned i = 0; i < batch; i++)
            elements[i] = load<unsigned>(l, 0, (blockIdx.x * loads + first + i) * group + own);
#pragma unroll
        for (unsigned byte = 0; byte < 16 * batch; byte++) {
            unsigned bin = elements[byte / 16].at[byte / 4 % 4] >> byte % 4 * 8 & 255;
            atomicAdd(&bins[bin * banks + own % banks], 1);
        }
    }
    __syncthreads();
    unsigned total = 0;
    for (unsigned i = 0; i < banks; i++)
        total += bins[own * banks + (own + i) % banks];
    atomicAdd(words_of(l, 1) + own, total);
}

KERNEL(expert_lane_sums)
{
    constexpr unsigned group = 256, loads = 64;
    __shared__ vector<unsigned> sums[group];
    unsigned own = threadIdx.x, total = 0;
    vector<unsigned> sum = {};
#pragma unroll 8
    for (unsigned i = 0; i < loads; i++)
        add_product(sum, 1U, load<unsigned>(l, 0, (blockIdx.x * loads + i) * group + own));
    sums[own] = sum;
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < group; i += 64)
        total += sums[own / 4 + i].at[own % 4];
    atomicAdd(words_of(l, 1) + own, total);
}

// The bounds allow enough registers for a whole batch of loads.
static __global__ void __launch_bounds__(256, 2) expert_column_sums(const launch l)
{
    constexpr unsigned side = 16, batch = 8;
    __shared__ vector<float> sums[side][side];
    unsigned width = l.constants.words[0], height = l.constants.words[1];
    vector<float> sum = {};
    for (unsigned first = threadIdx.y; first < height; first += side * batch) {
#pragma unroll
        for (unsigned i = 0; i < batch; i++)
            add_product(sum, 1.0f, load<float>(l, 0, (first + i * side) * width + global_x()));
    }
    sums[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y == 0) {
        for (unsigned i = 1; i < side; i++)
            add_product(sum, 1.0f, sums[i][threadIdx.x]);
        store(l, 1, global_x(), sum);
    }
}

KERNEL(expert_row_sums)
{
    constexpr unsigned team = 32;
    __shared__ float sums[8][team];
    unsigned width = l.constants.words[0];
    vector<float> sum = {};
#pragma unroll 4
    for (unsigned i = threadIdx.x; i < width; i += team)
        add_product(sum, 1.0f, load<float>(l, 0, global_y() * width + i));
    float total = sum.at[0] + sum.at[1] + sum.at[2] + sum.at[3];
    sums[threadIdx.y][threadIdx.x] = total;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (unsigned i = 1; i < team; i++)
            total += sums[threadIdx.y][i];
        store(l, 1, global_y(), total);
    }
}

} // namespace baseline
