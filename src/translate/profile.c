/* The table of drivers. */
#include "translate/profile.h"

typedef struct driver_row {
    driver_id id;
    uint32_t below_version; /* 0 for every version */
    uint32_t pointer_bits;  /* 0 for either size */
    device_facts facts;     /* only those that no query tells; the probe has the last word */
    device_quirks quirks;
    device_tuning tuning;
    device_system system;
} driver_row;

#define BENIGN_SYSTEM .watchdog = WATCHDOG_NONE, .reports_resets = true, .imports_are_free = true
#define GPU_FACTS                                                                                \
    .fuses64 = true, .keeps_denormals64 = true, .keeps_specials = true, .defines_domains = true, \
    .rounds_to_nearest = true
#define MESA_QUIRKS .loses_selected_zero_sign = true, .miscounts_iterations = true
/* Compiling a table takes quadratic time, only for it to end up in memory. */
#define MESA_GPU_TUNING                                                            \
    .longest_table = 64, .hoists = true, .merges_counters = true, .unrolls = true, \
    .caches_uniform_loads = true, .merges_groups = true
#define LAVAPIPE_QUIRKS                                                                    \
    MESA_QUIRKS, .limits_nesting = true, .slow_uniform_chains = true, .folds_zeros = true, \
                 .splits_constant_fma = true, .misreads_denormals_in_log2 = true
#define OLD_LAVAPIPE_QUIRKS                                                    \
    LAVAPIPE_QUIRKS, .overwrites_loop_values = true, .slow_loop_chains = true, \
                     .mistypes_atomic_operands = true, .waits_at_fences = true, .trusts_abs = true
/* lavapipe indexes an array by a tree of branches, and is several times slower by address. */
#define LAVAPIPE                                                                        \
    .id = DRIVER_LAVAPIPE, .facts = {.rounds_quotients = true, .rounds_doubles = true}, \
    .tuning = {.longest_array = 16,                                                     \
               .longest_table = 16,                                                     \
               .descriptors = true,                                                     \
               .repeats_pixels = true,                                                  \
               .pixels_in_rows = true,                                                  \
               .hoists = true,                                                          \
               .loads_wide = true}

/* The first row that matches counts. */
static const driver_row drivers[] = {
    {.id = DRIVER_NVIDIA,
     .system = {BENIGN_SYSTEM},
     .facts = {GPU_FACTS, .fuses32 = true, .rounds_doubles = true, .orders_zeros = true,
               .needs_no_probe = true},
     .quirks = {.confuses_one_with_true = true,
                .compares_by_sign = true,
                .chooses_by_minimum = true,
                .mixes_signedness = true,
                .drops_negations = true,
                .limits_reloading = true},
     .tuning = {.longest_table = 1024,
                .stages = true,
                .unrolls = true,
                .unrolls_fully = true,
                .prefetches = true,
                .pairs_stores = true,
                .wide_funnel_shift = true,
                .loads_doubles = true,
                .seeds_doubles = true,
                .merges_groups = true,
                .compiles_ahead = true,
                .copies_remote_inputs = true,
                .imports_new_pages = true,
                .copies_by_kernel = true}},
    {LAVAPIPE, .pointer_bits = 32,
     .quirks = {OLD_LAVAPIPE_QUIRKS, .folds_doubles_on_x87 = true,
                .crashes_on_long_division = true}},
    {LAVAPIPE, .below_version = 25, .quirks = {OLD_LAVAPIPE_QUIRKS}},
    {LAVAPIPE, .quirks = {LAVAPIPE_QUIRKS}},
    {.id = DRIVER_SWIFTSHADER,
     .quirks = {.overwrites_loop_values = true,
                .slow_branch_chains = true,
                .limits_reloading = true,
                .forgets_extended_results = true,
                .misreads_denormals_in_log2 = true,
                .rounds_large_integers_twice = true}},
    /* These three are tuned by their compilers' output alone. Prefetching costs them registers, and
     * staging makes them spill or halves their occupancy. AMD and Intel merge groups only to fill
     * their narrowest usual subgroup. */
    {.id = DRIVER_RADV,
     .system = {.watchdog = WATCHDOG_AMDGPU},
     .facts = {GPU_FACTS},
     .quirks = {MESA_QUIRKS},
     .tuning = {MESA_GPU_TUNING, .native_products = true, .native_rotate = true,
                .native_funnel_shift = true, .most_merged_threads = 32, .descriptors = true}},
    {.id = DRIVER_ANV,
     .system = {.watchdog = WATCHDOG_INTEL},
     .facts = {GPU_FACTS, .fuses32 = true},
     .quirks = {MESA_QUIRKS, .splits_constant_fma = true},
     .tuning = {MESA_GPU_TUNING, .redo_worth = 16, .pins_sums = true, .most_merged_threads = 16,
                .native_rotate = true, .descriptors = true}},
    {.id = DRIVER_NVK,
     .facts = {GPU_FACTS, .fuses32 = true},
     .quirks = {MESA_QUIRKS},
     .tuning = {MESA_GPU_TUNING, .native_products = true, .wide_funnel_shift = true,
                .pairs_stores = true}},
};

/* Any other driver gets every workaround that is cheap. */
static const driver_row unlisted = {
    .quirks = {MESA_QUIRKS, .splits_constant_fma = true, .misreads_denormals_in_log2 = true,
               .rounds_large_integers_twice = true, .confuses_one_with_true = true,
               .compares_by_sign = true, .chooses_by_minimum = true, .mixes_signedness = true,
               .drops_negations = true, .limits_reloading = true}};

static const driver_row *find_row(driver_identity driver)
{
    for (const driver_row *row = drivers; row < drivers + COUNT_OF(drivers); row++)
        if (row->id == driver.id && (!row->below_version || driver.version < row->below_version) &&
            (!row->pointer_bits || driver.pointer_bits == row->pointer_bits))
            return row;
    return &unlisted;
}

void profile_complete(device_profile *profile, driver_identity driver)
{
    const driver_row *row = find_row(driver);
    profile->listed = row != &unlisted;
    profile->facts.fuses32 |= row->facts.fuses32;
    profile->facts.fuses64 |= row->facts.fuses64;
    profile->facts.rounds_quotients = row->facts.rounds_quotients;
    profile->facts.rounds_doubles = row->facts.rounds_doubles;
    profile->facts.keeps_denormals64 |= row->facts.keeps_denormals64;
    profile->facts.keeps_specials |= row->facts.keeps_specials;
    profile->facts.defines_domains |= row->facts.defines_domains;
    profile->facts.rounds_to_nearest = row->facts.rounds_to_nearest;
    profile->facts.orders_zeros = row->facts.orders_zeros;
    profile->facts.needs_no_probe = row->facts.needs_no_probe;
    memcpy(&profile->quirks, &row->quirks, sizeof row->quirks);
    memcpy(&profile->tuning, &row->tuning, sizeof row->tuning);
    /* Mesa's pattern wants leave to ignore the signs of zeros. Without the extension, that can be
     * given only for the whole shader, and for NaNs too. */
    profile->tuning.native_products &= profile->facts.float_controls2;
    profile->system = profile->facts.on_cpu ? (device_system){BENIGN_SYSTEM} : row->system;
}

/* The limits on arrays stay, since they keep the real driver's compiler from stalling. */
void profile_tune_as(device_profile *profile, driver_id other)
{
    device_tuning own = profile->tuning;
    memcpy(&profile->tuning, &find_row((driver_identity){.id = other})->tuning, sizeof own);
    profile->tuning.longest_array = own.longest_array;
    profile->tuning.longest_table = own.longest_table;
}

bool profile_disable_quirk(device_profile *profile, const char *name, size_t length)
{
    static const struct {
        const char *name;
        size_t offset;
    } quirks[] = {
#define QUIRK(name, seen) {#name, offsetof(device_quirks, name)},
#include "translate/quirks.def"
    };
    for (size_t i = 0; i < COUNT_OF(quirks); i++) {
        if (strlen(quirks[i].name) == length && !memcmp(quirks[i].name, name, length)) {
            *(bool *)((char *)&profile->quirks + quirks[i].offset) = false;
            return true;
        }
    }
    return false;
}
