/* A matrix product split over all devices: each takes a band of A's rows and all of B. B is
 * uploaded once and passed on with calvk's device-to-device copy, which CAL itself lacked.
 * With one GPU, CALVK_DEVICES=0,0 shows it twice. */
#include "common/matrix.h"

#include <calvk.h>

typedef struct part {
    gpu gpu;
    const double *band;
    buffer b;
    product product;
    CALevent event;
} part;

/* The product that follows in the same context need not wait for the copy's event. */
static buffer copy_b(const part *from, const gpu *to)
{
    PFNCALVKMEMCOPYPEER calvkMemCopyPeer;
    load_extension(&calvkMemCopyPeer, (CALextid)CALVK_EXT_PEER_COPY, "calvkMemCopyPeer");
    buffer copy = buffer_2d(to, from->b.format, from->b.width, from->b.height);
    CALevent event;
    CHECK(calvkMemCopyPeer(&event, from->gpu.context, from->b.mem, to->context, copy.mem, 0));
    return copy;
}

/* Every device is started before any is waited for. */
static double run_all(part *parts, CALuint count)
{
    double start = seconds();
    for (part *p = parts; p < parts + count; p++) {
        p->event = product_run(&p->product);
        CHECK(calCtxFlush(p->gpu.context));
    }
    for (part *p = parts; p < parts + count; p++)
        gpu_wait(&p->gpu, p->event);
    return seconds() - start;
}

int main(int argc, char **argv)
{
    CALuint n = example_start(argc, argv, matrix_side);
    CALuint blocks = n / MATRIX_BLOCK, count;
    n = blocks * MATRIX_BLOCK;
    CHECK(calDeviceGetCount(&count));
    if (count == 0)
        fail("there is no device");
    if (count > blocks)
        count = blocks;

    precision p = single_precision;
    const double *a = matrix_random(p, n), *b = matrix_random(p, n);
    part *parts = allocate(count, sizeof *parts);
    for (CALuint i = 0; i < count; i++) {
        CALuint first = blocks * i / count * MATRIX_BLOCK;
        CALuint rows = blocks * (i + 1) / count * MATRIX_BLOCK - first;
        part *own = &parts[i];
        own->gpu = gpu_open(i);
        own->band = a + (size_t)first * n;
        own->b = i == 0 ? matrix_upload(&own->gpu, p, b, n, n) : copy_b(&parts[0], &own->gpu);
        buffer band = matrix_upload(&own->gpu, p, own->band, rows, n);
        own->product = product_create(&own->gpu, p, band, own->b);
        printf("device %u: rows %u to %u\n", i, first, first + rows - 1);
    }

    run_all(parts, count); /* the driver compiles at the first launch */
    double time = run_all(parts, count);

    for (CALuint i = 0; i < count; i++)
        product_verify(&parts[i].product, parts[i].band, b);
    return example_finish("%u x %u on %u device%s: %.1f GFLOP/s, %.3f ms", n, n, count,
                          count == 1 ? "" : "s", 2.0 * n * n * n / time / 1e9, time * 1e3);
}
