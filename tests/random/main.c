/* Runs random kernels on the interpreter and on Vulkan, and prints each that differs, shrunk, as a
 * kernel test. */
#include "base/error.h"
#include "base/options.h"
#include "generator.h"
#include "judge.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2,
    /* Below this share of stored words with a known value, agreement would say little. */
    LEAST_KNOWN_PERCENT = 80,
};

typedef struct campaign {
    uint64_t first, count;
    bool prints, shrinks, verbose;
    uint64_t failures;
    coverage words;
} campaign;

static int print_usage(FILE *file, int status)
{
    fputs("Usage: test_random [OPTIONS] FIRST COUNT\n"
          "Compare Vulkan with the interpreter on the kernels of COUNT seeds from FIRST on.\n"
          "Even seeds use exact math, and odd ones fast math. Failures are printed as tests.\n\n"
          "Options:\n"
          "  -k, --keep     Name each failure, and do not shrink it\n"
          "  -p, --print    Print each test, and do not run it on Vulkan\n"
          "  -v, --verbose  Name each seed before it runs\n"
          "  -h, --help     Show this text\n",
          file);
    return status;
}

static bool read_number(const char *text, uint64_t *number)
{
    char *end;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && *number < UINT64_MAX / 2;
}

static test_verdict run_on_vulkan(const test_case *test)
{
    return test_run(test, TEST_BACKEND_VULKAN, test->math);
}

static void print_cause(const test_case *test)
{
    printf("# FAILED %s: ", test->name);
    for (const char *next = error_text(); *next; next++)
        printf(*next == '\n' ? "%c#" : "%c", *next);
    putchar('\n');
}

static bool check_seed(campaign *self, arena *memory, uint64_t seed)
{
    test_case test = generate_case(memory, seed);
    test_verdict verdict = TEST_BROKEN;
    bool predicted = expect_prediction(memory, &test, &self->words);
    if (predicted)
        verdict = self->prints ? TEST_PASSED : run_on_vulkan(&test);
    if (predicted && verdict != TEST_PASSED && self->shrinks) {
        test = shrink(memory, test, run_on_vulkan, verdict);
        error_set("it passes when run again");
        run_on_vulkan(&test);
    }
    if (verdict != TEST_PASSED)
        print_cause(&test);
    if (self->prints || (verdict != TEST_PASSED && self->shrinks))
        test_write(&test, stdout);
    fflush(stdout);
    return verdict == TEST_PASSED;
}

static void run_seed(campaign *self, jmp_buf *out_of_memory, uint64_t seed)
{
    if (self->verbose)
        fprintf(stderr, "seed %" PRIu64 "\n", seed);
    arena memory = {.out_of_memory = out_of_memory};
    self->failures += !check_seed(self, &memory, seed);
    arena_free(&memory);
}

static int run_campaign(campaign *self)
{
    jmp_buf out_of_memory;
    if (setjmp(out_of_memory)) {
        fputs("test_random: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    arena memory = {.out_of_memory = &out_of_memory};
    if (!self->prints && !probe_double_denormals(&memory))
        puts("# The device flushes denormal doubles, so they are not compared.");
    arena_free(&memory);

    /* One kind of math after the other, since changing it reopens the device. */
    for (uint64_t start = 0; start < 2; start++) {
        for (uint64_t i = start; i < self->count; i += 2)
            run_seed(self, &out_of_memory, self->first + i);
    }
    if (!test_close_vulkan()) {
        printf("# FAILED: %s\n", error_text());
        self->failures++;
    }
    coverage words = self->words;
    printf("# %" PRIu64 " kernels, %" PRIu64 " failed. Of the words stored, %" PRIu64
           " were compared bit for bit, %" PRIu64 " within bounds, and %" PRIu64 " not at all.\n",
           self->count, self->failures, words.exact, words.bounded, words.open);
    uint64_t known = words.exact + words.bounded;
    bool telling = self->count < 100 || 100 * known >= LEAST_KNOWN_PERCENT * (known + words.open);
    if (!telling)
        puts("# FAILED: too few were compared");
    return !self->failures && telling ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static const struct option known[] = {{"keep", no_argument, NULL, 'k'},
                                          {"print", no_argument, NULL, 'p'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    campaign self = {.shrinks = true};
    for (int letter; (letter = getopt_long(argc, argv, "kpvh", known, NULL)) >= 0;) {
        switch (letter) {
        case 'k': self.shrinks = false; break;
        case 'p': self.prints = true; break;
        case 'v': self.verbose = true; break;
        case 'h': return print_usage(stdout, EXIT_SUCCESS);
        default: return print_usage(stderr, EXIT_USAGE);
        }
    }
    if (argc - optind != 2 || !read_number(argv[optind], &self.first) ||
        !read_number(argv[optind + 1], &self.count) || !self.count)
        return print_usage(stderr, EXIT_USAGE);
    /* No kernel runs twice, so they would only push others out of the user's cache. Shrinking makes
     * kernels that earn warnings. */
    if (!options_export("CALVK_CACHE", "off") || !options_export("CALVK_LOG", "error")) {
        fprintf(stderr, "test_random: %s\n", error_text());
        return EXIT_FAILURE;
    }
    return run_campaign(&self);
}
