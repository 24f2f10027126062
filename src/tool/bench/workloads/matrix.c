/* Matrix products, blocked in registers with no LDS, as was fastest on a Radeon.
 *
 * A is stored transposed. In sgemm and dgemm, for each k, thread (x, y) fetches element y of each
 * half of A's row and element x of each half of B's, and adds their outer product to its block of
 * C.
 */
#include "tool/bench/workloads/product.h"

enum {
    ORDER = 4096,
    UNROLL = 4, /* values of k in one iteration of the loop */
    /* The kernels' registers. r1 and r2 each hold two places, in A and in B. */
    A = 10,
    B = 12,
    C = 20,
};

/* Output 2 * i + h holds row i of each thread's block, in half h of C's columns. */
static bench_value expect_outputs(const bench_job *job, uint32_t buffer, uint32_t index)
{
    uint32_t width = job->buffers[buffer].width, half = job->buffers[0].height / 2;
    uint32_t i = (buffer - 2) / 2, h = buffer % 2;
    return product_at(job, i / 2 * half + index / width * 2 + i % 2, h * half + index % width * 2);
}

static bench_buffer add_transposed_factors(bench_builder *b, bench_element element)
{
    return add_factors(b, (product_layout){element, ORDER, .is_a_transposed = true});
}

static void add_product_step(bench_builder *b, bench_kernel kernel)
{
    uint32_t order = b->job.buffers[0].height, width = b->job.buffers[0].width, half = width / 2;
    kernel.group[0] = b->job.buffers[0].element == BENCH_FLOAT4 ? 16 : 8;
    kernel.group[1] = 16;
    bench_step step = step_with_all_buffers(b);
    step.kernel = add_kernel(b, kernel);
    step.threads[0] = step.threads[1] = half;
    step.constants =
        (bench_constants){{order, width, half, order / 2 * width}, {(float)order, (float)half}};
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
    for (int i = 0; i < 4 * (int)bench_components(element); i++)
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
    add_transposed_factors(b, BENCH_FLOAT4);
    add_product_results(b, 1, true);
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
    add_expert_product(b, "expert_sgemm");
}

/* 4 x 4 doubles fill the eight outputs. */
void build_dgemm(bench_builder *b)
{
    uint32_t side = add_transposed_factors(b, BENCH_DOUBLE2).width / 2;
    add_product_loop(b, BENCH_DOUBLE2);
    for (int i = 0; i < 8; i++) {
        add_buffer(b, (bench_buffer){BENCH_DOUBLE2, side, side, .is_result = true});
        add_il(b, "dcl_output_generic o%d\nmov o%d, r%d\n", i, i, C + i);
    }
    add_il(b, "end\n");
    bench_kernel kernel = {.baseline = "dgemm",
                           .names = {"i0", "i1", "o0", "o1", "o2", "o3", "o4", "o5", "o6", "o7"}};
    add_product_step(b, kernel);
    add_expert_product(b, "expert_dgemm");
    b->job.expect = expect_outputs;
}

/* The plain form: a pixel computes 4 x 4 floats, and stores each row in an output. With B stored
 * transposed, it fetches from four rows of its own, so neighbouring threads read different rows. */
static void add_plain_product(bench_builder *b, bool is_b_transposed, bool is_remote)
{
    bench_buffer shape =
        add_factors(b, (product_layout){BENCH_FLOAT4, ORDER, true, is_b_transposed, is_remote});
    add_product_results(b, 4, false);
    add_il(b, IL_PIXEL IL_INPUT(0) IL_INPUT(1) IL_CONSTANTS);
    add_il(b, "dcl_literal l0, 0.5, 1.0, 4.0, -1.5\nmov r1.x, vWinCoord0.y\nmov r1.y, l0.x\n%s",
           is_b_transposed ? "mov r2.x, l0.x\nmad r2.y, vWinCoord0.x, l0.z, l0.w\n"
                           : "mov r2.x, vWinCoord0.x\nmov r2.y, l0.x\n");
    for (int i = 0; i < 4; i++)
        add_il(b, "dcl_output_generic o%d\nmov r%d, l0.0000\n", i, C + i);
    add_il(b, "whileloop\nbreakc_relop(ge) r1.y, cb0[1].x\n");
    const int first_a = A, first_b = A + 4;
    for (int i = 0; i < 8; i++)
        add_il(b, "sample_resource(%d)_sampler(0)_aoffimmi(0,%d,0) r%d, r%d.xy\n", i / 4, i % 4,
               first_a + i, 1 + i / 4);
    for (int i = 0; i < 16; i++) {
        int k = i / 4, row = i % 4;
        for (int column = 0; is_b_transposed && column < 4; column++)
            add_il(b, "mad r%d.%c, r%d.%c, r%d.%c, r%d.%c\n", C + row, "xyzw"[column], first_a + k,
                   "xyzw"[row], first_b + column, "xyzw"[k], C + row, "xyzw"[column]);
        if (!is_b_transposed)
            add_il(b, "mad r%d, r%d.%c, r%d, r%d\n", C + row, first_a + k, "xyzw"[row], first_b + k,
                   C + row);
    }
    add_il(b, "add r1.y, r1.y, l0.z\n%s\nendloop\n",
           is_b_transposed ? "add r2.x, r2.x, l0.y" : "add r2.y, r2.y, l0.z");
    for (int i = 0; i < 4; i++)
        add_il(b, "mov o%d, r%d\n", i, C + i);
    add_il(b, "end\n");

    bench_step step = step_with_all_buffers(b);
    step.kernel = add_kernel(b, (bench_kernel){.names = {"i0", "i1", "o0", "o1", "o2", "o3"}});
    step.threads[0] = step.threads[1] = shape.width;
    step.constants.reals[0] = (float)shape.height;
    add_step(b, step);
    add_expert_product(b, is_b_transposed ? "expert_product_columns" : "expert_product_rows");
}

void build_product_rows(bench_builder *b)
{
    add_plain_product(b, false, false);
}

void build_product_columns(bench_builder *b)
{
    add_plain_product(b, true, false);
}

void build_product_remote(bench_builder *b)
{
    add_plain_product(b, false, true);
}

void build_cublas_sgemm(bench_builder *b)
{
    add_transposed_factors(b, BENCH_FLOAT4);
    add_product_results(b, 1, true);
    add_product_step(b, (bench_kernel){.baseline = "cublas_sgemm"});
}

void build_cublas_dgemm(bench_builder *b)
{
    add_transposed_factors(b, BENCH_DOUBLE2);
    add_product_results(b, 1, true);
    add_product_step(b, (bench_kernel){.baseline = "cublas_dgemm"});
}
