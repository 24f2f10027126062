/* Workloads that move memory. */
#include "tool/bench/workload.h"

enum {
    SAMPLES = 1 << 16,
};

/* 256 MiB on a GPU, which is far more than its caches hold. */
static bench_buffer picture(const bench_builder *b)
{
    uint32_t side = b->is_large ? 4096 : 512;
    return (bench_buffer){.element = BENCH_FLOAT4, .width = side, .height = side};
}

/* Adds a random input and a result of the same shape, expected to become its copy. */
static void add_input_and_result(bench_builder *b, bench_buffer shape)
{
    add_random_buffer(b, shape);
    shape.is_result = true;
    add_buffer(b, shape);
    b->job.expect = expect_answer;
    b->job.answer = b->job.buffers[0].contents;
    b->job.samples = SAMPLES;
    b->job.work = 2.0 * (double)bench_buffer_size(&shape);
}

/* Runs the IL written so far over the whole result. */
static void add_filter(bench_builder *b, const char *baseline, uint32_t group_width,
                       const float weights[4])
{
    const bench_buffer *result = &b->job.buffers[1];
    bench_kernel kernel = {
        .baseline = baseline, .group = {group_width, 256 / group_width}, .names = {"i0", "o0"}};
    bench_step step = {
        .kernel = add_kernel(b, kernel),
        .threads = {result->width, result->height},
        .buffers = {0, 1},
        .constants.words = {result->width, result->height},
    };
    if (weights)
        memcpy(step.constants.reals, weights, sizeof step.constants.reals);
    add_step(b, step);
}

static void add_copy_kernel(bench_builder *b, bench_buffer shape)
{
    add_input_and_result(b, shape);
    add_il(b, IL_PIXEL IL_INPUT(0) IL_OUTPUT "sample_resource(0)_sampler(0) o0, vWinCoord0.xy\n"
                                             "end\n");
    add_filter(b, "copy", 256, NULL);
}

void build_copy(bench_builder *b)
{
    add_copy_kernel(b, picture(b));
}

void build_round_trip(bench_builder *b)
{
    add_copy_kernel(b, picture(b));
}

void build_launch_and_wait(bench_builder *b)
{
    add_copy_kernel(b, (bench_buffer){.element = BENCH_FLOAT4, .width = 256, .height = 1});
    b->job.work = 1;
}

void build_device_copy(bench_builder *b)
{
    add_input_and_result(b, picture(b));
    add_step(b, (bench_step){.buffers = {0, 1}});
}

static void add_transfer(bench_builder *b, uint32_t host_buffer)
{
    build_device_copy(b);
    b->job.buffers[host_buffer].is_on_host = true;
    b->job.work /= 2; /* each byte crosses the bus once */
}

void build_upload(bench_builder *b)
{
    add_transfer(b, 0);
}

void build_download(bench_builder *b)
{
    add_transfer(b, 1);
}

static bench_value expect_transpose(const bench_job *job, uint32_t buffer, uint32_t index)
{
    uint32_t width = job->buffers[buffer].width;
    return *element_at(&job->buffers[0], (int)(index / width), (int)(index % width));
}

void build_transpose(bench_builder *b)
{
    add_input_and_result(b, picture(b));
    add_il(b, IL_PIXEL IL_INPUT(0) IL_OUTPUT "sample_resource(0)_sampler(0) o0, vWinCoord0.yx\n"
                                             "end\n");
    add_filter(b, "transpose", 16, NULL);
    b->job.expect = expect_transpose;
}

/* For the centre, its four neighbours and the corners. */
static const float stencil_weights[4] = {0.4F, 0.1F, 0.05F};

static bench_value expect_stencil(const bench_job *job, uint32_t buffer, uint32_t index)
{
    int x = (int)(index % job->buffers[buffer].width);
    int y = (int)(index / job->buffers[buffer].width);
    bench_value sum = {0};
    for (int i = 0; i < 9; i++) {
        int dx = i % 3 - 1, dy = i / 3 - 1;
        const bench_value *value = element_at(&job->buffers[0], x + dx, y + dy);
        for (int component = 0; component < 4; component++)
            sum.floats[component] += value->floats[component] * stencil_weights[dx * dx + dy * dy];
    }
    return sum;
}

void build_stencil(bench_builder *b)
{
    add_input_and_result(b, picture(b));
    add_il(b, IL_PIXEL IL_INPUT(0) IL_OUTPUT IL_CONSTANTS "mov r0, r0.0000\n");
    for (int i = 0; i < 9; i++) {
        int dx = i % 3 - 1, dy = i / 3 - 1;
        add_il(b,
               "sample_resource(0)_sampler(0)_aoffimmi(%d,%d,0) r1, vWinCoord0.xy\n"
               "mad r0, r1, cb0[1].%c, r0\n",
               dx, dy, "xyz"[dx * dx + dy * dy]);
    }
    add_il(b, "mov o0, r0\nend\n");
    add_filter(b, "stencil", 32, stencil_weights);
    b->job.expect = expect_stencil;
    b->job.tolerance = 1e-6;
}

static bench_value expect_burst(const bench_job *job, uint32_t buffer, uint32_t index)
{
    (void)buffer;
    bench_value value;
    for (int component = 0; component < 4; component++)
        value.words[component] = job->steps->constants.words[component] + index;
    return value;
}

/* Each thread stores neighbouring elements of g[], in the order that the digits give. */
static void add_bursts(bench_builder *b, const char *baseline, uint32_t group, const char *order)
{
    bench_buffer result = picture(b);
    result.element = BENCH_UINT4;
    result.is_global = result.is_result = true;
    add_buffer(b, result);

    int burst = (int)strlen(order);
    add_il(b,
           IL_COMPUTE IL_CONSTANTS "dcl_literal l0, %d, 1, 0, 0\n"
                                   "imul r0.x, vAbsTidFlat.x, l0.x\n"
                                   "iadd r1, cb0[0], r0.x\n",
           (int)group, burst);
    for (int i = 1; i < burst; i++)
        add_il(b, "iadd r%d, r%d, l0.y\n", i + 1, i);
    for (int i = 0; i < burst; i++)
        add_il(b, "mov g[r0.x+%c], r%d\n", order[i], order[i] - '0' + 1);
    add_il(b, "end\n");

    uint32_t count = result.width * result.height;
    bench_kernel kernel = {.baseline = baseline, .group = {group, 1}, .names = {"g[]"}};
    bench_step step = {.kernel = add_kernel(b, kernel), .threads = {count / (uint32_t)burst, 1}};
    for (int i = 0; i < 4; i++)
        step.constants.words[i] = random_word(b);
    add_step(b, step);
    add_expert_step(b, (bench_step){add_expert_kernel(b, "expert_fill", 256, 1),
                                    {count, 1},
                                    .constants = step.constants});
    b->job.expect = expect_burst;
    b->job.samples = SAMPLES;
    b->job.work = (double)bench_buffer_size(&result);
}

void build_burst_write(bench_builder *b)
{
    add_bursts(b, "burst_write", 256, "0123");
}

void build_burst_shuffled(bench_builder *b)
{
    add_bursts(b, NULL, 256, "0213");
}

void build_small_groups(bench_builder *b)
{
    add_bursts(b, NULL, 64, "0");
}
