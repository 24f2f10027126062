/* Compares the public headers with every generation of AMD's. */
#include <cal_private_ext.h>
#include <calcl_ext.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define NO (-1)

typedef enum generation {
    SDK_1_4,
    SDK_2_0_BETA,
    SDK_2_0,
    SDK_2_3,
    SDK_8_95,
    GENERATION_COUNT
} generation;

typedef struct fact {
    const char *name;
    long long ours;
    long long theirs[GENERATION_COUNT];
} fact;

#define ARGUMENTS_0
#define ARGUMENTS_1 0
#define ARGUMENTS_2 0, 0
#define ARGUMENTS_3 0, 0, 0
#define ARGUMENTS_4 0, 0, 0, 0
#define ARGUMENTS_5 0, 0, 0, 0, 0
#define ARGUMENTS_6 0, 0, 0, 0, 0, 0
#define ARGUMENTS_7 0, 0, 0, 0, 0, 0, 0

static const fact facts[] = {
#define VALUE(name, ...) {#name, name, {__VA_ARGS__}},
#define SIZE(type, ...) {#type, sizeof(type), {__VA_ARGS__}},
#define OFFSET(type, field, ...) {#type "." #field, offsetof(type, field), {__VA_ARGS__}},
/* The call is never made, but compiles only with the right number of arguments. */
#define FUNCTION(name, count) \
    {#name, _Generic((name(ARGUMENTS_##count), 0), int : (count)), {NO, NO, NO, NO, count}},
#include "facts.def"
};

/* Where calvk follows 8.95 and an earlier generation differs, up to and including `last`. */
static const struct difference {
    const char *name;
    generation last;
} differences[] = {
    /* More dimensions were added. No function of calvk takes one. */
    {"CAL_DIM_LAST", SDK_2_3},
    /* These only grew, and the library writes no more than the caller's struct_size. */
    {"CALdeviceattribs", SDK_2_3},
    {"CALdevicestatus", SDK_2_0},
    /* This has no struct_size, and until 2.0 it had a field wavefrontPerSIMD. CALVK_FUNC_INFO
     * chooses the layout that the library writes. */
    {"CALfuncInfo", SDK_2_3},
    {"CALfuncInfo.totalNumThreadGroup", SDK_1_4},
    {"CALfuncInfo.numWavefrontPerSIMD", SDK_2_0},
    {"CALfuncInfo.isMaxNumWavePerSIMD", SDK_2_0},
    {"CALfuncInfo.setBufferForNumGroup", SDK_2_0},
};

static bool is_known_difference(const char *name, generation sdk)
{
    for (size_t i = 0; i < COUNT(differences); i++)
        if (strcmp(differences[i].name, name) == 0)
            return sdk <= differences[i].last;
    return false;
}

/* A listed difference that is none fails too, which keeps the list true. */
static void compare_with_generation(void **state)
{
    if (sizeof(void *) != 8 || sizeof(long) != 8)
        skip();
    generation sdk = *(const generation *)*state;
    size_t compared = 0, wrong = 0;
    for (const fact *f = facts; f < facts + COUNT(facts); f++) {
        if (f->theirs[sdk] == NO)
            continue;
        compared++;
        if ((f->ours != f->theirs[sdk]) != is_known_difference(f->name, sdk)) {
            print_error("%s: calvk has %lld, AMD had %lld\n", f->name, f->ours, f->theirs[sdk]);
            wrong++;
        }
    }
    assert_true(compared > 100);
    assert_int_equal(wrong, 0);
}

#define GENERATION_TEST(sdk)                                                               \
    {                                                                                      \
        .name = #sdk, .test_func = compare_with_generation, .initial_state = &(generation) \
        {                                                                                  \
            sdk                                                                            \
        }                                                                                  \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        GENERATION_TEST(SDK_1_4), GENERATION_TEST(SDK_2_0_BETA), GENERATION_TEST(SDK_2_0),
        GENERATION_TEST(SDK_2_3), GENERATION_TEST(SDK_8_95),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
