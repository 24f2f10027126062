/* Workloads that floating-point arithmetic limits. */
#include "tool/bench/workload.h"

#include <math.h>

enum {
    SAMPLES = 256,
    SEARCH_RADIUS = 3, /* patches have radius 1 */
    PEAK_GROUP = 256,
    PEAK_REGISTERS = 4,
    PEAK_UNROLL = 32,
    PEAK_STARTS = 1024, /* threads this far apart start from the same values */
};

/* One pixel for each element of a random input, with the IL written so far. */
static void add_pixel_job(bench_builder *b, const char *baseline, bench_constants constants)
{
    bench_buffer shape = {.element = BENCH_FLOAT4, constants.words[0], constants.words[1]};
    add_random_buffer(b, shape);
    shape.is_result = true;
    add_buffer(b, shape);
    bench_kernel kernel = {.baseline = baseline, .group = {32, 8}, .names = {"i0", "o0"}};
    add_step(b,
             (bench_step){add_kernel(b, kernel), {shape.width, shape.height}, {0, 1}, constants});
    b->job.samples = SAMPLES;
}

static double patch_distance(const bench_buffer *image, int x, int y, int other_x, int other_y)
{
    double sum = 0;
    for (int i = 0; i < 9; i++) {
        const float *own = element_at(image, x + i % 3 - 1, y + i / 3 - 1)->floats;
        const float *other = element_at(image, other_x + i % 3 - 1, other_y + i / 3 - 1)->floats;
        for (int component = 0; component < 3; component++)
            sum += pow(own[component] - other[component], 2);
    }
    return sum;
}

static bench_value expect_denoise(const bench_job *job, uint32_t buffer, uint32_t index)
{
    const bench_buffer *image = &job->buffers[0];
    int x = (int)(index % job->buffers[buffer].width);
    int y = (int)(index / job->buffers[buffer].width);
    double sum[3] = {0}, weights = 0, falloff = job->steps->constants.reals[1];
    for (int other_y = y - SEARCH_RADIUS; other_y <= y + SEARCH_RADIUS; other_y++) {
        for (int other_x = x - SEARCH_RADIUS; other_x <= x + SEARCH_RADIUS; other_x++) {
            double weight = exp2(falloff * patch_distance(image, x, y, other_x, other_y));
            for (int component = 0; component < 3; component++)
                sum[component] += weight * element_at(image, other_x, other_y)->floats[component];
            weights += weight;
        }
    }
    bench_value mean = {.floats[3] = 1};
    for (int component = 0; component < 3; component++)
        mean.floats[component] = (float)(sum[component] / weights);
    return mean;
}

/* Non-local means: the mean of the pixels around, weighted by how alike their patches are. */
void build_denoise(bench_builder *b)
{
    add_il(b, IL_PIXEL IL_INPUT(0) IL_OUTPUT IL_CONSTANTS);
    add_il(b, "dcl_literal l0, 0.0, 1.0, 0.0, 0.0\n"
              "mov r0, l0.x\n"
              "mov r1.y, cb0[1].x_neg(xyzw)\n"
              "whileloop\n"
              "  breakc_relop(gt) r1.y, cb0[1].x\n"
              "  mov r1.x, cb0[1].x_neg(xyzw)\n"
              "  whileloop\n"
              "    breakc_relop(gt) r1.x, cb0[1].x\n"
              "    add r2.xy, vWinCoord0.xy, r1.xy\n"
              "    call 1\n"
              "    mul r3.w, r3.w, cb0[1].y\n"
              "    exp r3.w, r3.w\n"
              "    sample_resource(0)_sampler(0) r4, r2.xy\n"
              "    mad r0.xyz, r4, r3.w, r0\n"
              "    add r0.w, r0.w, r3.w\n"
              "    add r1.x, r1.x, l0.y\n"
              "  endloop\n"
              "  add r1.y, r1.y, l0.y\n"
              "endloop\n"
              "div_zeroop(infinity) o0.xyz1, r0, r0.w\n"
              "endmain\n"
              "func 1 ; r3.w = the squared distance from this pixel's patch to that at r2\n"
              "  mov r3, l0.x\n");
    for (int i = 0; i < 9; i++)
        add_il(b,
               "  sample_resource(0)_sampler(0)_aoffimmi(%d,%d,0) r4, vWinCoord0.xy\n"
               "  sample_resource(0)_sampler(0)_aoffimmi(%d,%d,0) r5, r2.xy\n"
               "  sub r4.xyz, r4, r5\n"
               "  mad r3.xyz, r4, r4, r3\n",
               i % 3 - 1, i / 3 - 1, i % 3 - 1, i / 3 - 1);
    add_il(b, "  add r3.w, r3.x, r3.y\n"
              "  add r3.w, r3.w, r3.z\n"
              "  ret\n"
              "endfunc\n"
              "end\n");
    uint32_t side = b->is_large ? 2048 : 64;
    const float falloff = -0.25F;
    add_pixel_job(b, "denoise",
                  (bench_constants){{side, side, SEARCH_RADIUS}, {SEARCH_RADIUS, falloff}});
    bench_step expert = *b->job.steps;
    expert.kernel = add_expert_kernel(b, "expert_denoise", 32, 8);
    add_expert_step(b, expert);
    b->job.expect = expect_denoise;
    b->job.tolerance = 1e-5;
    b->job.work = pow(side * (2 * SEARCH_RADIUS + 1), 2);
}

/* In the peak loops, chain c of thread t starts from (t mod PEAK_STARTS + c) / PEAK_STARTS, and
 * each multiply-add takes x to x * factor + term. A component of the result sums every
 * `components`th chain. */
static const double peak_factor = 1 - 0x1p-11, peak_term = 0x1p-10;

static bench_value expect_peak(const bench_job *job, uint32_t buffer, uint32_t index)
{
    uint32_t components = job->buffers[buffer].element == BENCH_FLOAT4 ? 4 : 2;
    double limit = peak_term / (1 - peak_factor);
    double decay = pow(peak_factor, job->steps->constants.words[0] * PEAK_UNROLL);
    bench_value value = {0};
    for (uint32_t chain = 0; chain < components * PEAK_REGISTERS; chain++) {
        double start = (double)(index % PEAK_STARTS + chain) / PEAK_STARTS;
        double end = limit + (start - limit) * decay;
        if (components == 4)
            value.floats[chain % components] += (float)end;
        else
            value.doubles[chain % components] += end;
    }
    return value;
}

/* Leaves the start of the thread's first chain in r0.x, and the number of iterations in r0.y. */
static void add_peak_start(bench_builder *b)
{
    add_il(b,
           IL_COMPUTE IL_CONSTANTS "dcl_literal l0, %d, -1, 0x%x, 0\n"
                                   "iand r0.x, vAbsTidFlat.x, l0.x\n"
                                   "utof r0.x, r0.x\n"
                                   "mul r0.x, r0.x, l0.z\n"
                                   "mov r0.y, cb0[0].x\n",
           PEAK_GROUP, PEAK_STARTS - 1, float_bits(1.0F / PEAK_STARTS));
}

static void add_peak_job(bench_builder *b, const char *baseline, bench_element element)
{
    uint32_t threads = b->is_large ? 1 << 23 : 1 << 12, iterations = 64;
    add_buffer(b, (bench_buffer){element, threads, 1, .is_global = true, .is_result = true});
    bench_kernel kernel = {.baseline = baseline, .group = {PEAK_GROUP, 1}, .names = {"g[]"}};
    bench_constants constants = {{iterations}, {(float)peak_factor, (float)peak_term}};
    if (element == BENCH_DOUBLE2)
        memcpy(constants.reals, (double[]){peak_factor, peak_term}, sizeof constants.reals);
    add_step(b, (bench_step){add_kernel(b, kernel), {threads, 1}, .constants = constants});
    b->job.expect = expect_peak;
    b->job.samples = SAMPLES;
    b->job.tolerance = element == BENCH_FLOAT4 ? 2e-4 : 1e-11;
    b->job.work = 2.0 * threads * iterations * PEAK_UNROLL * PEAK_REGISTERS *
                  (element == BENCH_FLOAT4 ? 4 : 2);
}

#define PEAK_LOOP "whileloop\nbreak_logicalz r0.y\niadd r0.y, r0.y, l0.y\n"

void build_peak_mad(bench_builder *b)
{
    add_peak_start(b);
    for (int i = 1; i <= PEAK_REGISTERS; i++)
        add_il(b, "dcl_literal l%d, %d.0, %d.0, %d.0, %d.0\nmad r%d, l%d, l0.z, r0.x\n", i,
               4 * i - 4, 4 * i - 3, 4 * i - 2, 4 * i - 1, i, i);
    add_il(b, PEAK_LOOP);
    for (int i = 0; i < PEAK_UNROLL * PEAK_REGISTERS; i++) {
        int chain = 1 + i % PEAK_REGISTERS;
        add_il(b, "mad r%d, r%d, cb0[1].x, cb0[1].y\n", chain, chain);
    }
    add_il(b, "endloop\n");
    for (int i = 2; i <= PEAK_REGISTERS; i++)
        add_il(b, "add r1, r1, r%d\n", i);
    add_il(b, "mov g[vAbsTidFlat.x], r1\nend\n");
    add_peak_job(b, "peak_mad", BENCH_FLOAT4);
}

void build_peak_dmad(bench_builder *b)
{
    static const char *const pairs[] = {"xy", "zw"};
    add_peak_start(b);
    for (int chain = 0; chain < 2 * PEAK_REGISTERS; chain++)
        add_il(b, "f2d r%d.%s, r0.x\nadd r0.x, r0.x, l0.z\n", 1 + chain / 2, pairs[chain % 2]);
    add_il(b, PEAK_LOOP);
    for (int i = 0; i < PEAK_UNROLL * PEAK_REGISTERS * 2; i++) {
        int r = 1 + i / 2 % PEAK_REGISTERS;
        add_il(b, "dmad r%d.%s, r%d.%s, cb0[1].xy, cb0[1].zw\n", r, pairs[i % 2], r, pairs[i % 2]);
    }
    add_il(b, "endloop\n");
    for (int i = 2; i <= PEAK_REGISTERS; i++)
        add_il(b, "dadd r1.xy, r1.xy, r%d.xy\ndadd r1.zw, r1.zw, r%d.zw\n", i, i);
    add_il(b, "mov g[vAbsTidFlat.x], r1\nend\n");
    add_peak_job(b, "peak_dmad", BENCH_DOUBLE2);
}
