/* Matrix products in the style that Brook+'s compiler gives them. The kernel's body and each gather
 * are functions, with their arguments moved in and out. Every index and counter is a float, and a
 * product and its sum are separate IEEE instructions, each with a register of its own. */
#include "tool/bench/workloads/product.h"

/* Registers. r0 is the thread's place, r1 the iterations left, r2 and r3 the places in A and B. */
enum {
    GATHER_PLACE = 4,
    GATHER_RESULT = 5,
    ROWS_OF_B = 10,
    ROW_OF_A = 19,
    SUMS = 20,
    FIRST_TEMPORARY = 100,
};

typedef struct generator {
    bench_builder *b;
    bench_element element;
    int next_register;
} generator;

/* Loads the element `offset` rows below the place of A or B. */
static void add_gather(generator *g, int stream, int offset, int destination)
{
    int place = g->next_register++;
    add_il(g->b,
           "dcl_literal l%d, 0.0, %d.0, 0.0, 0.0\n"
           "add r%d.xy__, r%d.xy00, l%d\n"
           "mov r%d.xy__, r%d.xy00\n"
           "call %d\n"
           "mov r%d, r%d\n",
           place, offset, place, 2 + stream, place, GATHER_PLACE, place, 2 + stream, destination,
           GATHER_RESULT);
}

/* Adds the row of A times the rows of B to a sum. `part` is the write mask. */
static void add_row_product(generator *g, int sum, const char *part)
{
    static const char *const floats[] = {"xxxx", "yyyy", "zzzz", "wwww"};
    static const char *const doubles[] = {"xy", "zw"};
    bool is_double = g->element == BENCH_DOUBLE2;
    const char *add = is_double ? "dadd" : "add", *whole = is_double ? "xy" : part;
    int total = 0;
    for (int k = 0; k < (int)bench_components(g->element); k++) {
        int product = g->next_register++;
        add_il(g->b, "%s r%d.%s, r%d.%s, r%d.%s\n", is_double ? "dmul" : "mul_ieee", product, whole,
               ROW_OF_A, (is_double ? doubles : floats)[k], ROWS_OF_B + k, part);
        if (k)
            add_il(g->b, "%s r%d.%s, r%d.%s, r%d.%s\n", add, g->next_register++, whole, total,
                   whole, product, whole);
        total = g->next_register - 1;
    }
    int result = g->next_register++;
    add_il(g->b, "%s r%d.%s, r%d.%s, r%d.%s\nmov r%d.%s, r%d.%s\n", add, result, whole, sum, part,
           total, whole, sum, part, result, is_double ? "xyxy" : whole);
}

static void add_body(generator *g, int rows)
{
    bench_builder *b = g->b;
    int depth = (int)bench_components(g->element);
    add_il(b,
           "func 1\n"
           "dcl_literal l1, %d.0, %d.0, 1.0, 0.5\n"
           "mov r1.x___, cb0[1].x\n"
           "mov r2, r0.0y00\n"
           "mul_ieee r2._y__, r2.y, l1.x\n"
           "mov r3, r0.x000\n",
           rows, depth);
    for (int i = 0; i < rows; i++)
        add_il(b, "mov r%d, l0\n", SUMS + i);
    add_il(b, "whileloop\nlt r6.x___, l0.x, r1.x\nbreak_logicalz r6.x\n");
    for (int k = 0; k < depth; k++)
        add_gather(g, 1, k, ROWS_OF_B + k);
    for (int i = 0; i < rows; i++) {
        add_gather(g, 0, i, ROW_OF_A);
        if (g->element == BENCH_DOUBLE2) {
            add_row_product(g, SUMS + i, "xy");
            add_row_product(g, SUMS + i, "zw");
        } else {
            add_row_product(g, SUMS + i, g->element == BENCH_FLOAT ? "x" : "xyzw");
        }
    }
    add_il(b, "add r2.x___, r2.x, l1.z\n"
              "add r3._y__, r3.y, l1.y\n"
              "add r1.x___, r1.x, l1_neg(xyzw).z\n"
              "endloop\n"
              "ret\n");
}

/* Each thread computes one element in each of `rows` neighbouring rows, an output for each. */
static void add_product(bench_builder *b, bench_element element, uint32_t order, int rows,
                        const char *expert)
{
    static const char *const outputs[] = {"o0", "o1", "o2", "o3", "o4", "o5", "o6", "o7"};
    bench_buffer shape = add_factors(b, (product_layout){.element = element, .order = order});
    add_product_results(b, (uint32_t)rows, false);
    bench_kernel kernel = {.names = {"i0", "i1"}};

    add_il(b, "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) v0.xy__\n" IL_INPUT(0)
                  IL_INPUT(1) IL_CONSTANTS "dcl_literal l0, 0.0, 0.0, 0.0, 0.0\n"
                                           "mul_ieee r0.xy__, v0.xy00, cb0[1].zw00\n"
                                           "round_neginf r0.xy__, r0.xy00\n"
                                           "call 1\n");
    for (int i = 0; i < rows; i++) {
        add_il(b, "dcl_output_usage(generic) o%d.xyzw\nmov o%d, r%d\n", i, i, SUMS + i);
        kernel.names[2 + i] = outputs[i];
    }
    add_il(b, "endmain\n");
    add_body(&(generator){b, element, FIRST_TEMPORARY}, rows);
    for (int stream = 0; stream < 2; stream++)
        add_il(b,
               "func %d\n"
               "add r7.xy__, r%d.xy00, l1.w\n"
               "sample_resource(%d)_sampler(0) r8, r7.xy00\n"
               "mov r%d, r8\n"
               "ret\n",
               2 + stream, GATHER_PLACE, stream, GATHER_RESULT);
    add_il(b, "end\n");

    bench_step step = step_with_all_buffers(b);
    step.kernel = add_kernel(b, kernel);
    step.threads[0] = shape.width;
    step.threads[1] = shape.height / (uint32_t)rows;
    step.constants = (bench_constants){.reals = {(float)shape.width, 0, 1, 1}};
    add_step(b, step);
    add_expert_product(b, expert);
}

void build_brook_sgemm(bench_builder *b)
{
    add_product(b, BENCH_FLOAT4, 4096, 8, "expert_brook_sgemm");
}

void build_brook_dgemm(bench_builder *b)
{
    add_product(b, BENCH_DOUBLE2, 4096, 8, "expert_brook_dgemm");
}

void build_brook_simple(bench_builder *b)
{
    add_product(b, BENCH_FLOAT, 2048, 1, "expert_brook_simple");
}
