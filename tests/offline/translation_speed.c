/* A benchmark, not a test: how the time and memory from IL text to SPIR-V grow with the text. */
#include "tool/compile/offline.h"

#include "il_support.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    REPEATS = 3,
    TREE_DEPTH = 30,
};

/* A kernel repeats `lines`, in which '#' stands for the number of the repeat and '@' for the next.
 * Each repeat uses the results of the last, so none is dead. */
typedef struct shape {
    const char *name, *before, *lines, *after;
} shape;

static const shape shapes[] = {
    {"integers", "", "iadd r0, r0, r1\nbitalign r1, r0, r0, l0\nixor r1, r1, r0\n", ""},
    {"floats", "", "mad r0, r0, r1, cb0[0]\nadd r1, r1, r0\n", ""},
    {"new registers", "", "iadd r1@, r1#, r0\nixor r0, r0, r1@\n", ""},
    {"memory", "", "iadd r0, r0, g[r0.x]\nmov g[r1.x + #], r0\n", ""},
    {"branches", "",
     "if_logicalnz r0.x\niadd r1@, r1#, r0\nelse\nixor r0, r0, r1#\nendif\nixor r0, r0, r1@\n", ""},
    {"loops", "", "whileloop\niadd r0, r0, r1#\nbreak_logicalz r0.x\nixor r1@, r1@, r0\nendloop\n",
     ""},
    {"one loop", "whileloop\n", "iadd r1@, r1@, r0\nbreak_logicalz r1@.x\nixor r0, r0, r1@\n",
     "endloop\n"},
    {"cases", "switch r1.x\n", "case #\niadd r1@, r0, l0\nixor r0, r1, r1@\nbreak\n",
     "endswitch\n"},
    {"lock step", "",
     "if_logicalnz r0.x\nlds_store_id(0) r1.x, r0.y\nendif\nlds_load_id(0) r1.y, r0.z\niadd r0, "
     "r0, r1.y\n",
     ""},
};

static text write_kernel(const shape *form, unsigned line_count)
{
    text source = {0};
    text_add(&source,
             "il_cs_2_0\ndcl_num_thread_per_group 256\ndcl_cb cb0[1]\ndcl_lds_id(0) 1024\n"
             "dcl_literal l0, 3, 5, 7, 11\nmov r0, g[vAbsTidFlat.x]\nmov r1, r0.yzwx\n%s",
             form->before);
    for (unsigned repeat = 0, lines = 0; lines < line_count; repeat++) {
        for (const char *next = form->lines; *next; next++) {
            if (*next == '#' || *next == '@')
                text_add(&source, "%u", repeat + (*next == '@'));
            else
                text_add(&source, "%c", *next);
            lines += *next == '\n';
        }
    }
    text_add(&source, "%smov g[vAbsTidFlat.x], r0\nend\n", form->after);
    return source;
}

static bool translate(const text *source)
{
    il_program *program = il_parse(source->bytes, source->size, IL_GENERATION_EVERGREEN);
    if (!program)
        return false;
    offline_launch launch;
    offline_usual_launch(program, &launch);
    launch.unvalidated = launch.launch.may_redo = true;
    launch.options.validates = false;
    device_profile profile = offline_profile(OFFLINE_CAPABLE);
    kernel_shader *shader = offline_translate(program, &profile, &launch, NULL);
    kernel_shader_free(shader);
    il_free(program);
    return shader;
}

static double milliseconds_of(const struct rusage *usage)
{
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1e3 +
           (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e3;
}

/* In a process of its own, so that the peak of memory is this kernel's. Frees the source. */
static void measure(text source)
{
    fflush(stdout);
    if (!fork()) {
        struct rusage first, before, after;
        double best = 0;
        bool translated = false;
        getrusage(RUSAGE_SELF, &first);
        for (int i = 0; i < REPEATS; i++) {
            getrusage(RUSAGE_SELF, &before);
            translated = translate(&source);
            getrusage(RUSAGE_SELF, &after);
            double time = milliseconds_of(&after) - milliseconds_of(&before);
            best = i ? MIN(best, time) : time;
        }
        printf(" %8.1f ms %5.0f MiB%s", best, (double)(after.ru_maxrss - first.ru_maxrss) / 1024,
               translated ? "" : " (refused)");
        exit(EXIT_SUCCESS);
    }
    wait(NULL);
    text_free(&source);
}

int main(int argc, char **argv)
{
    printf("CPU time, best of %d, and peak memory\n%-14s %21s %21s %21s\n", REPEATS, "",
           "1,000 lines", "10,000 lines", "100,000 lines");
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        if (argc > 1 && strcmp(argv[1], shapes[i].name) != 0)
            continue;
        printf("%-14s", shapes[i].name);
        for (unsigned lines = 1000; lines <= 100000; lines *= 10)
            measure(write_kernel(&shapes[i], lines));
        putchar('\n');
    }

    text tree = {0};
    text_add(&tree, "il_cs_2_0\n");
    for (int depth = 1; depth <= TREE_DEPTH; depth++)
        text_add(&tree, "call %d\ncall %d\nfunc %d\n", depth, depth, depth);
    text_add(&tree, "iadd g[0], g[0], vTid\nend\n");
    printf("A call tree that doubles %d times:", TREE_DEPTH);
    measure(tree);
    putchar('\n');
    return EXIT_SUCCESS;
}
