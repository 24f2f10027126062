/* C = A x B on the GPU, in either precision. The entries are whole numbers small enough that every
 * sum is exact, so the result must equal the CPU's to the last bit. */
#pragma once

#include "example.h"

/* Rows and columns come in multiples of this. */
enum {
    MATRIX_BLOCK = 8
};

typedef struct precision {
    CALformat format;
    CALuint lanes;       /* entries in a 16-byte element */
    unsigned entry_bits; /* how large an entry may be */
} precision;

extern const precision single_precision, double_precision;
extern const argument matrix_side;

/* A random n x n matrix, row by row. The host keeps doubles in both precisions. */
double *matrix_random(precision p, CALuint n);
buffer matrix_upload(const gpu *on, precision p, const double *entries, CALuint rows, CALuint n);

/* Some or all of the rows of A, times the whole of B. */
typedef struct product {
    precision precision;
    CALuint rows, n;
    kernel kernel;
    buffer c;
} product;

product product_create(const gpu *on, precision p, buffer a, buffer b);
CALevent product_run(const product *job);
/* `a` starts at the product's first row. */
void product_verify(const product *job, const double *a, const double *b);
