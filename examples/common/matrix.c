/* Each thread computes 8 rows by 2 elements of C (8 floats or 4 doubles across) in registers.
 * As was usual with CAL, the host writes out the unrolled kernel as text. */
#include "matrix.h"

#include <stdarg.h>
#include <stdbool.h>

enum {
    ROWS = MATRIX_BLOCK,
    COLUMNS = 2,
    GROUP_WIDTH = 16,
    GROUP_HEIGHT = 8,
    /* The kernel's registers. r0 is the thread's corner of C; r1 and r2 are places in A and B. */
    A_REGISTERS = 10,
    B_REGISTERS = 20,
    C_REGISTERS = 30,
};

const argument matrix_side = {"the matrices' side, rounded down to a multiple of 8", 256, 8, 8192};

/* With 8192 terms, sums reach 21 bits and 51 bits. */
const precision single_precision = {CAL_FORMAT_FLOAT_4, 4, 4};
const precision double_precision = {CAL_FORMAT_DOUBLE_2, 2, 19};

typedef struct text {
    char characters[16384];
    size_t length;
} text;

__attribute__((format(printf, 2, 3))) static void append(text *il, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    size_t room = sizeof il->characters - il->length;
    size_t length = (size_t)vsnprintf(il->characters + il->length, room, format, values);
    va_end(values);
    if (length >= room)
        fail("the kernel's text is too long");
    il->length += length;
}

static bool is_single(precision p)
{
    return p.format == CAL_FORMAT_FLOAT_4;
}

/* c += (one lane of a) * b. An instruction handles four floats, but only one double. */
static void append_multiply(text *il, precision p, int c, int a, CALuint lane, int b)
{
    static const char *const halves[] = {"xy", "zw"};
    if (is_single(p)) {
        append(il, "mad r%d, r%d.%c, r%d, r%d\n", c, a, "xyzw"[lane], b, c);
        return;
    }
    for (int i = 0; i < 2; i++)
        append(il, "dmad r%d.%s, r%d.%s, r%d.%s, r%d.%s\n", c, halves[i], a, halves[lane % 2], b,
               halves[i], c, halves[i]);
}

/* One element from each of the thread's rows of A, times the rows of B that it meets. */
static void append_loop_body(text *il, precision p)
{
    for (int row = 0; row < ROWS; row++)
        append(il, "sample_resource(0)_sampler(0)_aoffimmi(0,%d,0) r%d, r1.xy\n", row,
               A_REGISTERS + row);
    append(il, "add r1.x, r1.x, l1.x\n");
    for (CALuint lane = 0; lane < p.lanes; lane++) {
        for (int column = 0; column < COLUMNS; column++)
            append(il, "sample_resource(1)_sampler(0)_aoffimmi(%d,0,0) r%d, r2.xy\n", column,
                   B_REGISTERS + column);
        append(il, "add r2.y, r2.y, l1.x\n");
        for (int i = 0; i < ROWS * COLUMNS; i++)
            append_multiply(il, p, C_REGISTERS + i, A_REGISTERS + i / COLUMNS, lane,
                            B_REGISTERS + i % COLUMNS);
    }
}

static kernel load_kernel(const gpu *on, precision p)
{
    text il = {.length = 0};
    /* clang-format off */
    append(&il,
           "il_cs_2_0\n"
           "dcl_num_thread_per_group %d, %d, 1\n"
           IL_INPUT(0)
           IL_INPUT(1)
           "dcl_cb cb0[1]\n" /* x: elements in a row; y: rows of A */
           "dcl_literal l0, %d, %d, 0, -1\n"
           "dcl_literal l1, 1.0, 0.5, 0.0, 0.0\n"
           "imul r0.xy, vAbsTid.xy, l0.xy\n"
           "uge r3.xy, r0.xy, cb0[0].xy\n"
           "ior r3.x, r3.x, r3.y\n"
           "ret_logicalnz r3.x\n" /* the grid is rounded up to whole groups */
           "itof r3.xy, r0.xy\n"
           "add r1.xy, r3.0y00, l1.y\n"
           "add r2.xy, r3.x000, l1.y\n"
           "mov r4.x, cb0[0].x\n",
           GROUP_WIDTH, GROUP_HEIGHT, COLUMNS, ROWS);
    /* clang-format on */
    for (int i = 0; i < ROWS * COLUMNS; i++)
        append(&il, "mov r%d, l0.z\n", C_REGISTERS + i);

    append(&il, "whileloop\nbreak_logicalz r4.x\niadd r4.x, r4.x, l0.w\n");
    append_loop_body(&il, p);
    append(&il, "endloop\nimad r0.x, r0.y, cb0[0].x, r0.x\n");

    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++)
            append(&il, "mov g[r0.x+%d], r%d\n", column, C_REGISTERS + row * COLUMNS + column);
        append(&il, "iadd r0.x, r0.x, cb0[0].x\n");
    }
    append(&il, "end\n");
    return kernel_load(on, il.characters);
}

double *matrix_random(precision p, CALuint n)
{
    double *entries = allocate((size_t)n * n, sizeof *entries);
    for (size_t i = 0; i < (size_t)n * n; i++)
        entries[i] = (double)(random_word() >> (31 - p.entry_bits)) - (1 << p.entry_bits);
    return entries;
}

buffer matrix_upload(const gpu *on, precision p, const double *entries, CALuint rows, CALuint n)
{
    const void *data = entries;
    if (is_single(p)) {
        float *floats = allocate((size_t)rows * n, sizeof *floats);
        for (size_t i = 0; i < (size_t)rows * n; i++)
            floats[i] = (float)entries[i];
        data = floats;
    }
    buffer matrix = buffer_2d(on, p.format, n / p.lanes, rows);
    buffer_write(matrix, data);
    return matrix;
}

product product_create(const gpu *on, precision p, buffer a, buffer b)
{
    product job = {
        .precision = p,
        .rows = a.height,
        .n = b.height,
        .kernel = load_kernel(on, p),
        .c = buffer_linear(on, p.format, a.height * b.width),
    };
    kernel_bind(&job.kernel, "i0", a);
    kernel_bind(&job.kernel, "i1", b);
    kernel_bind(&job.kernel, "g[]", job.c);
    CALuint sizes[] = {b.width, a.height};
    kernel_set_constants(on, &job.kernel, sizes, sizeof sizes);
    return job;
}

CALevent product_run(const product *job)
{
    CALuint across = job->n / job->precision.lanes / COLUMNS, down = job->rows / ROWS;
    CALprogramGrid grid = {
        .func = job->kernel.func,
        .gridBlock = {GROUP_WIDTH, GROUP_HEIGHT, 1},
        .gridSize = {(across + GROUP_WIDTH - 1) / GROUP_WIDTH,
                     (down + GROUP_HEIGHT - 1) / GROUP_HEIGHT, 1},
    };
    CALevent event;
    CHECK(calCtxRunProgramGrid(&event, job->kernel.context, &grid));
    return event;
}

/* MATRIX_BLOCK rows at a time, so that B comes from memory that much less often. */
static void multiply_block(double *restrict c, const double *a, const double *restrict b, size_t n)
{
    for (size_t k = 0; k < n; k++)
        for (size_t row = 0; row < MATRIX_BLOCK; row++)
            for (size_t x = 0; x < n; x += MATRIX_BLOCK)
                for (size_t i = 0; i < MATRIX_BLOCK; i++)
                    c[row * n + x + i] += a[row * n + k] * b[k * n + x + i];
}

void product_verify(const product *job, const double *a, const double *b)
{
    size_t n = job->n;
    double *expected = allocate(job->rows * n, sizeof *expected);
    for (size_t row = 0; row < job->rows; row += MATRIX_BLOCK)
        multiply_block(expected + row * n, a + row * n, b, n);

    const void *c = buffer_read(job->c);
    for (size_t i = 0; i < job->rows * n; i++) {
        double got = is_single(job->precision) ? ((const float *)c)[i] : ((const double *)c)[i];
        if (got != expected[i])
            fail("row %zu, column %zu is %.17g, but the CPU has %.17g", i / n, i % n, got,
                 expected[i]);
    }
}
