/* Runs random kernels on the interpreter and on Vulkan, and prints each that differs, shrunk, as a
 * kernel test. */
#include "base/error.h"
#include "base/file.h"
#include "base/options.h"
#include "campaign.h"
#include "generator.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2,
    MAX_FILE_BYTES = 64 << 20,
    /* Below this share of stored words with a known value, agreement would say little. */
    LEAST_KNOWN_PERCENT = 80,
};

static const char *file_path;

static int print_usage(FILE *file, int status)
{
    fputs(
        "Usage: test_random [OPTIONS] FIRST COUNT\n"
        "Compare Vulkan with the interpreter on the kernels of COUNT seeds from FIRST on.\n"
        "Even seeds use exact math, and odd ones fast math. Failures are printed as tests.\n"
        "From seed 1000000000 on, every kernel is a long loop over textures; from 2000000000\n"
        "a filter; and from 2100000000 a set of short chains of arithmetic.\n\n"
        "Options:\n"
        "  -f, --file=FILE        Take the tests of FILE, numbered from 0, in place of seeds\n"
        "  -k, --keep             Name each failure, and do not shrink it\n"
        "  -p, --print            Print each test, and do not run it on Vulkan\n"
        "  -s, --steps=COUNT      Fail a test whose wavefronts run more instructions in all; the\n"
        "                         default is 60000, or 10000000 with --file\n"
        "  -t, --timeout=SECONDS  Fail a test that takes longer; the default is 120\n"
        "  -v, --verbose          Name each seed before it runs\n"
        "  -h, --help             Show this text\n",
        file);
    return status;
}

static bool read_number(const char *text, uint64_t *number)
{
    char *end;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && *number < UINT64_MAX / 2;
}

static test_case read_case(arena *memory, uint64_t number)
{
    size_t size;
    char *text = file_read(file_path, MAX_FILE_BYTES, &size);
    test_case_list cases = {0};
    bool found = text && test_parse(memory, file_path, text, &cases) &&
                 (number < cases.count || error_set("%s has %u tests", file_path, cases.count));
    free(text);
    if (!found) {
        fprintf(stderr, "test_random: %s\n", error_text());
        exit(EXIT_USAGE);
    }
    test_case test = cases.items[number];
    if (test.math == TEST_MATH_BOTH)
        test.math = TEST_MATH_DEFAULT;
    return test;
}

static test_verdict run_on_vulkan(const test_case *test)
{
    return test_run(test, TEST_BACKEND_VULKAN, test->math);
}

static void probe_device(arena *memory)
{
    if (!probe_double_denormals(memory))
        puts("# The device flushes denormal doubles, so fast math does not compare them.");
}

static int summarize(uint64_t count, campaign_result result)
{
    coverage words = result.words;
    printf("# %" PRIu64 " kernels, %" PRIu64 " failed. Of the words stored, %" PRIu64
           " were compared bit for bit, %" PRIu64 " within bounds, and %" PRIu64 " not at all.\n",
           count, result.failures, words.exact, words.bounded, words.open);
    if (result.excused)
        printf("# %" PRIu64 " of them were too large for the device, or had no one result.\n",
               result.excused);
    uint64_t known = words.exact + words.bounded;
    bool telling = count < 100 || 100 * known >= LEAST_KNOWN_PERCENT * (known + words.open);
    if (!telling)
        puts("# FAILED: too few were compared");
    return !result.failures && telling ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static const struct option known[] = {
        {"file", required_argument, NULL, 'f'},    {"keep", no_argument, NULL, 'k'},
        {"print", no_argument, NULL, 'p'},         {"steps", required_argument, NULL, 's'},
        {"timeout", required_argument, NULL, 't'}, {"verbose", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    campaign plan = {.make = generate_case,
                     .run = run_on_vulkan,
                     .open = probe_device,
                     .close = test_close_vulkan,
                     .shrinks = true,
                     .report = stdout};
    uint64_t timeout = 120, steps = 0;
    bool understood = true;
    for (int letter; (letter = getopt_long(argc, argv, "f:kps:t:vh", known, NULL)) >= 0;) {
        switch (letter) {
        case 'f':
            file_path = optarg;
            plan.make = read_case;
            break;
        case 'k': plan.shrinks = false; break;
        case 'p':
            plan.run = NULL;
            plan.open = NULL;
            break;
        case 's': understood &= read_number(optarg, &steps) && steps; break;
        case 't': understood &= read_number(optarg, &timeout) && timeout <= INT32_MAX; break;
        case 'v': plan.verbose = true; break;
        case 'h': return print_usage(stdout, EXIT_SUCCESS);
        default: understood = false;
        }
    }
    if (!understood || argc - optind != 2 || !read_number(argv[optind], &plan.first) ||
        !read_number(argv[optind + 1], &plan.count) || !plan.count)
        return print_usage(stderr, EXIT_USAGE);
    plan.timeout = (unsigned)timeout;
    most_steps = steps ? steps : file_path ? FILE_STEPS : SEED_STEPS;
    /* No kernel runs twice, so they would only push others out of the user's cache. Shrinking makes
     * kernels that earn warnings. */
    if (!options_export("CALVK_CACHE", "off") || !options_export("CALVK_VALIDATE_IR", "on") ||
        !options_export("CALVK_LOG", "error")) {
        fprintf(stderr, "test_random: %s\n", error_text());
        return EXIT_FAILURE;
    }
    return summarize(plan.count, run_campaign(&plan));
}
