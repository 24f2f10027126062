/* Non-local means: each pixel becomes an average of those near it, weighted by how alike the
 * patches around the two look. One kernel sums; a second divides and rounds to 8 bits.
 * Writes denoise_before.png and denoise_after.png into the current folder. */
#include "common/example.h"

#include <stb_image_write.h>

#include <math.h>
#include <stdlib.h>

enum {
    SEARCH_RADIUS = 3, /* patches have radius 1 */
    NOISE = 40,
};

/* A weight is 2 to the power of this times the patches' squared distance. */
static const float falloff = -2.5F;

#define COMPARE_AT(offset)                                                 \
    "    sample_resource(0)_sampler(0)_aoffimmi(" offset ",0) r4, v0.xy\n" \
    "    sample_resource(0)_sampler(0)_aoffimmi(" offset ",0) r5, r2.xy\n" \
    "    sub r4, r4, r5\n"                                                 \
    "    mad r3, r4, r4, r3\n"

/* clang-format off */
static const char sum_source[] =
    "il_ps_2_0\n"
    IL_POSITION
    IL_INPUT(0)
    "dcl_output_generic o0\n"
    "dcl_cb cb0[1]\n" /* x: search radius; y: falloff */
    "dcl_literal l0, 0.0, 1.0, 0.0, 0.0\n"
    "mov r0, l0.x\n" /* xyz: the weighted colours; w: the weights */
    "mov r1.y, cb0[0].x_neg(xyzw)\n"
    "whileloop\n"
    "  breakc_relop(gt) r1.y, cb0[0].x\n"
    "  mov r1.x, cb0[0].x_neg(xyzw)\n"
    "  whileloop\n"
    "    breakc_relop(gt) r1.x, cb0[0].x\n"
    "    add r2.xy, v0.xy, r1.xy\n"
    "    mov r3, l0.x\n"
    COMPARE_AT("-1,-1") COMPARE_AT("0,-1") COMPARE_AT("1,-1")
    COMPARE_AT("-1,0")  COMPARE_AT("0,0")  COMPARE_AT("1,0")
    COMPARE_AT("-1,1")  COMPARE_AT("0,1")  COMPARE_AT("1,1")
    "    dp3 r3.w, r3, cb0[0].y\n"
    "    exp r3, r3.w\n"
    "    sample_resource(0)_sampler(0) r5, r2.xy\n"
    "    mad r0, r5.xyz1, r3, r0\n"
    "    add r1.x, r1.x, l0.y\n"
    "  endloop\n"
    "  add r1.y, r1.y, l0.y\n"
    "endloop\n"
    "mov o0, r0\n"
    "end\n";

static const char divide_source[] =
    "il_ps_2_0\n"
    IL_POSITION
    IL_INPUT(0)
    "dcl_output_generic o0\n"
    "sample_resource(0)_sampler(0) r0, v0.xy\n"
    "div o0, r0, r0.w\n"
    "end\n";
/* clang-format on */

typedef struct picture {
    int side;
    uint8_t (*pixels)[4];
} picture;

static int clamp(int value, int most)
{
    return value < 0 ? 0 : value > most ? most : value;
}

/* Like sample, this repeats the edges. */
static uint8_t *pixel_at(picture p, int x, int y)
{
    return p.pixels[clamp(y, p.side - 1) * p.side + clamp(x, p.side - 1)];
}

static picture new_picture(int side)
{
    return (picture){side, allocate((size_t)side * (size_t)side, 4)};
}

/* A striped sun over a chequered floor. */
static void paint(uint8_t *pixel, double x, double y)
{
    double red = 50 + 200 * y, green = 70 + 60 * y, blue = 190 - 90 * y;
    if (y > 0.68) {
        double depth = 1 / (y - 0.45);
        int is_light = ((int)floor((x - 0.5) * depth * 2) + (int)floor(depth * 2)) & 1;
        red = green = blue = is_light ? 205 : 55;
    } else if (hypot(x - 0.5, y - 0.38) < 0.26 && (y < 0.38 || fmod(y, 0.07) < 0.045)) {
        red = 235, green = 230 - 170 * y, blue = 50;
    }
    pixel[0] = (uint8_t)red, pixel[1] = (uint8_t)green, pixel[2] = (uint8_t)blue, pixel[3] = 255;
}

static void draw(picture clean, picture noisy)
{
    for (int y = 0; y < clean.side; y++) {
        for (int x = 0; x < clean.side; x++) {
            uint8_t *original = pixel_at(clean, x, y), *damaged = pixel_at(noisy, x, y);
            paint(original, (double)x / clean.side, (double)y / clean.side);
            for (int c = 0; c < 3; c++) {
                int noise = (int)(random_word() % (2 * NOISE + 1)) - NOISE;
                damaged[c] = (uint8_t)clamp(original[c] + noise, 255);
            }
            damaged[3] = original[3];
        }
    }
}

static double patch_weight(picture p, int x, int y, int other_x, int other_y)
{
    int distance = 0;
    for (int i = 0; i < 9; i++) {
        const uint8_t *a = pixel_at(p, x + i % 3 - 1, y + i / 3 - 1);
        const uint8_t *b = pixel_at(p, other_x + i % 3 - 1, other_y + i / 3 - 1);
        for (int c = 0; c < 3; c++)
            distance += (a[c] - b[c]) * (a[c] - b[c]);
    }
    return exp2((double)falloff * distance / (255 * 255));
}

static void verify_pixel(picture noisy, picture result, int x, int y)
{
    double sums[4] = {0}, weights = 0;
    for (int other_y = y - SEARCH_RADIUS; other_y <= y + SEARCH_RADIUS; other_y++) {
        for (int other_x = x - SEARCH_RADIUS; other_x <= x + SEARCH_RADIUS; other_x++) {
            double weight = patch_weight(noisy, x, y, other_x, other_y);
            for (int c = 0; c < 4; c++)
                sums[c] += weight * pixel_at(noisy, other_x, other_y)[c];
            weights += weight;
        }
    }
    /* Rounding to a byte costs 0.5. The rest allows for floats and for the GPU's exp. */
    for (int c = 0; c < 4; c++)
        if (fabs(pixel_at(result, x, y)[c] - sums[c] / weights) > 0.6)
            fail("channel %d at (%d, %d) is %d, but the CPU has %.2f", c, x, y,
                 pixel_at(result, x, y)[c], sums[c] / weights);
}

static double peak_signal_to_noise(picture clean, picture other)
{
    double squares = 0;
    for (int i = 0; i < clean.side * clean.side; i++)
        for (int c = 0; c < 3; c++)
            squares += pow(clean.pixels[i][c] - other.pixels[i][c], 2);
    return 10 * log10(255.0 * 255 * 3 * clean.side * clean.side / squares);
}

static void save(picture p, const char *path)
{
    if (!stbi_write_png(path, p.side, p.side, 4, p.pixels, 0))
        fail("cannot write %s", path);
}

int main(int argc, char **argv)
{
    const argument size = {"the picture's side", 160, 8, 8192};
    CALuint side = example_start(argc, argv, size);
    picture clean = new_picture((int)side), noisy = new_picture((int)side);
    draw(clean, noisy);

    gpu on = gpu_open(0);
    buffer input = buffer_2d(&on, CAL_FORMAT_UBYTE_4, side, side);
    buffer sums = buffer_2d(&on, CAL_FORMAT_FLOAT_4, side, side);
    buffer output = buffer_2d(&on, CAL_FORMAT_UBYTE_4, side, side);
    buffer_write(input, noisy.pixels);

    kernel sum = kernel_load(&on, sum_source), divide = kernel_load(&on, divide_source);
    float constants[] = {SEARCH_RADIUS, falloff};
    kernel_set_constants(&on, &sum, constants, sizeof constants);
    kernel_bind(&sum, "i0", input);
    kernel_bind(&sum, "o0", sums);
    kernel_bind(&divide, "i0", sums);
    kernel_bind(&divide, "o0", output);

    kernel_run_pixels(&sum, 1, 1); /* the driver compiles at the first launch */
    gpu_wait(&on, kernel_run_pixels(&divide, 1, 1));
    double start = seconds();
    kernel_run_pixels(&sum, side, side);
    gpu_wait(&on, kernel_run_pixels(&divide, side, side));
    double time = seconds() - start;

    picture result = {(int)side, buffer_read(output)};
    save(noisy, "denoise_before.png");
    save(result, "denoise_after.png");
    for (int i = 0; i < result.side * result.side; i++)
        verify_pixel(noisy, result, i % result.side, i / result.side);
    return example_finish("%u x %u, from %.1f dB to %.1f dB, in %.2f ms", side, side,
                          peak_signal_to_noise(clean, noisy), peak_signal_to_noise(clean, result),
                          time * 1e3);
}
