/* What shaders declare and use, for each thing that a device's arithmetic may have or lack. */
#include "kernel_files.h"
#include "translate/probe.h"

#include "il_support.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

enum {
    HEADER_WORDS = 5,
    ANY = -1,
};

/* Counts the instructions that have `value` in the word at `position`, and `next` after it. */
static unsigned count(const kernel_shader *shader, SpvOp op, unsigned position, int value, int next)
{
    unsigned found = 0;
    const uint32_t *end = shader->spirv.items + shader->spirv.count;
    for (const uint32_t *at = shader->spirv.items + HEADER_WORDS; at < end;
         at += *at >> SpvWordCountShift)
        found += (*at & SpvOpCodeMask) == op && (value == ANY || at[position] == (uint32_t)value) &&
                 (next == ANY || at[position + 1] == (uint32_t)next);
    return found;
}

static bool declares(const kernel_shader *shader, SpvCapability capability)
{
    return count(shader, SpvOpCapability, 1, (int)capability, ANY);
}

static bool has_mode(const kernel_shader *shader, SpvExecutionMode mode, int bits)
{
    return count(shader, SpvOpExecutionMode, 2, (int)mode, bits);
}

static unsigned count_fmas(const kernel_shader *shader)
{
    return count(shader, SpvOpExtInst, 4, GLSLstd450Fma, ANY);
}

static kernel_shader *last;

/* The shader lasts until the next call. */
static const kernel_shader *translate(const device_profile *device, const char *instruction,
                                      bool exact)
{
    char source[200];
    snprintf(source, sizeof source, "il_cs\n%s\nend", instruction);
    il_program *program = must_parse(source);
    offline_launch launch;
    offline_usual_launch(program, &launch);
    launch.launch.exact = exact;
    kernel_shader_free(last);
    last = offline_translate(program, device, &launch, NULL);
    il_free(program);
    if (!last)
        fail_msg("%s", error_text());
    return last;
}

static int free_last(void **state)
{
    (void)state;
    kernel_shader_free(last);
    return 0;
}

static const char dmad[] = "dmad g[0].xy, g[1].xy, g[2].xy, g[3].xy";
static const char float_fma[] = "fma g[0].x, g[1].x, g[2].x, g[3].x";

static void a_type_is_declared_only_where_the_device_has_it(void **state)
{
    (void)state;
    const char *both =
        "ddiv r0.xy, g[1].xy, g[2].xy\ndmin r0.xy, r0.xy, g[3].xy\ni64div g[0].xy, r0.xy, g[4].xy";
    for (unsigned has = 0; has < 8; has++) {
        device_profile device = offline_profile(OFFLINE_PORTABLE);
        device.facts.int64 = has & 1;
        device.facts.float64 = has & 2;
        const kernel_shader *shader = translate(&device, both, has & 4);
        assert_int_equal(declares(shader, SpvCapabilityInt64), device.facts.int64);
        assert_int_equal(declares(shader, SpvCapabilityFloat64), device.facts.float64);
        assert_int_equal(shader->emulates_doubles, !device.facts.float64);
    }
}

static void floats_avoid_doubles_that_round_loosely(void **state)
{
    (void)state;
    const char *floats = "mul r0, g[1], g[2]\ndiv r0, r0, g[3]\nsqrt_vec r0, r0\nrsq_vec g[0], r0";
    device_profile loose = offline_profile(OFFLINE_PORTABLE),
                   rounding = offline_profile(OFFLINE_CAPABLE);
    assert_false(declares(translate(&loose, floats, false), SpvCapabilityFloat64));
    assert_false(declares(translate(&loose, floats, true), SpvCapabilityFloat64));
    assert_true(declares(translate(&rounding, floats, true), SpvCapabilityFloat64));
}

static void double_quotients_are_refined_unless_the_device_rounds_them(void **state)
{
    (void)state;
    const char *instructions[] = {"ddiv g[0].xy, g[1].xy, g[2].xy", "dsqrt g[0].xy, g[1].xy",
                                  "drcp g[0].xy, g[1].xy"};
    for (size_t i = 0; i < COUNT_OF(instructions); i++) {
        device_profile device = offline_profile(OFFLINE_CAPABLE);
        device.tuning = (device_tuning){0};
        assert_int_equal(count_fmas(translate(&device, instructions[i], false)), 0);
        device.facts.rounds_doubles = false;
        assert_in_range(count_fmas(translate(&device, instructions[i], false)), 4, 10);
        device.facts.fuses64 = false;
        assert_true(
            count(translate(&device, instructions[i], false), SpvOpUMulExtended, 0, ANY, ANY));
    }
}

static void each_width_fuses_by_itself(void **state)
{
    (void)state;
    for (unsigned fuses = 0; fuses < 4; fuses++) {
        device_profile device = offline_profile(OFFLINE_CAPABLE);
        device.facts.fuses32 = fuses & 1;
        device.facts.fuses64 = fuses & 2;
        assert_int_equal(count_fmas(translate(&device, float_fma, false)), device.facts.fuses32);
        assert_int_equal(count_fmas(translate(&device, dmad, false)), device.facts.fuses64);
        assert_int_equal(last->emulates_dmad, !device.facts.fuses64);
    }
}

static void native_math_corrects_nothing(void **state)
{
    (void)state;
    il_program *program = must_parse("il_cs\nmov r0, g[0]\ndmad r0.xy, r0.xy, r0.zw, r0.xy\n"
                                     "ddiv r0.zw, r0.xy, r0.zw\nfma g[1], r0, r0.yzwx, r0\nend");
    device_profile device = offline_profile(OFFLINE_PORTABLE);
    offline_launch launch;
    offline_usual_launch(program, &launch);
    for (int native = 0; native < 2; native++) {
        launch.launch.native = native;
        kernel_shader *shader = offline_translate(program, &device, &launch, NULL);
        assert_non_null(shader);
        assert_int_equal(shader->notes.of[NOTE_EMULATED_FMA].count, native ? 0 : 5);
        assert_int_equal(shader->notes.of[NOTE_EMULATED_QUOTIENT].count, !native);
        kernel_shader_free(shader);
    }
    il_free(program);
}

static void each_width_has_its_own_modes(void **state)
{
    (void)state;
    device_profile device = offline_profile(OFFLINE_CAPABLE);
    device.facts.keeps_nan64 = false;
    assert_true(
        has_mode(translate(&device, dmad, false), SpvExecutionModeSignedZeroInfNanPreserve, 32));
    assert_false(has_mode(last, SpvExecutionModeSignedZeroInfNanPreserve, 64));
    assert_false(has_mode(last, SpvExecutionModeDenormPreserve, ANY));

    device.facts.has_denormal_mode64 = true;
    assert_true(has_mode(translate(&device, dmad, false), SpvExecutionModeDenormPreserve, 64));
    assert_false(has_mode(last, SpvExecutionModeDenormPreserve, 32));
    device.facts.shares_denormal_mode = true;
    assert_true(has_mode(translate(&device, dmad, false), SpvExecutionModeDenormPreserve, 32));
    assert_false(
        has_mode(translate(&device, float_fma, false), SpvExecutionModeDenormPreserve, ANY));
}

static void only_exact_math_emulates_doubles_that_flush(void **state)
{
    (void)state;
    device_profile device = offline_profile(OFFLINE_CAPABLE);
    assert_false(translate(&device, dmad, true)->emulates_doubles);
    device.facts.keeps_denormals64 = false;
    assert_false(translate(&device, dmad, false)->emulates_doubles);
    assert_true(translate(&device, dmad, true)->emulates_doubles);
}

/* Mesa splits an Fma that lacks the decoration, and may fuse what it has split. */
static void the_probe_decorates_its_arithmetic_as_kernels_do(void **state)
{
    (void)state;
    device_profile device = offline_profile(OFFLINE_LAVAPIPE);
    kernel_shader *probe = kernel_translate_probe(&device);
    assert_true(probe && offline_validate(probe->spirv) && count_fmas(probe));
    const uint32_t *end = probe->spirv.items + probe->spirv.count;
    for (const uint32_t *at = probe->spirv.items + HEADER_WORDS; at < end;
         at += *at >> SpvWordCountShift)
        if ((*at & SpvOpCodeMask) == SpvOpExtInst && at[4] == GLSLstd450Fma)
            assert_true(count(probe, SpvOpDecorate, 1, (int)at[2], SpvDecorationNoContraction));
    kernel_shader_free(probe);
}

/* The first three questions are multiply-adds of floats, and the next three of doubles. */
static void the_probe_answers_for_each_width(void **state)
{
    (void)state;
    for (unsigned fuses = 0; fuses < 4; fuses++) {
        probe_memory memory;
        probe_prepare(&memory);
        memory.state = 1;
        memory.values[0][3] = fuses & 1 ? float_bits(0x1p-24F) : 0;
        memory.values[1][3] = float_bits(NAN);
        memory.values[2][3] = float_bits(-0.0F);
        memory.values[3][3] = double_bits(0x1p-56);
        memory.values[4][3] = double_bits(NAN);
        memory.values[5][3] = double_bits(fuses & 2 ? -0.0 : 0.0);
        device_profile device = offline_profile(OFFLINE_LAVAPIPE);
        probe_conclude(&memory, &device);
        assert_int_equal(device.facts.fuses32 + 2 * device.facts.fuses64, fuses);
        /* The other answers are all wrong, which overrules the table of drivers. */
        assert_false(device.facts.rounds_quotients || device.facts.rounds_doubles);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_type_is_declared_only_where_the_device_has_it),
        cmocka_unit_test(floats_avoid_doubles_that_round_loosely),
        cmocka_unit_test(double_quotients_are_refined_unless_the_device_rounds_them),
        cmocka_unit_test(each_width_fuses_by_itself),
        cmocka_unit_test(native_math_corrects_nothing),
        cmocka_unit_test(each_width_has_its_own_modes),
        cmocka_unit_test(only_exact_math_emulates_doubles_that_flush),
        cmocka_unit_test(the_probe_decorates_its_arithmetic_as_kernels_do),
        cmocka_unit_test(the_probe_answers_for_each_width),
    };
    return cmocka_run_group_tests(tests, NULL, free_last);
}
