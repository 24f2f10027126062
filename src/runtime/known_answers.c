/* A driver that the table lacks has never been seen to run calvk's kernels. So at its first use it
 * runs a few whose answers are known, and the verdict is kept in the disk cache. */
#include "base/log.h"
#include "base/options.h"
#include "runtime/cache.h"
#include "runtime/module.h"
#include "runtime/vector.h"

enum {
    THREADS = 64,
    PRIME = 1000003,
};

#define HEADING "il_cs_2_0\ndcl_num_thread_per_group 64\n"

/* Each thread n starts with {n, n + 1.0, infinity, 0} in g[n], and leaves four answers there. */
typedef struct trial {
    const char *source;
    const char *subjects[4];
    void (*answer)(uint32_t n, uint32_t answers[4]);
    bool needs_doubles;
} trial;

static const char integer_source[] = HEADING "dcl_lds_id(0) 256\n"
                                             "dcl_literal l0, 0x9e3779b9, 1000003, 3, 1\n"
                                             "dcl_literal l1, 4, 63, 0, 0\n"
                                             "mov r0, g[vAbsTidFlat.x]\n"
                                             "imul r1.x, r0.x, l0.x\n"
                                             "umul_high r2.x, r1.x, l0.x\n"
                                             "umod r2.y, r1.x, l0.y\n"
                                             "mov r2.z, r0.w\n"
                                             "mov r1.y, r0.w\n"
                                             "whileloop\n"
                                             "imad r2.z, r2.z, l0.z, l0.w\n"
                                             "iadd r1.y, r1.y, l0.w\n"
                                             "ult r1.z, r0.x, r1.y\n"
                                             "break_logicalnz r1.z\n"
                                             "endloop\n"
                                             "imul r1.y, vTidInGrpFlat.x, l1.x\n"
                                             "lds_store_id(0) r1.y, r1.x\n"
                                             "fence_threads_lds\n"
                                             "ixor r1.y, r0.x, l1.y\n"
                                             "imul r1.y, r1.y, l1.x\n"
                                             "lds_load_id(0) r3, r1.y\n"
                                             "mov r2.w, r3.x\n"
                                             "mov g[vAbsTidFlat.x], r2\n"
                                             "end\n";

static void answer_integers(uint32_t n, uint32_t answers[4])
{
    const uint32_t factor = 0x9e3779b9;
    answers[0] = (uint32_t)((uint64_t)(n * factor) * factor >> 32);
    answers[1] = n * factor % PRIME;
    answers[2] = 0;
    for (uint32_t i = 0; i <= n; i++)
        answers[2] = 3 * answers[2] + 1;
    answers[3] = (n ^ 63) * factor;
}

static const char float_source[] = HEADING "dcl_literal l0, 1, -1.0, 0.0, 0x39800000\n"
                                           "dcl_literal l1, 1.0, 0x3f801000, 0.5, 0\n"
                                           "mov r0, g[vAbsTidFlat.x]\n"
                                           "mul r1.x, r0.z, r0.w\n"
                                           "iand r2.x, r0.x, l0.x\n"
                                           "cmov_logical r1.y, r2.x, l0.y, l0.z\n"
                                           "iadd r2.y, r0.w, l1.x\n"
                                           "add r2.y, r2.y, l0.w\n"
                                           "fma r1.z, r2.y, r2.y, l1_neg(xyzw).y\n"
                                           "add r2.z, r0.y, l1.z\n"
                                           "ftoi r1.w, r2.z\n"
                                           "mov g[vAbsTidFlat.x], r1\n"
                                           "end\n";

static void answer_floats(uint32_t n, uint32_t answers[4])
{
    answers[0] = 0;
    answers[1] = n % 2 ? float_bits(-1.0F) : 0;
    answers[2] = float_bits(0x1p-24F); /* (1 + 2^-12)^2 - (1 + 2^-11) */
    answers[3] = n + 1;
}

static const char double_source[] = HEADING "dcl_literal l0, 0x01000000, 0x3ff00000, 0x02000000, "
                                            "0xbff00000\n"
                                            "mov r0, g[vAbsTidFlat.x]\n"
                                            "f2d r1.xy, r0.y\n"
                                            "itof r2.x, r0.x\n"
                                            "add r2.x, r2.x, r2.1\n"
                                            "f2d r2.xy, r2.x\n"
                                            "ddiv r3.xy, r1.xy, r2.xy\n"
                                            "iadd r4, r0.w, l0\n"
                                            "dmad r5.xy, r4.xy, r4.xy, r4.zw\n"
                                            "mov r3.zw, r5.xyxy\n"
                                            "mov g[vAbsTidFlat.x], r3\n"
                                            "end\n";

static void answer_doubles(uint32_t n, uint32_t answers[4])
{
    (void)n;
    const double exact[2] = {1, 0x1p-56}; /* (1 + 2^-28)^2 - (1 + 2^-27) */
    memcpy(answers, exact, sizeof exact);
}

static const trial trials[] = {
    {integer_source,
     {"umul_high", "umod", "a loop that threads leave apart", "LDS"},
     answer_integers,
     false},
    {float_source,
     {"zero times infinity", "the sign of a chosen zero", "fma", "ftoi"},
     answer_floats,
     false},
    {double_source, {"ddiv", "ddiv", "dmad", "dmad"}, answer_doubles, true},
};

static bool fill(gpu_resource *values)
{
    uint32_t(*words)[4] = gpu_resource_map(values);
    for (uint32_t n = 0; words && n < THREADS; n++)
        memcpy(words[n], (uint32_t[]){n, float_bits((float)n + 1), 0x7f800000, 0}, sizeof *words);
    return words && gpu_resource_unmap(values);
}

/* Sets one bit for each of the trial's subjects that is wrong. */
static bool compare(const trial *each, gpu_resource *values, uint32_t *wrong)
{
    uint32_t(*words)[4] = gpu_resource_map(values);
    for (uint32_t n = 0; words && n < THREADS; n++) {
        uint32_t answers[4];
        each->answer(n, answers);
        for (int i = 0; i < 4; i++)
            *wrong |= (uint32_t)(words[n][i] != answers[i]) << i;
    }
    return words && gpu_resource_unmap(values);
}

static bool run_trial(gpu_device *device, gpu_context *context, gpu_resource *values,
                      const trial *each, uint32_t *wrong)
{
    gpu_event event;
    const gpu_launch launch = {
        gpu_module_load(device, each->source, strlen(each->source), IL_GENERATION_EVERGREEN),
        &(gpu_binding){.resource = values}, .group_size = {THREADS, 1, 1},
        .group_count = {1, 1, 1}};
    bool ran = launch.module && fill(values) && gpu_context_launch(context, &launch, 1, &event) &&
               compare(each, values, wrong);
    if (launch.module)
        gpu_module_unload(launch.module);
    return ran;
}

typedef struct verdict {
    uint32_t wrong[COUNT_OF(trials)];
} verdict;

static bool run_trials(gpu_device *device, verdict *found)
{
    const gpu_layout layout = {
        .width = 16 * THREADS, .height = 1, .pitch = 16 * THREADS}; /* of bytes */
    gpu_context *context = gpu_context_create(device);
    gpu_resource *values = context ? gpu_resource_create_local(device, &layout) : NULL;
    bool ran = values != NULL;
    for (size_t i = 0; ran && i < COUNT_OF(trials); i++)
        ran = (trials[i].needs_doubles && !device->adapter->profile.facts.float64) ||
              run_trial(device, context, values, &trials[i], &found->wrong[i]);
    if (values)
        gpu_resource_free(values);
    if (context)
        gpu_context_destroy(context);
    return ran;
}

static void report(const gpu_adapter *facts, const verdict *found)
{
    char list[256] = "";
    const char *last = NULL;
    for (size_t i = 0; i < 4 * COUNT_OF(trials); i++) {
        const char *subject = trials[i / 4].subjects[i % 4];
        if (!(found->wrong[i / 4] >> i % 4 & 1) || (last && !strcmp(last, subject)))
            continue;
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", last ? ", " : "",
                 subject);
        last = subject;
    }
    if (last)
        log_warning("%s (%s) gives wrong answers for: %s. Do not trust its results. Update the "
                    "driver, or run calvk test and send its report",
                    facts->name, facts->driver, list);
    else
        log_info("calvk does not know the driver of %s, which gave a few known answers rightly",
                 facts->name);
}

static bool recall(uint64_t key, verdict *found)
{
    size_t size;
    void *stored = cache_read(key, &size);
    bool known = stored && size == sizeof *found;
    if (known)
        memcpy(found, stored, size);
    free(stored);
    return known;
}

void known_answers_check(gpu_device *device)
{
    static _Atomic uint64_t last_key;
    adapter *physical = device->adapter;
    /* The trials' own modules come back here. Native math need not round as they expect. */
    if (physical->profile.listed || options_get()->math == OPTION_MATH_NATIVE ||
        atomic_exchange(&physical->was_tried, true))
        return;
    uint64_t key = adapter_cache_key(physical) + options_get()->math;
    /* A program may call calInit again and again, with the cache off. */
    if (atomic_exchange(&last_key, key) == key)
        return;
    verdict found = {0};
    if (!recall(key, &found)) {
        if (!run_trials(device, &found)) {
            log_warning("%s could not run a few known answers: %s", physical->facts.name,
                        error_text());
            return;
        }
        cache_write(key, &(cache_part){&found, sizeof found}, 1);
    }
    report(&physical->facts, &found);
}
