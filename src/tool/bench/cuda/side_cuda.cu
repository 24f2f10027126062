// Runs the jobs of calvk bench with CUDA: one stream, and pinned memory for every transfer.
#include "kernels.cuh"
#include "tool/bench/side.h"

#include <dlfcn.h>

#include <string>
#include <vector>

namespace
{

struct loaded_job {
    const bench_job *job;
    void *buffers[BENCH_MAX_BUFFERS];
    std::vector<baseline::kernel *> functions; // for each step; null for a copy or cuBLAS
};

// cuBLAS is loaded only if it is there, so its few calls are declared here.
template <typename T>
using gemm_function = int(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
                          const T *alpha, const void *a, int a_pitch, const void *b, int b_pitch,
                          const T *beta, void *c, int c_pitch);

struct {
    void *library, *handle;
} cublas;

bool (*set_error)(const char *format, ...);
void *staging;
size_t staging_size;

bool ok(cudaError_t result)
{
    return result == cudaSuccess || set_error("CUDA: %s", cudaGetErrorString(result));
}

template <typename F> F *cublas_function(const char *name)
{
    return reinterpret_cast<F *>(dlsym(cublas.library, name));
}

bool open_cublas()
{
    if (cublas.handle)
        return true;
    std::string file = "libcublas.so." + std::to_string(CUDART_VERSION / 1000);
    cublas.library = dlopen(file.c_str(), RTLD_NOW);
    return cublas.library && cublas_function<int(void **)>("cublasCreate_v2")(&cublas.handle) == 0;
}

// To cuBLAS, which counts by columns, the product is C' = B' A.
template <typename T> bool multiply(const char *name, const launch &l)
{
    const T one = 1, zero = 0;
    int n = int(l.constants.words[0]);
    int status =
        cublas_function<gemm_function<T>>(name)(cublas.handle, 0, 1, n, n, n, &one, l.buffers[1], n,
                                                l.buffers[0], n, &zero, l.buffers[2], n);
    return status == 0 || set_error("%s failed with status %d", name, status);
}

baseline::kernel *find_kernel(const bench_kernel *kernel)
{
    for (const auto &entry : baseline::kernels) {
        if (kernel && kernel->baseline && !strcmp(entry.name, kernel->baseline))
            return entry.function;
    }
    return nullptr;
}

bool is_cublas(const bench_kernel *kernel)
{
    return kernel->baseline && !strncmp(kernel->baseline, "cublas_", strlen("cublas_"));
}

bool can_run(const bench_job *job)
{
    const bench_kernel *kernel = bench_last_kernel(job);
    return !kernel || find_kernel(kernel) || (is_cublas(kernel) && open_cublas());
}

void unload(bench_loaded *state)
{
    auto *loaded = static_cast<loaded_job *>(state);
    for (uint32_t i = 0; i < loaded->job->buffer_count; i++)
        (loaded->job->buffers[i].is_on_host ? cudaFreeHost : cudaFree)(loaded->buffers[i]);
    delete loaded;
}

bench_loaded *load(const bench_job *job)
{
    auto *loaded = new loaded_job{job, {}, {}};
    for (uint32_t i = 0; i < job->step_count; i++)
        loaded->functions.push_back(find_kernel(job->steps[i].kernel));
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        size_t size = bench_buffer_size(&job->buffers[i]);
        if (!ok(job->buffers[i].is_on_host ? cudaMallocHost(&loaded->buffers[i], size)
                                           : cudaMalloc(&loaded->buffers[i], size))) {
            unload(loaded);
            return nullptr;
        }
    }
    return loaded;
}

bool reserve_staging(size_t size)
{
    if (size <= staging_size)
        return true;
    cudaFreeHost(staging);
    staging = nullptr;
    staging_size = ok(cudaMallocHost(&staging, size)) ? size : 0;
    return staging_size != 0;
}

bool write_buffer(bench_loaded *state, uint32_t buffer, const void *bytes)
{
    auto *loaded = static_cast<loaded_job *>(state);
    size_t size = bench_buffer_size(&loaded->job->buffers[buffer]);
    if (!reserve_staging(size))
        return false;
    memcpy(staging, bytes, size);
    return ok(cudaMemcpy(loaded->buffers[buffer], staging, size, cudaMemcpyDefault));
}

bool read_buffer(bench_loaded *state, uint32_t buffer, void *bytes)
{
    auto *loaded = static_cast<loaded_job *>(state);
    size_t size = bench_buffer_size(&loaded->job->buffers[buffer]);
    if (!reserve_staging(size) ||
        !ok(cudaMemcpy(staging, loaded->buffers[buffer], size, cudaMemcpyDefault)))
        return false;
    memcpy(bytes, staging, size);
    return true;
}

bool queue_step(const loaded_job &loaded, uint32_t index)
{
    const bench_step &step = loaded.job->steps[index];
    const bench_buffer &first = loaded.job->buffers[step.buffers[0]];
    launch l = {step.constants, {}};
    for (int i = 0; i < BENCH_MAX_BUFFERS; i++)
        l.buffers[i] = loaded.buffers[step.buffers[i]];
    if (!step.kernel)
        return ok(cudaMemcpyAsync(l.buffers[1], l.buffers[0], bench_buffer_size(&first),
                                  cudaMemcpyDefault));
    if (!loaded.functions[index])
        return first.element == BENCH_FLOAT4 ? multiply<float>("cublasSgemm_v2", l)
                                             : multiply<double>("cublasDgemm_v2", l);
    const uint32_t *group = step.kernel->group;
    void *arguments[] = {&l};
    return ok(cudaLaunchKernel(loaded.functions[index],
                               dim3(step.threads[0] / group[0], step.threads[1] / group[1]),
                               dim3(group[0], group[1]), arguments));
}

bool run(bench_loaded *state, uint32_t repeats)
{
    const auto &loaded = *static_cast<loaded_job *>(state);
    for (uint32_t i = 0; i < repeats * loaded.job->step_count; i++) {
        if (!queue_step(loaded, i % loaded.job->step_count))
            return false;
    }
    return ok(cudaStreamSynchronize(nullptr));
}

void close_cuda()
{
    if (cublas.handle)
        cublas_function<int(void *)>("cublasDestroy_v2")(cublas.handle);
    cudaFreeHost(staging);
}

const bench_side side = {can_run, load, write_buffer, read_buffer, run, unload, close_cuda};

} // namespace

extern "C" bench_cuda_opener bench_cuda_open;

const bench_side *bench_cuda_open(const uint8_t uuid[BENCH_UUID_SIZE],
                                  bool (*error_setter)(const char *format, ...))
{
    set_error = error_setter;
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess)
        return nullptr;
    for (int i = 0; i < count; i++) {
        cudaDeviceProp properties;
        if (cudaGetDeviceProperties(&properties, i) == cudaSuccess &&
            !memcmp(properties.uuid.bytes, uuid, BENCH_UUID_SIZE))
            return cudaSetDevice(i) == cudaSuccess ? &side : nullptr;
    }
    return nullptr;
}
