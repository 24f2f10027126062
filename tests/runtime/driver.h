/* A libvulkan.so.1 that stands between calvk and the real one. It counts calls, makes them fail,
 * and makes lavapipe look like other devices. Change it only while no other thread is in CAL.
 *
 * A program that is not linked to it finds it through LD_LIBRARY_PATH, and TEST_DRIVER then names
 * the disguises: queues, no-import. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct test_driver {
    /* Two compute queues and two transfer queues. Work is held back until something waits for it,
     * so that a dependency without a semaphore runs in the wrong order. */
    bool has_queues;
    bool holds_work;  /* asking whether held work is done never starts it */
    bool is_hardware; /* and aborts if it is called after its exit handler, as a GPU's driver may */
    bool lacks_import, lacks_addresses;
    uint32_t max_group_count; /* on each axis, unless 0 */
    uint64_t heap_bytes;      /* that it claims, unless 0 */

    void (*_Atomic at_next_compile)(void); /* called once, from vkCreateComputePipelines */
    /* A timed wait ends at once, as if its time had run out, and adds that time here. */
    bool never_finishes;
    _Atomic uint64_t nanoseconds_waited;

    /* The call that takes this to 0 fails, or all from then on. Once lost, a device stays lost. */
    int calls_until_failure;
    bool keeps_failing, loses_device;
    const char *failed_call;

    atomic_int objects; /* created and not destroyed */
    atomic_uint barriers, dispatches, indirect_dispatches, submissions, semaphore_waits;
    _Atomic uint64_t copied_bytes;
} test_driver;

extern test_driver driver;
