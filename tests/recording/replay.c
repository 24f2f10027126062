/* Replays the fixture as it is, damaged, and edited under a right checksum. */
#include "tool/replay/replay.h"

#include "base/error.h"
#include "base/file.h"
#include "tool/replay/invoke.h"
#include "tool/replay/launches.h"

#include "rig.h"

#define FIXTURE FIXTURES "/version-1.capture"

static char differences[4096];

static void collect(const char *text)
{
    size_t length = strlen(differences);
    snprintf(differences + length, sizeof differences - length, "%s\n", text);
}

static bool replay(FILE *file, double tolerance, replay_totals *totals)
{
    replay_settings settings = {.invoke = call_invoke,
                                .error_string = calGetErrorString,
                                .report = collect,
                                .tolerance = tolerance};
    capture_reader reader;
    *differences = '\0';
    *totals = (replay_totals){0};
    fseek(file, 0, SEEK_SET);
    bool ran = capture_open_reader(&reader, file) && replay_run(&reader, &settings, totals);
    capture_close_reader(&reader);
    fclose(file);
    return ran;
}

static FILE *file_of(const void *bytes, size_t size)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    return file;
}

/* The fixture with its first `from` word in a record of this type changed to `to`. */
static FILE *edit(record_type edited_type, uint32_t from, uint32_t to)
{
    FILE *fixture = fopen(FIXTURE, "rb");
    capture_reader reader;
    capture_writer writer;
    assert_true(fixture && capture_open_reader(&reader, fixture));
    capture_open_writer(&writer, file_of("", 0));
    bool edited = false;
    for (uint32_t type; !capture_at_end(&reader); capture_end_record(&writer)) {
        assert_true(capture_next_record(&reader, &type));
        capture_begin_record(&writer, (record_type)type);
        while (reader.next < reader.end) {
            uint32_t word = capture_take_word(&reader);
            bool edits = !edited && type == edited_type && word == from;
            capture_put_word(&writer, edits ? to : word);
            edited |= edits;
        }
    }
    assert_true(edited && capture_commit(&writer));
    capture_close_reader(&reader);
    fclose(fixture);
    free(writer.record);
    return writer.file;
}

TEST(version_1_replays)
{
    replay_totals totals;
    if (!replay(fopen(FIXTURE, "rb"), 0, &totals))
        fail_msg("%s", error_text());
    assert_string_equal(differences, "");
    assert_true(totals.launches == 8 && totals.copies == 2 && totals.comparisons == 8);
}

/* Its program also wrote through a remote pointer after the unmap. */
TEST(version_2_replays)
{
    replay_totals totals;
    if (!replay(fopen(FIXTURES "/version-2.capture", "rb"), 0, &totals))
        fail_msg("%s", error_text());
    assert_string_equal(differences, "");
    assert_true(totals.launches == 10 && totals.copies == 2);
}

static const kernel_view *view_named(const recorded_kernel *recorded, const char *name)
{
    uint32_t i = 0;
    while (strcmp(recorded->program->bindings.items[i].name, name) != 0)
        i++;
    return &recorded->launch.views[i];
}

TEST(each_kernel_comes_with_a_launch)
{
    replay_settings settings = {
        .invoke = call_invoke, .error_string = calGetErrorString, .report = collect};
    recorded_launches all;
    if (!launches_read(FIXTURES "/version-2.capture", settings, &all))
        fail_msg("%s", error_text());
    assert_true(all.count == 3 && !all.totals.differences);

    /* g[id] = 3 * g[id] + 2, on 1, 2, 3... The program never sees what that leaves in g[]. */
    const recorded_launch *step = &all.items[0];
    assert_true(step->count == 8 && step->number == 1 && step->threads == 64);
    assert_string_equal(step->kernels.items[0].text, stepping_source);
    const recorded_resource *data = step->resources.items[!step->resources.items[0]->after];
    assert_true(!data->remote && data->width == 64 && data->size == 1024);
    assert_ptr_equal(view_named(step->kernels.items, "g[]")->memory.host, data->before);
    assert_memory_equal(data->before + 16, ((uint32_t[]){2, 2, 2, 2}), 16);
    assert_memory_equal(data->after + 16, ((uint32_t[]){8, 8, 8, 8}), 16);
    assert_true(all.items[1].kernels.count == 2 && all.items[1].resources.count == 2);

    const recorded_kernel *sampling = all.items[2].kernels.items;
    assert_true(sampling->launch.extent[0] == 4 && sampling->launch.extent[1] == 2);
    assert_int_equal(view_named(sampling, "s0")->sampler.wrap[0], KERNEL_WRAP_REPEAT);
    assert_int_equal(view_named(sampling, "s0")->sampler.wrap[1], KERNEL_WRAP_EDGE);
    assert_true(view_named(sampling, "o0")->pitch == 64 && !view_named(sampling, "o0")->aliased);
    launches_free(&all);
}

TEST(a_changed_word_gives_one_difference)
{
    /* The program wrote the 7 into mapped memory, and its kernel tripled it. */
    replay_totals totals;
    assert_true(replay(edit(RECORD_OUTPUT, 21, 22), 1, &totals));
    ASSERT_WORDS(differences, "1 elements differ|64 x 1; element 25,0 has 0x15, not 0x16");
    assert_int_equal(totals.differences, 1);

    assert_true(replay(edit(RECORD_WRITE, float_bits(2000), float_bits(2001)), 0, &totals));
    ASSERT_WORDS(differences, "calResMap: 4 elements differ|element 1,0|(2001, not 2000)");
    assert_int_equal(totals.differences, 1);
}

TEST(floats_may_differ_within_the_tolerance)
{
    replay_totals totals;
    assert_true(replay(edit(RECORD_OUTPUT, float_bits(2000), float_bits(2001)), 1e-3, &totals));
    assert_int_equal(totals.differences, 0);
    assert_true(replay(edit(RECORD_OUTPUT, float_bits(2000), float_bits(2001)), 1e-4, &totals));
    assert_int_equal(totals.differences, 1);
    assert_true(replay(edit(RECORD_OUTPUT, float_bits(2000), 0x7f800000), 1, &totals));
    assert_int_equal(totals.differences, 1);
}

TEST(a_call_that_fails_only_now_stops_it)
{
    replay_totals totals;
    assert_false(replay(edit(RECORD_RESULT, CAL_RESULT_BUSY, CAL_RESULT_OK), 0, &totals));
    ASSERT_WORDS(error_text(), "had succeeded, and now fails: calResFree: |calCtxReleaseMem");
    assert_false(replay(edit(RECORD_CALL, CALL_calDeviceOpen, 999), 0, &totals));
    ASSERT_WORDS(error_text(), "cannot replay (999)");
    assert_false(replay(edit(RECORD_WRITE, 0, 1 << 20), 0, &totals));
    ASSERT_WORDS(error_text(), "damaged|beyond the end");
}

static void assert_refused(const char *bytes, size_t size, const char *words)
{
    replay_totals totals;
    assert_false(replay(file_of(bytes, size), 0, &totals));
    ASSERT_WORDS(error_text(), words);
    assert_int_equal(totals.calls, 0);
}

TEST(damage_is_refused_before_anything_runs)
{
    size_t size;
    char *bytes = file_read(FIXTURE, 1 << 20, &size);
    assert_non_null(bytes);
    for (size_t at = 0; at < size; at += at < 64 ? 1 : 37) {
        assert_refused(bytes, at, "truncated");
        bytes[at] ^= 0x10;
        assert_refused(bytes, size,
                       at < 8    ? "not a capture"
                       : at < 12 ? "version|update calvk"
                                 : "the capture is ");
        bytes[at] ^= 0x10;
    }
    free(bytes);
}

int main(void)
{
    setenv("CALVK_CACHE", "off", 1);
    const struct CMUnitTest cases[] = {
        cmocka_unit_test(version_1_replays),
        cmocka_unit_test(version_2_replays),
        cmocka_unit_test(each_kernel_comes_with_a_launch),
        cmocka_unit_test(a_changed_word_gives_one_difference),
        cmocka_unit_test(floats_may_differ_within_the_tolerance),
        cmocka_unit_test(a_call_that_fails_only_now_stops_it),
        cmocka_unit_test(damage_is_refused_before_anything_runs),
    };
    return cmocka_run_group_tests(cases, NULL, NULL);
}
