/* The pull of all bodies on each. A body is a position and a charge, which may be negative. */
#include "tool/bench/workload.h"

#include <math.h>
#include <stdio.h>

enum {
    BODY_UNROLL = 4,
    CALPP_GROUP = 256,
    CALPP_BODIES = 2, /* of each thread */
};

static bench_value expect_nbody(const bench_job *job, uint32_t buffer, uint32_t index)
{
    const bench_buffer *bodies = &job->buffers[0];
    const bench_constants *constants = &job->steps->constants;
    bench_element element = job->buffers[buffer].element;
    size_t first = (size_t)index * bench_components(element), own = first / 4 * 4;
    double sum[4] = {0};
    for (size_t other = 0; other < 4 * constants->words[0] * constants->words[1]; other += 4) {
        double offset[3], square = constants->reals[2];
        for (size_t i = 0; i < 3; i++) {
            offset[i] = number_at(bodies, other + i) - number_at(bodies, own + i);
            square += offset[i] * offset[i];
        }
        double pull = number_at(bodies, other + 3) / (square * sqrt(square));
        for (int i = 0; i < 3; i++)
            sum[i] += offset[i] * pull;
    }
    bench_value value = {0};
    for (uint32_t i = 0; i < bench_components(element); i++)
        set_component(&value, element, i, sum[first % 4 + i]);
    return value;
}

/* Adds the buffers and the expert port, and returns a step for the caller to complete. */
static bench_step add_bodies(bench_builder *b, bench_element element, bool is_global)
{
    const float softening = 0.01F;
    bool is_double = element == BENCH_DOUBLE2;
    uint32_t width = b->is_large ? 512 : 64, height = b->is_large ? 256 : 16;
    bench_buffer shape = {.element = element, width * 4 / bench_components(element), height};
    add_random_buffer(b, shape);
    shape.is_result = true;
    shape.is_global = is_global;
    add_buffer(b, shape);
    b->job.expect = expect_nbody;
    b->job.samples = 256;
    b->job.tolerance = is_double ? 1e-7 : b->is_large ? 0.1 : 1e-3; /* sums of about 1000 and 100 */
    b->job.work = pow(width * height, 2);

    bench_constants constants = {{width, height}, {(float)width, (float)height, softening}};
    /* The expert's threads take two bodies in floats, and one in doubles. */
    uint32_t threads = width * height / (is_double ? 1 : 2);
    const bench_kernel *expert = is_double ? add_expert_kernel(b, "expert_dnbody", 256, 1)
                                           : add_expert_kernel(b, "expert_nbody", 128, 1);
    add_expert_step(b, (bench_step){expert, {threads, 1}, {0, 1}, constants});
    return (bench_step){NULL, {width, height}, {0, 1}, constants};
}

void build_nbody(bench_builder *b)
{
    bench_step step = add_bodies(b, BENCH_FLOAT4, false);
    add_il(b, IL_PIXEL IL_INPUT(0) IL_OUTPUT IL_CONSTANTS);
    add_il(b,
           "dcl_literal l0, 0.0, 0.5, 1.0, %d.0\n"
           "sample_resource(0)_sampler(0) r0, vWinCoord0.xy\n"
           "mov r1, l0.x\n"
           "mov r2.y, l0.y\n"
           "whileloop\n"
           "  breakc_relop(ge) r2.y, cb0[1].y\n"
           "  mov r2.x, l0.y\n"
           "  whileloop\n"
           "    breakc_relop(ge) r2.x, cb0[1].x\n",
           BODY_UNROLL);
    for (int i = 0; i < BODY_UNROLL; i++)
        add_il(b, "    sample_resource(0)_sampler(0)_aoffimmi(%d,0,0) r3, r2.xy\n    call 1\n", i);
    add_il(b, "    add r2.x, r2.x, l0.w\n"
              "  endloop\n"
              "  add r2.y, r2.y, l0.z\n"
              "endloop\n"
              "mov o0, r1\n"
              "endmain\n"
              "func 1 ; adds the pull of body r3 on body r0 to r1\n"
              "  sub r4.xyz, r3, r0\n"
              "  mad r5.x, r4.x, r4.x, cb0[1].z\n"
              "  mad r5.x, r4.y, r4.y, r5.x\n"
              "  mad r5.x, r4.z, r4.z, r5.x\n"
              "  rsq_vec r5.x, r5.x\n"
              "  mul r5.y, r5.x, r5.x\n"
              "  mul r5.x, r5.x, r3.w\n"
              "  mul r5.x, r5.x, r5.y\n"
              "  mad r1.xyz, r4, r5.x, r1\n"
              "  ret\n"
              "endfunc\n"
              "end\n");
    step.kernel =
        add_kernel(b, (bench_kernel){.baseline = "nbody", .group = {32, 8}, .names = {"i0", "o0"}});
    add_step(b, step);
}

/* The rest is in the style of CAL++, whose C++ templates unroll everything, give each result a new
 * register and copy it to its variable. Coordinates are floored, so they lie on texels' edges. */

typedef struct generator {
    bench_builder *b;
    bool is_double;
    int next_register;
} generator;

/* A number in a register: one component, or a pair of them. */
typedef struct operand {
    char text[32];
} operand;

/* A body in doubles takes two registers. */
static operand part_of(const generator *g, int first_register, int part)
{
    operand result;
    if (g->is_double)
        snprintf(result.text, sizeof result.text, "r%d.%s", first_register + part / 2,
                 part % 2 ? "zw" : "xy");
    else
        snprintf(result.text, sizeof result.text, "r%d.%c", first_register, "xyzw"[part]);
    return result;
}

static operand negated(const generator *g, operand value)
{
    size_t length = strlen(value.text);
    snprintf(value.text + length, sizeof value.text - length, "_neg(%s)",
             g->is_double ? "y" : "xyzw");
    return value;
}

/* `name` is the instruction for floats. */
static operand compute(generator *g, const char *name, int count, const operand *sources)
{
    operand temporary = part_of(g, g->next_register++, 0);
    operand variable = part_of(g, g->next_register++, 0);
    add_il(g->b, "%s%s %s", g->is_double ? "d" : "", name, temporary.text);
    for (int i = 0; i < count; i++)
        add_il(g->b, ", %s", sources[i].text);
    add_il(g->b, "\nmov %s, %s\n", variable.text, temporary.text);
    return variable;
}

#define COMPUTE(g, name, ...) \
    compute(g, name, (int)COUNT_OF(((operand[]){__VA_ARGS__})), (operand[]){__VA_ARGS__})

/* Loads the body `offset` to the right of the place in r2. Returns its first register. */
static int add_fetch(generator *g, int offset)
{
    int place = g->next_register++, body = g->next_register, parts = g->is_double ? 2 : 1;
    g->next_register += parts;
    add_il(g->b,
           "dcl_literal l%d, %d.0, 0.0, %d.0, 1.0\n"
           "mad r%d.xy__, r2.xy, l%d.zw, l%d.xy\n",
           place, offset * parts, parts, place, place, place);
    for (int i = 0; i < parts; i++)
        add_il(g->b, "sample_resource(0)_sampler(0)_aoffimmi(%d,0,0) r%d, r%d.xy\n", i, body + i,
               place);
    return body;
}

/* r3 holds the softening. */
static void add_pull(generator *g, int own, int other, int sum)
{
    operand offset[3], square = part_of(g, 3, 0);
    for (int i = 0; i < 3; i++) {
        offset[i] = COMPUTE(g, "add", part_of(g, other, i), negated(g, part_of(g, own, i)));
        square = COMPUTE(g, "mad", offset[i], offset[i], square);
    }
    operand inverse = COMPUTE(g, "rsq", square);
    operand scaled = COMPUTE(g, "mul", inverse, part_of(g, other, 3));
    operand inverse_square = COMPUTE(g, "mul", inverse, inverse);
    operand pull = COMPUTE(g, "mul", scaled, inverse_square);
    for (int i = 0; i < 3; i++) {
        operand total = COMPUTE(g, "mad", offset[i], pull, part_of(g, sum, i));
        add_il(g->b, "mov %s, %s%s\n", part_of(g, sum, i).text, total.text,
               g->is_double ? "xy" : "");
    }
}

static void add_calpp_nbody(bench_builder *b, bench_element element)
{
    bench_step step = add_bodies(b, element, true);
    generator g = {b, element == BENCH_DOUBLE2, .next_register = 100};
    int parts = g.is_double ? 2 : 1, unroll = b->is_large ? 32 : 2;
    int own[CALPP_BODIES], sums[CALPP_BODIES];
    add_il(b,
           "il_cs\ndcl_num_thread_per_group %d\n" IL_INPUT(0) IL_CONSTANTS
           "dcl_literal l0, 0.0, 1.0, %d.0, 0.0\n"
           "dcl_literal l1, %d, %d, 0, 0\n"
           "umul r0.xy__, vAbsTidFlat.x, l1.xy\n"
           "utof r1.x___, r0.x\n"
           "div r1._y__, r1.x, cb0[1].x\n"
           "flr r2._y__, r1.y\n"
           "mad r2.x___, r2.y_neg(xyzw), cb0[1].x, r1.x\n"
           "%s, cb0[1].z\n",
           CALPP_GROUP, unroll, CALPP_BODIES, CALPP_BODIES * parts,
           g.is_double ? "f2d r3.xy" : "mov r3.x");
    for (int i = 0; i < CALPP_BODIES; i++) {
        own[i] = add_fetch(&g, i);
        sums[i] = g.next_register;
        for (int part = 0; part < parts; part++)
            add_il(b, "mov r%d, l0.x\n", g.next_register++);
    }
    add_il(b, "mov r2._y__, l0.x\n"
              "whileloop\n"
              "breakc_relop(ge) r2.y, cb0[1].y\n"
              "mov r2.x___, l0.x\n"
              "whileloop\n"
              "breakc_relop(ge) r2.x, cb0[1].x\n");
    for (int offset = 0; offset < unroll; offset++) {
        int other = add_fetch(&g, offset);
        for (int i = 0; i < CALPP_BODIES; i++)
            add_pull(&g, own[i], other, sums[i]);
    }
    add_il(b, "add r2.x___, r2.x, l0.z\nendloop\nadd r2._y__, r2.y, l0.y\nendloop\n");
    for (int i = 0; i < CALPP_BODIES * parts; i++)
        add_il(b, "mov g[r0.y+%d], r%d\n", i, sums[i / parts] + i % parts);
    add_il(b, "end\n");

    step.kernel = add_kernel(b, (bench_kernel){.group = {CALPP_GROUP, 1}, .names = {"i0", "g[]"}});
    step.threads[0] = step.threads[0] * step.threads[1] / CALPP_BODIES;
    step.threads[1] = 1;
    add_step(b, step);
}

void build_calpp_nbody(bench_builder *b)
{
    add_calpp_nbody(b, BENCH_FLOAT4);
}

void build_calpp_dnbody(bench_builder *b)
{
    add_calpp_nbody(b, BENCH_DOUBLE2);
}
