/* A 32-bit process runs out of addresses long before the device runs out of memory. */
#include <cal.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    SIDE = 4096 /* by half as many rows of float4: 128 MiB */
};

static CALdevice device;

static int open_device(void **state)
{
    (void)state;
    return calInit() != CAL_RESULT_OK || calDeviceOpen(&device, 0) != CAL_RESULT_OK;
}

static int shut_down(void **state)
{
    (void)state;
    return calShutdown() != CAL_RESULT_OK;
}

static void assert_explained(CALresult result)
{
    assert_int_not_equal(result, CAL_RESULT_OK);
    if (!strstr(calGetErrorString(), "32-bit"))
        fail_msg("the cause is not named: %s", calGetErrorString());
}

static void assert_usable(void)
{
    CALresource small;
    void *mapped;
    CALuint pitch;
    assert_int_equal(calResAllocLocal1D(&small, device, 64, CAL_FORMAT_UINT_1, 0), CAL_RESULT_OK);
    assert_int_equal(calResMap(&mapped, &pitch, small, 0), CAL_RESULT_OK);
    assert_int_equal(((uint32_t *)mapped)[63], 0);
    assert_int_equal(calResUnmap(small), CAL_RESULT_OK);
    assert_int_equal(calResFree(small), CAL_RESULT_OK);
}

/* Its size is 0 in 32 bits. */
static void four_gibibytes(void **state)
{
    (void)state;
    CALresource huge;
    assert_explained(calResAllocRemote2D(&huge, &device, 1, 16384, 16384, CAL_FORMAT_FLOAT_4, 0));
    assert_usable();
}

/* Takes the addresses without touching them, which costs no time or memory. */
static void with_few_addresses(CALresult action(CALresource *), CALresource *resource)
{
    void *taken[4096 / 32];
    size_t count = 0;
    while (count < sizeof taken / sizeof *taken && (taken[count] = malloc(32 << 20)))
        count++;
    if (count)
        free(taken[--count]); /* leaves room for the library's small needs */
    CALresult result = action(resource);
    while (count)
        free(taken[--count]);
    assert_explained(result);
    assert_int_equal(action(resource), CAL_RESULT_OK);
}

static CALresult allocate_remote(CALresource *resource)
{
    return calResAllocRemote2D(resource, &device, 1, SIDE, SIDE / 2, CAL_FORMAT_FLOAT_4, 0);
}

static CALresult map(CALresource *resource)
{
    void *mapped;
    CALuint pitch;
    return calResMap(&mapped, &pitch, *resource, 0);
}

static void an_allocation_that_cannot_fit(void **state)
{
    (void)state;
    CALresource remote;
    with_few_addresses(allocate_remote, &remote);
    assert_int_equal(calResFree(remote), CAL_RESULT_OK);
}

static void a_mapping_that_cannot_fit(void **state)
{
    (void)state;
    CALresource local;
    assert_int_equal(calResAllocLocal2D(&local, device, SIDE, SIDE / 2, CAL_FORMAT_FLOAT_4, 0),
                     CAL_RESULT_OK);
    with_few_addresses(map, &local);
    assert_int_equal(calResUnmap(local), CAL_RESULT_OK);
    assert_int_equal(calResFree(local), CAL_RESULT_OK);
}

int main(void)
{
    setenv("CALVK_STAGING", "always", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_gibibytes),
        cmocka_unit_test(an_allocation_that_cannot_fit),
        cmocka_unit_test(a_mapping_that_cannot_fit),
    };
    return cmocka_run_group_tests(tests, open_device, shut_down);
}
