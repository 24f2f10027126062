/* Over the kernel tests, a slice must run each instruction as often as the whole kernel does. */
#include "base/error.h"
#include "base/file.h"
#include "interpret/interpret.h"
#include "observe/work/slice.h"
#include "observe/work/work.h"
#include "tool/test/backend.h"

#include <stdlib.h>

typedef struct comparison {
    arena memory;
    unsigned launches, shortened;
} comparison;

/* The slice runs first, as it changes no memory. */
static bool compare(void *context, const il_program *program, const kernel_launch *launch)
{
    comparison *self = context;
    work_needs needs;
    if (!work_find_needs(program, &needs) || needs.whole_kernel)
        return interpret_run(program, launch, NULL);
    uint32_t count = program->instructions.count;
    uint32_t *places = ARENA_NEW(&self->memory, uint32_t, count);
    il_program part =
        slice_extract(&self->memory, program, slice_find(&self->memory, program, false), places);
    interpret_options sliced = {.visits = ARENA_NEW(&self->memory, uint64_t, count)};
    interpret_options whole = {.visits = ARENA_NEW(&self->memory, uint64_t, count)};
    kernel_launch bare = *launch;
    kernel_view *views = ARENA_NEW(&self->memory, kernel_view, program->bindings.count);
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        views[i] = launch->views[i];
        views[i].memory.host = needs.contents[i] ? views[i].memory.host : NULL;
    }
    bare.views = views;
    bare.kept_lds_stride = 0;
    if (!interpret_run(&part, &bare, &sliced) || !interpret_run(program, launch, &whole))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (whole.visits[i] != sliced.visits[places[i]])
            return error_set("line %u runs a different number of times in the slice",
                             program->instructions.items[i].line);
    }
    self->launches++;
    self->shortened += part.instructions.count < count;
    return true;
}

static void ignore(void *context, uint32_t resource, const test_rows *rows)
{
    (void)context, (void)resource, (void)rows;
}

static bool check_file(comparison *self, const char *path)
{
    size_t size;
    char *text = file_read(path, 1 << 24, &size);
    test_case_list cases = {0};
    bool sound = text && test_parse(&self->memory, path, text, &cases);
    for (uint32_t i = 0; sound && i < cases.count; i++) {
        const test_case *test = &cases.items[i];
        sound = test->error.text ||
                test_run_on_interpreter(test, TEST_MATH_EXACT,
                                        (test_inspector){ignore, self, compare}) ||
                error_set("%s: %s", test->name, error_text());
    }
    free(text);
    return sound;
}

int main(int argc, char **argv)
{
    static jmp_buf out_of_memory;
    static comparison self = {.memory.out_of_memory = &out_of_memory};
    if (setjmp(out_of_memory))
        return EXIT_FAILURE;
    for (int i = 1; i < argc; i++) {
        if (!check_file(&self, argv[i])) {
            fprintf(stderr, "%s: %s\n", argv[i], error_text());
            return EXIT_FAILURE;
        }
    }
    printf("%u launches agree, of which %u have a shorter slice\n", self.launches, self.shortened);
    arena_free(&self.memory);
    return self.shortened ? EXIT_SUCCESS : EXIT_FAILURE;
}
