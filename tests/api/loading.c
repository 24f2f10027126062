/* libaticalrt by dlopen, as BOINC uses it. This program is linked with neither library. */
#include "usage.h"

#include <cal.h>

#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define CALL(library, name) ((__typeof__(name) *)find(library, #name))

typedef void function(void);

static function *find(void *library, const char *name)
{
    void *address = dlsym(library, name);
    assert_non_null(address);
    function *found;
    memcpy(&found, &address, sizeof found);
    return found;
}

static void *load(const char *file)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", LIBRARY_FOLDER, file);
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        fail_msg("%s", dlerror());
    return library;
}

static void loads_alone_and_answers_before_init(void **state)
{
    (void)state;
    void *library = load("libaticalrt.so");
    assert_null(dlopen("libaticalcl.so", RTLD_NOW | RTLD_NOLOAD));
    assert_string_equal(CALL(library, calGetErrorString)(), "No Error");
    CALuint number;
    assert_int_equal(CALL(library, calGetVersion)(&number, &number, &number), CAL_RESULT_OK);
    assert_int_equal(number, 1848);
    assert_int_equal(CALL(library, calDeviceGetCount)(&number), CAL_RESULT_NOT_INITIALIZED);
    assert_non_null(strstr(CALL(library, calGetErrorString)(), "call calInit"));
    assert_int_equal(dlclose(library), 0);
}

static void both_names_are_one_instance_that_survives_dlclose(void **state)
{
    (void)state;
    void *newer = load("libaticalrt.so");
    CALdevice device;
    assert_int_equal(CALL(newer, calInit)(), CAL_RESULT_OK);
    assert_int_equal(CALL(newer, calDeviceOpen)(&device, 0), CAL_RESULT_OK);
    assert_int_equal(dlclose(newer), 0);
    void *older = load("libamdcalrt.so");
    assert_int_equal(CALL(older, calInit)(), CAL_RESULT_ALREADY);
    assert_int_equal(CALL(older, calDeviceClose)(device), CAL_RESULT_OK);
    assert_int_equal(CALL(older, calShutdown)(), CAL_RESULT_OK);
    assert_int_equal(dlclose(older), 0);
}

static void detect_devices(void)
{
    void *compiler = load("libaticalcl.so");
    void *library = load("libaticalrt.so");
    CALuint count;
    assert_int_equal(CALL(library, calInit)(), CAL_RESULT_OK);
    assert_int_equal(CALL(library, calDeviceGetCount)(&count), CAL_RESULT_OK);
    assert_true(count >= 1);
    assert_int_equal(CALL(library, calShutdown)(), CAL_RESULT_OK);
    assert_int_equal(dlclose(library), 0);
    assert_int_equal(dlclose(compiler), 0);
}

static void a_hundred_cycles_of_dlopen_and_dlclose(void **state)
{
    (void)state;
    setenv("CALVK_VALIDATE", "off", 1);
    assert_no_growth(detect_devices, 100, 128 << 10);
}

static void a_missing_driver_is_named(void **state)
{
    (void)state;
    setenv("VK_DRIVER_FILES", "/absent.json", 1);
    setenv("VK_ICD_FILENAMES", "/absent.json", 1);
    void *library = load("libaticalrt.so");
    assert_int_equal(CALL(library, calInit)(), CAL_RESULT_ERROR);
    const char *error = CALL(library, calGetErrorString)();
    if (!strstr(error, "Vulkan driver") || !strstr(error, "mesa-vulkan-drivers"))
        fail_msg("no cause and cure in: %s", error);
}

int main(void)
{
    const struct CMUnitTest cases[] = {
        cmocka_unit_test(loads_alone_and_answers_before_init),
        cmocka_unit_test(both_names_are_one_instance_that_survives_dlclose),
        cmocka_unit_test(a_hundred_cycles_of_dlopen_and_dlclose),
        cmocka_unit_test(a_missing_driver_is_named),
    };
    return cmocka_run_group_tests(cases, NULL, NULL);
}
