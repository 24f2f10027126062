/* Two contexts are two queues. Here one's output is the other's input and the other way round, in
 * turn. calvk orders work that shares a resource, so the host waits only for the last launch. */
#include "common/example.h"

enum {
    ROUNDS = 20
};

/* clang-format off */
#define READ_INPUT \
    "il_ps_2_0\n" \
    IL_POSITION \
    IL_INPUT(0) \
    "dcl_output_generic o0\n" \
    "dcl_literal l0, 69069, 1, 15, 0\n" \
    "sample_resource(0)_sampler(0) r0, v0.xy\n"

/* The two do not commute, so a launch out of turn would show. */
static const char multiply_source[] =
    READ_INPUT
    "imad o0, r0, l0.x, l0.y\n"
    "end\n";
static const char fold_source[] =
    READ_INPUT
    "ushr r1, r0, l0.z\n"
    "ixor o0, r0, r1\n"
    "end\n";
/* clang-format on */

int main(int argc, char **argv)
{
    const argument size = {"the resources' side", 128, 1, 8192};
    CALuint side = example_start(argc, argv, size);
    gpu first = gpu_open(0), second = gpu_new_context(&first);
    buffer ping = buffer_2d(&first, CAL_FORMAT_UINT_4, side, side);
    buffer pong = buffer_2d(&first, CAL_FORMAT_UINT_4, side, side);
    size_t count = (size_t)side * side * 4;
    uint32_t *words = random_words(count);
    buffer_write(ping, words);

    kernel multiply = kernel_load(&first, multiply_source);
    kernel_bind(&multiply, "i0", ping);
    kernel_bind(&multiply, "o0", pong);

    /* A resource belongs to the device; each context needs a CALmem of its own for it. */
    kernel fold = kernel_load(&second, fold_source);
    kernel_bind(&fold, "i0", buffer_share(pong, &second));
    kernel_bind(&fold, "o0", buffer_share(ping, &second));

    CALevent last = CAL_EVENT_INVALID;
    double start = seconds();
    for (int round = 0; round < ROUNDS; round++) {
        kernel_run_pixels(&multiply, side, side);
        last = kernel_run_pixels(&fold, side, side);
    }
    gpu_wait(&second, last);
    double time = seconds() - start;

    for (size_t i = 0; i < count; i++) {
        for (int round = 0; round < ROUNDS; round++) {
            words[i] = words[i] * 69069 + 1;
            words[i] ^= words[i] >> 15;
        }
    }
    expect_words("the shared resource", buffer_read(ping), words, count);
    return example_finish("%d launches, in turn from two contexts, in %.2f ms", 2 * ROUNDS,
                          time * 1e3);
}
