/* Matrix products in single and double precision. The kernel is in common/matrix.c. */
#include "common/matrix.h"

/* Returns GFLOP/s. */
static double multiply(const gpu *on, const char *name, precision p, CALuint n)
{
    const double *a = matrix_random(p, n), *b = matrix_random(p, n);
    product job =
        product_create(on, p, matrix_upload(on, p, a, n, n), matrix_upload(on, p, b, n, n));
    gpu_wait(on, product_run(&job)); /* the driver compiles at the first launch */

    double start = seconds();
    gpu_wait(on, product_run(&job));
    double time = seconds() - start;

    product_verify(&job, a, b);
    printf("%s precision: %.3f ms\n", name, time * 1e3);
    return 2.0 * n * n * n / time / 1e9;
}

int main(int argc, char **argv)
{
    CALuint n = example_start(argc, argv, matrix_side);
    n -= n % MATRIX_BLOCK;
    gpu on = gpu_open(0);
    double floats = multiply(&on, "single", single_precision, n);
    double doubles = multiply(&on, "double", double_precision, n);
    return example_finish("%u x %u: %.1f GFLOP/s single, %.1f double", n, n, floats, doubles);
}
