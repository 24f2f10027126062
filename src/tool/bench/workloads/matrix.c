/* Matrix products, blocked in registers with no LDS, as was fastest on a Radeon.
 *
 * A is stored transposed. For each k, thread (x, y) fetches element y of each half of A's row and
 * element x of each half of B's, and adds their outer product to its block of C. */
#include "tool/bench/workload.h"

enum {
    UNROLL = 4, /* values of k in one turn of the loop */
    /* The kernels' registers. r1 and r2 each hold two places, in A and in B. */
    A = 10,
    B = 12,
    C = 20,
};

static uint32_t lanes_of(bench_element element)
{
    return element == BENCH_FLOAT4 ? 4 : 2;
}

static double entry(const bench_buffer *matrix, uint32_t row, uint32_t column)
{
    uint32_t lanes = lanes_of(matrix->element);
    const bench_value *value = element_at(matrix, (int)(column / lanes), (int)row);
    return lanes == 4 ? value->floats[column % lanes] : value->doubles[column % lanes];
}

/* The element of C in this row that starts at this column. */
static bench_value product_at(const bench_job *job, uint32_t row, uint32_t column)
{
    const bench_buffer *a = &job->buffers[0], *b = &job->buffers[1];
    bench_value value = {0};
    for (uint32_t lane = 0; lane < lanes_of(a->element); lane++) {
        double sum = 0;
        for (uint32_t k = 0; k < a->height; k++)
            sum += entry(a, k, row) * entry(b, k, column + lane);
        if (a->element == BENCH_FLOAT4)
            value.floats[lane] = (float)sum;
        else
            value.doubles[lane] = sum;
    }
    return value;
}

static bench_value expect_whole(const bench_job *job, uint32_t buffer, uint32_t index)
{
    const bench_buffer *c = &job->buffers[buffer];
    return product_at(job, index / c->width, index % c->width * lanes_of(c->element));
}

/* Output 2 * i + h holds row i of each thread's block, in half h of C's columns. */
static bench_value expect_outputs(const bench_job *job, uint32_t buffer, uint32_t index)
{
    uint32_t width = job->buffers[buffer].width, half = job->buffers[0].height / 2;
    uint32_t i = (buffer - 2) / 2, h = buffer % 2;
    return product_at(job, i / 2 * half + index / width * 2 + i % 2, h * half + index % width * 2);
}

/* Adds A and B, and returns their shape. */
static bench_buffer add_factors(bench_builder *b, bench_element element)
{
    uint32_t order = b->is_large ? 4096 : 256;
    bench_buffer shape = {.element = element, .width = order / lanes_of(element), .height = order};
    add_random_buffer(b, shape);
    add_random_buffer(b, shape);
    b->job.samples = 64;
    b->job.tolerance = element == BENCH_FLOAT4 ? 1e-3 : 1e-11;
    b->job.work = 2.0 * order * order * order;
    return shape;
}

static void add_whole_result(bench_builder *b, bench_buffer shape)
{
    shape.is_global = shape.is_result = true;
    add_buffer(b, shape);
    b->job.expect = expect_whole;
}

static void add_product_step(bench_builder *b, bench_kernel kernel)
{
    uint32_t order = b->job.buffers[0].height, width = b->job.buffers[0].width, half = width / 2;
    kernel.group[0] = b->job.buffers[0].element == BENCH_FLOAT4 ? 16 : 8;
    kernel.group[1] = 16;
    bench_step step = {
        .kernel = add_kernel(b, kernel),
        .threads = {half, half},
        .constants = {{order, width, half, order / 2 * width}, {(float)order, (float)half}},
    };
    for (uint32_t i = 0; i < b->job.buffer_count; i++)
        step.buffers[i] = (uint8_t)i;
    add_step(b, step);
}

/* Sum i of the block takes row i / 2 of the block from A, and half i % 2 of B. */
static void add_outer_product(bench_builder *b, bench_element element)
{
    static const char *const pairs[] = {"xy", "zw"};
    for (int i = 0; i < 16; i++) {
        if (element == BENCH_FLOAT4) {
            add_il(b, "mad r%d, r%d.%c, r%d, r%d\n", C + i, A + i / 8, "xyzw"[i / 2 % 4], B + i % 2,
                   C + i);
        } else {
            int sum = i / 2;
            const char *pair = pairs[i % 2];
            add_il(b, "dmad r%d.%s, r%d.%s, r%d.%s, r%d.%s\n", C + sum, pair, A + sum / 4,
                   pairs[sum / 2 % 2], B + sum % 2, pair, C + sum, pair);
        }
    }
}

static void add_product_loop(bench_builder *b, bench_element element)
{
    add_il(b, IL_PIXEL IL_INPUT(0) IL_INPUT(1) IL_CONSTANTS);
    add_il(b,
           "dcl_literal l0, 0.0, 0.5, %d.0, 0.0\n"
           "mov r1.x, vWinCoord0.y\n"
           "mov r2.x, vWinCoord0.x\n"
           "add r1.z, r1.x, cb0[1].y\n"
           "add r2.z, r2.x, cb0[1].y\n"
           "mov r1._y_w, l0.y\n"
           "mov r2._y_w, l0.y\n",
           UNROLL);
    for (int i = 0; i < 4 * (int)lanes_of(element); i++)
        add_il(b, "mov r%d, l0.x\n", C + i);
    add_il(b, "whileloop\nbreakc_relop(ge) r1.y, cb0[1].x\n");
    for (int k = 0; k < UNROLL; k++) {
        for (int i = 0; i < 4; i++)
            add_il(b, "sample_resource(%d)_sampler(0)_aoffimmi(0,%d,0) r%d, r%d.%s\n", i / 2, k,
                   A + i, 1 + i / 2, i % 2 ? "zw" : "xy");
        add_outer_product(b, element);
    }
    add_il(b, "add r1._y_w, r1, l0.z\nadd r2._y_w, r2, l0.z\nendloop\n");
}

/* 8 x 8 floats are more than a pixel kernel's outputs hold, so they go to g[]. */
void build_sgemm(bench_builder *b)
{
    add_whole_result(b, add_factors(b, BENCH_FLOAT4));
    add_product_loop(b, BENCH_FLOAT4);
    add_il(b, "dcl_literal l1, 4, 0, 0, 0\n"
              "ftou r0.xy, vWinCoord0.xy\n"
              "imul r0.y, r0.y, l1.x\n"
              "imad r0.x, r0.y, cb0[0].y, r0.x\n"
              "iadd r0.y, r0.x, cb0[0].z\n"
              "iadd r0.zw, r0.xyxy, cb0[0].w\n"); /* the first row in each quarter of C */
    for (int row = 0; row < 4; row++) {
        for (int quarter = 0; quarter < 4; quarter++)
            add_il(b, "mov g[r0.%c], r%d\n", "xyzw"[quarter],
                   C + quarter / 2 * 8 + row * 2 + quarter % 2);
        add_il(b, "iadd r0, r0, cb0[0].y\n");
    }
    add_il(b, "end\n");
    add_product_step(b, (bench_kernel){.baseline = "sgemm", .names = {"i0", "i1", "g[]"}});
}

/* 4 x 4 doubles fill the eight outputs. */
void build_dgemm(bench_builder *b)
{
    uint32_t side = add_factors(b, BENCH_DOUBLE2).width / 2;
    add_product_loop(b, BENCH_DOUBLE2);
    for (int i = 0; i < 8; i++) {
        add_buffer(b, (bench_buffer){BENCH_DOUBLE2, side, side, .is_result = true});
        add_il(b, "dcl_output_generic o%d\nmov o%d, r%d\n", i, i, C + i);
    }
    add_il(b, "end\n");
    bench_kernel kernel = {.baseline = "dgemm",
                           .names = {"i0", "i1", "o0", "o1", "o2", "o3", "o4", "o5", "o6", "o7"}};
    add_product_step(b, kernel);
    b->job.expect = expect_outputs;
}

void build_cublas_sgemm(bench_builder *b)
{
    add_whole_result(b, add_factors(b, BENCH_FLOAT4));
    add_product_step(b, (bench_kernel){.baseline = "cublas_sgemm"});
}

void build_cublas_dgemm(bench_builder *b)
{
    add_whole_result(b, add_factors(b, BENCH_DOUBLE2));
    add_product_step(b, (bench_kernel){.baseline = "cublas_dgemm"});
}
