/* An example's command line, verdict, memory and clock. */
#include "example.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    PAGE_BYTES = 4096,
    EXIT_USAGE = 2
};

static struct block {
    struct block *next;
} * blocks;

static _Noreturn void exit_with_usage(const char *program, argument expected, int status)
{
    fprintf(status == EXIT_SUCCESS ? stdout : stderr,
            "Usage: %s [N]\nN is %s: %u to %u, by default %u.\n", program, expected.meaning,
            expected.least, expected.most, expected.fallback);
    exit(status);
}

CALuint example_start(int argc, char **argv, argument expected)
{
    unsigned long value = expected.fallback;
    if (argc > 1) {
        if (strcmp(argv[1], "--help") == 0)
            exit_with_usage(argv[0], expected, EXIT_SUCCESS);
        char *end;
        value = strtoul(argv[1], &end, 10);
        if (argc > 2 || *end != '\0' || value < expected.least || value > expected.most)
            exit_with_usage(argv[0], expected, EXIT_USAGE);
    }
    CHECK(calInit());
    return (CALuint)value;
}

static void print_verdict(FILE *stream, const char *verdict, const char *format, va_list values)
    PRINTF_LIKE(3, 0);

static void print_verdict(FILE *stream, const char *verdict, const char *format, va_list values)
{
    fprintf(stream, "%s: ", verdict);
    vfprintf(stream, format, values);
    fputc('\n', stream);
}

int example_finish(const char *summary, ...)
{
    CHECK(calShutdown());
    while (blocks) {
        struct block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
    va_list values;
    va_start(values, summary);
    print_verdict(stdout, "passed", summary, values);
    va_end(values);
    return EXIT_SUCCESS;
}

void fail(const char *reason, ...)
{
    va_list values;
    va_start(values, reason);
    print_verdict(stderr, "FAILED", reason, values);
    va_end(values);
    exit(EXIT_FAILURE);
}

void check_result(CALresult result, const char *call)
{
    if (result != CAL_RESULT_OK)
        fail("%.*s: %s", (int)strcspn(call, "("), call, calGetErrorString());
}

void expect_words(const char *what, const void *actual, const void *expected, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t got, wanted;
        memcpy(&got, (const char *)actual + i * sizeof got, sizeof got);
        memcpy(&wanted, (const char *)expected + i * sizeof wanted, sizeof wanted);
        if (got != wanted)
            fail("%s: word %zu is 0x%08x, but the CPU has 0x%08x", what, i, got, wanted);
    }
}

void *allocate(size_t count, size_t size)
{
    struct block *block = calloc(1, sizeof *block + PAGE_BYTES + count * size);
    if (!block)
        fail("there is no memory for %zu values of %zu bytes", count, size);
    block->next = blocks;
    blocks = block;
    char *start = (char *)(block + 1);
    return start + (PAGE_BYTES - (uintptr_t)start % PAGE_BYTES);
}

uint32_t random_word(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

uint32_t *random_words(size_t count)
{
    uint32_t *words = allocate(count, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = random_word();
    return words;
}

double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
