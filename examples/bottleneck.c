/* What limits a kernel: its arithmetic, its fetches or its writes? Double each in turn, and see
 * which one the time follows. CAL's counters are read alongside. */
#include "common/busy.h"

#include <cal_ext_counter.h>

#include <math.h>

enum {
    ARITHMETIC,
    FETCHES,
    WRITES,
    PARTS,

    WIDTH = 256, /* of the input; one group handles one row */
    MOST_WRITES = 32,
    TRIALS = 3,
};

static const char *const part_names[PARTS] = {"arithmetic", "fetches", "writes"};

/* How often a thread does each part. */
typedef struct mix {
    uint32_t counts[PARTS];
} mix;

static const mix mixes[] = {{{256, 1, 1}}, {{1, 64, 1}}, {{1, 1, MOST_WRITES / 2}}};

/* clang-format off */
static const char source[] =
    "il_cs_2_0\n"
    "dcl_num_thread_per_group 256\n"
    IL_INPUT(0)
    "dcl_cb cb0[2]\n" /* [0]: the mix; [1].x: rows; [1].y: threads */
    "dcl_literal l0, 1664525, 1013904223, -1, 0\n"
    "dcl_literal l1, 1, 0, 0, 0\n"
    "mov r0, l0.w\n"
    "mov r1, cb0[0]\n"
    "mov r2.x, vTidInGrpFlat.x\n"
    "mov r2.y, vThreadGrpIdFlat.x\n"
    "whileloop\n" /* add up this row and the ones after it */
    "  break_logicalz r1.y\n"
    "  load_resource(0) r3, r2.xy00\n"
    "  iadd r0, r0, r3\n"
    "  iadd r2.y, r2.y, l1.x\n"
    "  ult r2.z, r2.y, cb0[1].x\n"
    "  iand r2.y, r2.y, r2.z\n"
    "  iadd r1.y, r1.y, l0.z\n"
    "endloop\n"
    "whileloop\n" /* step the sum as a random number generator */
    "  break_logicalz r1.x\n"
    "  imad r0, r0, l0.x, l0.y\n"
    "  iadd r1.x, r1.x, l0.z\n"
    "endloop\n"
    "mov r4.x, vAbsTidFlat.x\n"
    "whileloop\n" /* write it to one plane after another */
    "  break_logicalz r1.z\n"
    "  mov g[r4.x], r0\n"
    "  iadd r4.x, r4.x, cb0[1].y\n"
    "  iadd r1.z, r1.z, l0.z\n"
    "endloop\n"
    "end\n";
/* clang-format on */

static PFNCALCTXCREATECOUNTER calCtxCreateCounter;
static PFNCALCTXBEGINCOUNTER calCtxBeginCounter;
static PFNCALCTXENDCOUNTER calCtxEndCounter;
static PFNCALCTXGETCOUNTER calCtxGetCounter;

typedef struct bench {
    gpu gpu;
    kernel kernel;
    CALuint rows;
    const uint32_t *input;
    buffer output;
    CALcounter idle, cache_hits;
} bench;

static void create_counters(bench *b)
{
    load_extension(&calCtxCreateCounter, CAL_EXT_COUNTERS, "calCtxCreateCounter");
    load_extension(&calCtxBeginCounter, CAL_EXT_COUNTERS, "calCtxBeginCounter");
    load_extension(&calCtxEndCounter, CAL_EXT_COUNTERS, "calCtxEndCounter");
    load_extension(&calCtxGetCounter, CAL_EXT_COUNTERS, "calCtxGetCounter");
    CHECK(calCtxCreateCounter(&b->idle, b->gpu.context, CAL_COUNTER_IDLE));
    CHECK(calCtxCreateCounter(&b->cache_hits, b->gpu.context, CAL_COUNTER_INPUT_CACHE_HIT_RATE));
}

static void verify(const bench *b, mix m)
{
    size_t plane = (size_t)b->rows * WIDTH * 4;
    uint32_t add = busy_jump(0, m.counts[ARITHMETIC]);
    uint32_t multiply = busy_jump(1, m.counts[ARITHMETIC]) - add;
    uint32_t *expected = allocate(plane, sizeof *expected);
    for (size_t fetch = 0; fetch < m.counts[FETCHES]; fetch++)
        for (size_t row = 0; row < b->rows; row++)
            for (size_t i = 0, from = (row + fetch) % b->rows; i < WIDTH * 4; i++)
                expected[row * WIDTH * 4 + i] += b->input[from * WIDTH * 4 + i];
    for (size_t i = 0; i < plane; i++)
        expected[i] = expected[i] * multiply + add;

    void *planes;
    CALuint pitch;
    CHECK(calResMap(&planes, &pitch, b->output.resource, 0));
    for (size_t write = 0; write < m.counts[WRITES]; write++)
        expect_words("a plane of g[]", (uint32_t *)planes + write * plane, expected, plane);
    CHECK(calResUnmap(b->output.resource));
}

static void print_counter(const bench *b, CALcounter counter)
{
    float share;
    CHECK(calCtxGetCounter(&share, b->gpu.context, counter));
    if (share >= 0 && share <= 1)
        printf(" %9.1f%%", 100.0 * share);
    else
        printf(" %10s", "unknown");
}

/* Runs one mix, prints its row and returns its best time. */
static double measure(bench *b, mix m)
{
    CALcontext context = b->gpu.context;
    uint32_t constants[2][4] = {{m.counts[0], m.counts[1], m.counts[2]},
                                {b->rows, b->rows * WIDTH}};
    kernel_set_constants(&b->gpu, &b->kernel, constants, sizeof constants);

    double best = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        double start = seconds();
        CHECK(calCtxBeginCounter(context, b->idle));
        CHECK(calCtxBeginCounter(context, b->cache_hits));
        CALevent event = kernel_run_grid(&b->kernel, WIDTH, b->rows);
        CHECK(calCtxEndCounter(context, b->cache_hits));
        CHECK(calCtxEndCounter(context, b->idle));
        gpu_wait(&b->gpu, event);
        best = fmin(best, seconds() - start);
    }
    verify(b, m);

    printf("%10u %8u %7u %9.3f", m.counts[0], m.counts[1], m.counts[2], best * 1e3);
    print_counter(b, b->idle);
    print_counter(b, b->cache_hits);
    putchar('\n');
    return best;
}

static const char *find_limit(bench *b, mix m)
{
    double base = measure(b, m), slowest = 0;
    const char *limit = NULL;
    for (int part = 0; part < PARTS; part++) {
        mix doubled = m;
        doubled.counts[part] *= 2;
        double time = measure(b, doubled);
        if (time > slowest)
            slowest = time, limit = part_names[part];
    }
    if (slowest < 1.2 * base) /* none of the three matters much */
        limit = "overhead";
    printf("limited by %s\n\n", limit);
    return limit;
}

int main(int argc, char **argv)
{
    const argument size = {"the number of groups for each SIMD", 16, 1, 64};
    CALuint groups = example_start(argc, argv, size);
    bench b = {.gpu = gpu_open(0)};
    b.rows = groups * b.gpu.attribs.numberOfSIMD;
    b.kernel = kernel_load(&b.gpu, source);
    b.input = random_words((size_t)b.rows * WIDTH * 4);
    b.output = buffer_linear(&b.gpu, CAL_FORMAT_UINT_4, b.rows * WIDTH * MOST_WRITES);
    buffer input = buffer_2d(&b.gpu, CAL_FORMAT_UINT_4, WIDTH, b.rows);
    buffer_write(input, b.input);
    kernel_bind(&b.kernel, "i0", input);
    kernel_bind(&b.kernel, "g[]", b.output);
    create_counters(&b);

    puts("arithmetic  fetches  writes        ms       idle cache hits");
    const char *limits[3];
    for (int i = 0; i < 3; i++)
        limits[i] = find_limit(&b, mixes[i]);
    return example_finish("3 mixes, limited by %s, %s and %s", limits[0], limits[1], limits[2]);
}
