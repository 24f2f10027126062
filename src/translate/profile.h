/* All that the translator and the runtime know about a device and its driver. Everything else
 * relies only on what Vulkan and SPIR-V promise. */
#pragma once

#include "base/util.h"

/* What the device has. All zero is the least that Vulkan 1.2 promises, but for the limits. */
typedef struct device_facts {
    uint32_t push_constant_bytes, max_group_threads, workgroup_bytes;
    uint32_t storage_buffer_bytes; /* the most that one reaches; 0 if they cannot be pushed */
    bool on_cpu;                   /* kernels run on the host's processors */
    bool int64, float64;           /* without them, passes compute in 32-bit integers */
    bool narrow_storage;           /* storageBuffer8BitAccess and storageBuffer16BitAccess */
    bool int64_atomics;            /* shaderBufferInt64Atomics */
    bool clock;                    /* shaderSubgroupClock */
    bool shuffles;                 /* subgroups of 4 or more threads have ballots and shuffles */
    bool keeps_nan32, keeps_nan64; /* shaderSignedZeroInfNanPreserveFloat32 and 64 */
    /* DenormPreserve may be declared for doubles; and if so, it must be for floats too. */
    bool has_denormal_mode64, shares_denormal_mode;
    bool has_rounding_mode32, has_rounding_mode64; /* RoundingModeRTE may be declared */
    bool float_controls2;                          /* shaderFloatControls2, and keeps_nan32 too */

    /* No query tells these. They come from the table of drivers, or from the runtime's probe. */
    bool fuses32, fuses64;  /* Fma rounds once, and keeps NaN and -0 */
    bool rounds_quotients;  /* FDiv of floats is correctly rounded */
    bool rounds_doubles;    /* so are FDiv and Sqrt of doubles */
    bool keeps_denormals64; /* under that mode if the device has it, or else by habit */
    bool keeps_specials;    /* GLSL.std.450 keeps NaN and -0, which keeps_nan32 does not promise */
    bool defines_domains;   /* its roots and logarithms give IEEE's results from zero down */
    bool rounds_to_nearest; /* with no mode declared */
    bool orders_zeros;      /* NMin and NMax put -0 below +0 */
    bool needs_no_probe;
} device_facts;

typedef struct device_quirks {
#define QUIRK(name, seen) bool name;
#include "translate/quirks.def"
} device_quirks;

/* Choices between forms that give the same results. All zero is the plain form of each. */
typedef struct device_tuning {
    /* The most elements of an x#, and of the icb, to index within the shader. Longer ones go to
     * device memory. 0 is for the usual limit. */
    uint16_t longest_array, longest_table;
    uint16_t redo_worth; /* the fewest products that repay a second dispatch; 0 for the usual */
    uint16_t most_merged_threads; /* in a workgroup of several groups; 0 for the usual */
    bool native_products; /* the driver finds the hardware's legacy multiply, so there is no redo */
    bool native_rotate, native_funnel_shift; /* likewise, in Mesa's spellings of bitalign */
    bool descriptors;          /* reach resources as storage buffers, and not by address */
    bool repeats_pixels;       /* threads beyond the domain repeat its edge, which saves a branch */
    bool pixels_in_rows;       /* a group is one row, which a CPU's cache fetches ahead */
    bool hoists;               /* the driver leaves loop invariants in their loops */
    bool merges_counters;      /* the driver keeps every copy of a loop's counter */
    bool pins_sums;            /* the driver gives a loop's partial sums registers of their own */
    bool prefetches;           /* issue a heavy loop's loads an iteration early */
    bool stages;               /* loads that threads share go through workgroup memory */
    bool unrolls;              /* a short loop makes the loads of several iterations together */
    bool unrolls_fully;        /* one with a few iterations that can be counted becomes no loop */
    bool caches_uniform_loads; /* a loop that has no others gains nothing by unrolling */
    bool pairs_stores;         /* neighbouring threads trade elements of g[] before they store */
    bool wide_funnel_shift;    /* bitalign by a variable count is one 64-bit shift */
    bool loads_doubles;        /* load 64-bit values as such, and not as pairs of words */
    bool loads_wide;           /* load every 16 bytes as two 64-bit values */
    bool seeds_doubles;        /* drsq and dsqrt start from a float's estimate */
    bool merges_groups;        /* one workgroup runs several small groups */
    bool compiles_ahead; /* making a pipeline is the slow step, so threads of calvk's own do it */
    bool copies_remote_inputs; /* to device memory, if a launch reads them often */
    bool imports_new_pages;    /* large ranges of host memory are allocated faster by calvk */
    bool copies_by_kernel;     /* large copies are faster as a kernel than as a transfer */
} device_tuning;

/* What resets a GPU that is busy for too long. */
typedef enum watchdog {
    WATCHDOG_UNKNOWN,
    WATCHDOG_NONE,
    WATCHDOG_AMDGPU,
    WATCHDOG_INTEL,
    WATCHDOG_WINDOWS,
} watchdog;

/* How the system runs the device's work, for the runtime. All zero assumes the worst. */
typedef struct device_system {
    uint8_t watchdog;
    bool reports_resets;   /* a wait for work that a reset has ended returns VK_ERROR_DEVICE_LOST */
    bool imports_are_free; /* imported memory plays no part in submissions that do not use it */
} device_system;

/* The disk cache hashes this as bytes, so it starts as all zeros and is copied whole. */
typedef struct device_profile {
    device_facts facts;
    device_quirks quirks;
    device_tuning tuning;
    device_system system;
    bool listed; /* the table has the driver */
} device_profile;

/* Numbered as VkDriverId. */
typedef enum driver_id {
    DRIVER_UNKNOWN,
    DRIVER_RADV = 3,
    DRIVER_NVIDIA = 4,
    DRIVER_ANV = 6,
    DRIVER_SWIFTSHADER = 10,
    DRIVER_LAVAPIPE = 13,
    DRIVER_NVK = 24,
} driver_id;

typedef struct driver_identity {
    uint32_t id;           /* a driver_id, or any other VkDriverId */
    uint32_t version;      /* the major number */
    uint32_t pointer_bits; /* of the process that has loaded the driver */
} driver_identity;

/* Adds what the table knows of a driver to a profile that holds the queried facts. */
void profile_complete(device_profile *profile, driver_identity driver);
/* Gives a profile the tuning of another driver, so that its forms can be tested anywhere. */
void profile_tune_as(device_profile *profile, driver_id other);
/* Returns false if no quirk has the name. */
bool profile_disable_quirk(device_profile *profile, const char *name, size_t length);

/* Fast math lets a device flush the denormals of doubles, since software is many times slower. */
static inline bool needs_soft_doubles(const device_facts *facts, bool exact)
{
    return !facts->float64 || (exact && !facts->keeps_denormals64);
}

static inline bool profile_uses_descriptors(const device_profile *profile)
{
    return profile->tuning.descriptors && profile->facts.storage_buffer_bytes;
}
