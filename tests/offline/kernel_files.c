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

static void bind_as_the_test_does(const test_case *test, const il_binding *binding,
                                  kernel_view *view)
{
    const kernel_sampler *sampler = test_find_sampler(test, binding->number);
    const test_resource *resource = test_find_resource(test, binding->name);
    if (binding->kind == IL_BINDING_SAMPLER && sampler)
        view->sampler = *sampler;
    if (resource) {
        view->format = resource->format;
        view->tiled = resource->height > 1 && !resource->global && !resource->remote;
        view->aliased = resource->names.count > 1;
    }
}

void launch_as_the_test_does(const test_kernel *kernel, offline_launch *launch)
{
    const test_case *test = kernel->test;
    const il_program *program = kernel->program;
    offline_usual_launch(program, launch);
    for (uint32_t i = 0; i < program->bindings.count; i++)
        bind_as_the_test_does(test, &program->bindings.items[i], &launch->views[i]);
    for (uint32_t i = 0; i < test->launches.count && !test->error.text; i++) {
        const test_launch *described = &test->launches.items[i];
        if (described->kernel != kernel->index)
            continue;
        memcpy(launch->launch.group_size, described->group_size, sizeof described->group_size);
        memcpy(launch->launch.group_count, described->group_count, sizeof described->group_count);
        launch->launch.simd_count = test->simd_count ? test->simd_count : TEST_DEFAULT_SIMD_COUNT;
        memcpy(launch->launch.extent, described->extent, sizeof described->extent);
        launch->launch.interpolants = described->interpolants;
        launch->launch.kept_lds_stride = described->chained ? IL_MAX_LDS_BYTES : 0;
    }
}
