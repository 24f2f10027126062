/* Resources over the same bytes of the program's memory. */
#include "checks.h"

enum {
    BLOCK_WORDS = 12 * ROW_WORDS,
    WINDOW_ROWS = 2,
    WINDOW_WORDS = WINDOW_ROWS * ROW_WORDS,
    WINDOWS = 10,
    /* Offsets in words, at which memory is imported, and at which it must be mirrored. */
    ALIGNED = 4,
    UNALIGNED = 1,
};

static _Alignas(4096) uint32_t block[BLOCK_WORDS];

static void open_rig(void)
{
    driver.has_queues = true;
    MUST(rig_open());
    for (uint32_t i = 0; i < BLOCK_WORDS; i++)
        block[i] = i;
}

static buffer window(uint32_t first_word, CALuint rows)
{
    buffer wrapped;
    MUST(buffer_wrap(&wrapped, rig.device, block + first_word, rows));
    return wrapped;
}

static void expect_block_tripled(uint32_t first_word, uint32_t words, uint32_t input)
{
    for (uint32_t i = 0; i < words; i++)
        assert_int_equal(block[first_word + i], tripled(input, 7, i));
}

/* Threads beyond a small domain may repeat its last pixel, unless that could be seen. */
TEST(a_launch_in_place_runs_once)
{
    open_rig();
    for (uint32_t at = UNALIGNED; at <= ALIGNED; at += ALIGNED - UNALIGNED) {
        block[at] = 1;
        kernel *run = &rig.triples[0];
        CALevent event;
        MUST(kernel_bind(run, "i0", window(at, 1)) && kernel_bind(run, "o0", window(at, 1)) &&
             kernel_bind(run, "cb0", rig.constants) &&
             kernel_run_pixels(run, (CALdomain){0, 0, 1, 1}, &event) &&
             event_wait(rig.contexts[0], event));
        assert_int_equal(block[at], 3 * 1 + 7);
    }
}

TEST(only_shared_bytes_get_a_barrier)
{
    open_rig();
    buffer whole = window(0, 4), first = window(0, 1), second = window(ROW_WORDS, 1);
    buffer input = counting(1, 0);
    driver.barriers = 0;
    triple(0, input, first);
    triple(0, input, second);
    assert_int_equal(driver.barriers, 0);
    triple(0, whole, zeros(4));
    assert_int_equal(driver.barriers, 1);
}

TEST(a_new_resource_follows_work_that_is_already_queued)
{
    open_rig();
    triple(0, counting(2, 50), window(0, 2));
    buffer output = zeros(1);
    CALevent event;
    MUST(buffer_copy(rig.contexts[1], window(ROW_WORDS, 1), output, &event));
    expect_tripled(output, 50 + ROW_WORDS);
}

TEST(a_remote_resource_can_be_wrapped)
{
    open_rig();
    buffer remote, wrapped = {0};
    uint32_t *words;
    MUST(buffer_remote(&remote, &rig.device, 1, 1) && buffer_map(remote, &words) &&
         OK(calResUnmap(remote.resource)) && buffer_wrap(&wrapped, rig.device, words, 1));
    triple(0, counting(1, 9), wrapped);
    expect_tripled(remote, 9);
    MUST(OK(calResFree(wrapped.resource)));
}

/* Each thread writes x through g[], and copies it to y through uav0, which starts a row later. */
static const char two_names_source[] = "il_cs_2_0\n"
                                       "dcl_num_thread_per_group 64\n"
                                       "dcl_raw_uav_id(0)\n"
                                       "dcl_literal l0, 64, 16, 4, 1000\n"
                                       "iadd r0.x, vAbsTidFlat.x, l0.x\n"
                                       "iadd g[r0.x].x, vAbsTidFlat.x, l0.w\n"
                                       "fence_threads_memory\n"
                                       "imul r1.x, vAbsTidFlat.x, l0.y\n"
                                       "uav_raw_load_id(0) r2.x, r1.x\n"
                                       "iadd r1.x, r1.x, l0.z\n"
                                       "uav_raw_store_id(0) mem.x, r1.x, r2.x\n"
                                       "end\n";

static bool run_two_names(uint32_t global_at, uint32_t uav_at)
{
    kernel run;
    CALevent event;
    MUST(kernel_load(&run, rig.contexts[0], two_names_source) &&
         kernel_bind(&run, "g[]", window(global_at, 2)) &&
         kernel_bind(&run, "uav0", window(uav_at, 2)));
    return kernel_run_rows(&run, 1, &event) && event_wait(rig.contexts[0], event);
}

TEST(one_launch_sees_one_memory_through_both_names)
{
    open_rig();
    for (uint32_t at = UNALIGNED; at <= ALIGNED; at += ALIGNED - UNALIGNED) {
        memset(block, 0, sizeof block);
        MUST(run_two_names(at, at + ROW_WORDS));
        for (uint32_t i = 0; i < ROW_WORDS; i++)
            assert_int_equal(block[at + ROW_WORDS + i], i % 4 < 2 ? 1000 + i / 4 : 0);
    }
}

TEST(two_writers_that_no_mirror_can_hold_are_refused)
{
    open_rig();
    assert_false(run_two_names(ALIGNED, UNALIGNED + ROW_WORDS));
    assert_non_null(strstr(calGetErrorString(), "overlap"));
    triple(0, counting(1, 3), window(0, 1));
    MUST(OK(calCtxDestroy(rig.contexts[0])));
    expect_block_tripled(0, ROW_WORDS, 3);
}

/* Random work on windows of the block, beside a model that does it at once. */
static struct {
    uint32_t random, model[BLOCK_WORDS];
    CALdevice devices[2];
    CALcontext contexts[2][2];
    kernel triples[2][2];
    struct place {
        buffer buffer;
        uint32_t at;
    } places[2][WINDOWS];
} trial;

static uint32_t below(uint32_t limit)
{
    trial.random = trial.random * 1664525 + 1013904223;
    return (trial.random >> 8) % limit;
}

static void wrap_anywhere(struct place *place, CALdevice device)
{
    place->at = below(BLOCK_WORDS / ROW_WORDS - WINDOW_ROWS) * ROW_WORDS;
    place->at += (uint32_t[]){0, 0, ALIGNED, UNALIGNED}[below(4)];
    MUST(buffer_wrap(&place->buffer, device, block + place->at, WINDOW_ROWS));
}

static bool are_apart(const struct place *a, const struct place *b)
{
    return a->at >= b->at + WINDOW_WORDS || b->at >= a->at + WINDOW_WORDS;
}

static void random_step(void)
{
    uint32_t device = below(2), context = below(2), action = below(20), *words;
    struct place *places = trial.places[device];
    struct place *in = &places[below(WINDOWS)], *out = &places[below(WINDOWS)];
    const struct place *constants = &places[below(WINDOWS)];
    uint32_t *model = trial.model;
    CALevent event;
    if (action < 6) {
        MUST(buffer_copy(trial.contexts[device][context], in->buffer, out->buffer, &event));
        memmove(model + out->at, model + in->at, WINDOW_WORDS * sizeof *model);
    } else if (action < 18) {
        if ((in->at != out->at && !are_apart(in, out)) || !are_apart(constants, out))
            return; /* the threads would race */
        MUST(kernel_triple(&trial.triples[device][context], in->buffer, constants->buffer,
                           out->buffer, &event));
        for (uint32_t i = 0; i < WINDOW_WORDS; i++)
            model[out->at + i] = 3 * model[in->at + i] + model[constants->at + i % 4];
    } else if (action < 19) {
        MUST(buffer_map(out->buffer, &words));
        assert_memory_equal(words, model + out->at, WINDOW_WORDS * sizeof *model);
        for (uint32_t i = 0; i < WINDOW_WORDS; i++)
            words[i] = model[out->at + i] = below(1 << 20);
        MUST(OK(calResUnmap(out->buffer.resource)));
    } else {
        MUST(OK(calResFree(out->buffer.resource)));
        wrap_anywhere(out, trial.devices[device]);
    }
}

static void expect_random_work_to_match(uint32_t seed)
{
    open_rig();
    trial.random = seed;
    memcpy(trial.model, block, sizeof block);
    for (CALuint device = 0; device < 2; device++) {
        MUST(OK(calDeviceOpen(&trial.devices[device], device)));
        for (int i = 0; i < 2; i++)
            MUST(OK(calCtxCreate(&trial.contexts[device][i], trial.devices[device])) &&
                 kernel_load(&trial.triples[device][i], trial.contexts[device][i], triple_source));
        for (int i = 0; i < WINDOWS; i++)
            wrap_anywhere(&trial.places[device][i], trial.devices[device]);
    }
    for (int i = 0; i < 2000; i++)
        random_step();
    for (int i = 0; i < 2 * WINDOWS; i++)
        MUST(OK(calResFree(trial.places[i % 2][i / 2].buffer.resource)));
    assert_memory_equal(block, trial.model, sizeof block);
}

TEST(random_work_matches_a_model)
{
    expect_random_work_to_match(1);
}

TEST(random_work_matches_a_model_where_nothing_can_be_imported)
{
    driver.lacks_import = true;
    expect_random_work_to_match(2);
}

int main(void)
{
    setenv("CALVK_VALIDATE", "on", 1);
    setenv("CALVK_DEVICES", "llvmpipe,llvmpipe", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_launch_in_place_runs_once, rig_close),
        cmocka_unit_test_teardown(only_shared_bytes_get_a_barrier, rig_close),
        cmocka_unit_test_teardown(a_new_resource_follows_work_that_is_already_queued, rig_close),
        cmocka_unit_test_teardown(a_remote_resource_can_be_wrapped, rig_close),
        cmocka_unit_test_teardown(one_launch_sees_one_memory_through_both_names, rig_close),
        cmocka_unit_test_teardown(two_writers_that_no_mirror_can_hold_are_refused, rig_close),
        cmocka_unit_test_teardown(random_work_matches_a_model, rig_close),
        cmocka_unit_test_teardown(random_work_matches_a_model_where_nothing_can_be_imported,
                                  rig_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
