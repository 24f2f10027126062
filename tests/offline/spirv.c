/* The SPIR-V of every kernel test is valid, on a device that has everything and one that has
 * nothing. The kernel tests themselves show it for lavapipe. */
#include "kernel_files.h"
#include "tool/compile/offline.h"

#include "il_support.h"

static unsigned translated, failures;

static bool translates(const il_program *program, offline_device device,
                       const offline_launch *launch)
{
    device_profile profile = offline_profile(device);
    kernel_shader *shader = offline_translate(program, &profile, launch, NULL);
    kernel_shader_free(shader);
    translated += shader != NULL;
    return shader;
}

static void check_description(const test_kernel *kernel)
{
    offline_launch launch;
    kernel_variant variant;
    offline_usual_launch(kernel->program, &launch);
    launch.unvalidated = true;
    static const offline_device devices[] = {OFFLINE_CAPABLE, OFFLINE_LAVAPIPE, OFFLINE_AMD};
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        offline_device device = devices[i];
        device_profile profile = offline_profile(device);
        kernel_shader *shader = offline_translate(kernel->program, &profile, &launch, &variant);
        if (!shader && device == OFFLINE_LAVAPIPE && strstr(error_text(), "nest too deeply"))
            continue;
        FILE *file = tmpfile();
        if (!shader)
            fail_msg("'%s': %s", kernel->test->name, error_text());
        assert_non_null(file);
        offline_describe(kernel->program, &variant, shader, file);
        rewind(file);
        for (char line[512]; fgets(line, sizeof line, file);)
            if (strstr(line, "unknown"))
                fail_msg("'%s' exports %s", kernel->test->name, line);
        fclose(file);
        kernel_shader_free(shader);
    }
}

static void an_export_names_every_feature(void **state)
{
    (void)state;
    assert_true(visit_test_kernels(check_description) > 0);
}

static void check_kernel(const test_kernel *kernel)
{
    offline_launch launch;
    launch_as_the_test_does(kernel, &launch);
    for (int exact = 0; exact < 2; exact++) {
        launch.launch.exact = exact;
        launch.launch.may_merge = launch.launch.may_redo = launch.launch.offers_scratch = true;
        launch.options.annotates = exact;
        bool valid = translates(kernel->program, OFFLINE_CAPABLE, &launch);
        /* The least device may refuse, by naming what it lacks. The next has those things. */
        if (valid && !translates(kernel->program, OFFLINE_MINIMAL, &launch))
            valid = strstr(error_text(), "this device") &&
                    translates(kernel->program, OFFLINE_PORTABLE, &launch);
        if (!valid) {
            print_error("%s:%u: '%s': %s\n", kernel->test->path, kernel->test->line,
                        kernel->test->name, error_text());
            failures++;
        }
    }
}

static void every_kernel_test_is_valid(void **state)
{
    (void)state;
    unsigned kernels = visit_test_kernels(check_kernel);
    print_message("%u shaders of %u kernels\n", translated, kernels);
    assert_int_equal(failures, 0);
    assert_true(kernels > 0 && translated == 4 * kernels);
}

static void the_validator_notices_a_fault(void **state)
{
    (void)state;
    il_program *program = must_parse("il_cs\nmov g[vAbsTidFlat.x], vAbsTid\nend");
    offline_launch launch;
    offline_usual_launch(program, &launch);
    device_profile profile = offline_profile(OFFLINE_MINIMAL);
    kernel_shader *shader = offline_translate(program, &profile, &launch, NULL);
    assert_non_null(shader);
    shader->spirv.count--;
    assert_false(offline_validate(shader->spirv));
    assert_non_null(strstr(error_text(), "invalid SPIR-V"));
    kernel_shader_free(shader);
    il_free(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_validator_notices_a_fault),
        cmocka_unit_test(every_kernel_test_is_valid),
        cmocka_unit_test(an_export_names_every_feature),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
