#include "kernel_files.h"

#include "base/error.h"
#include "base/file.h"

#include <stdlib.h>

static const char *const paths[] = {
#include "kernel_paths.def"
};

static unsigned visit_cases(const test_case_list *cases, void (*visit)(const test_kernel *kernel))
{
    unsigned count = 0;
    for (const test_case *test = cases->items; test < cases->items + cases->count; test++) {
        for (uint32_t i = 0; i < test->kernels.count; i++) {
            test_kernel kernel = {test, i, test_parse_kernel(test, i)};
            if (!kernel.program)
                continue;
            visit(&kernel);
            il_free(kernel.program);
            count++;
        }
    }
    return count;
}

unsigned visit_test_kernels(void (*visit)(const test_kernel *kernel))
{
    jmp_buf out_of_memory;
    if (setjmp(out_of_memory))
        abort();
    unsigned count = 0;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        arena memory = {.out_of_memory = &out_of_memory};
        test_case_list cases = {0};
        size_t size;
        char *text = file_read(paths[i], SIZE_MAX / 2, &size);
        if (!text || !test_parse(&memory, paths[i], text, &cases)) {
            fprintf(stderr, "%s\n", error_text());
            abort();
        }
        count += visit_cases(&cases, visit);
        arena_free(&memory);
        free(text);
    }
    return count;
}
