#include "checks.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

struct rig rig;

bool explain(void)
{
    print_error("%s\n", calGetErrorString());
    return false;
}

bool rig_open(void)
{
    bool opened = start() && OK(calDeviceOpen(&rig.device, 0));
    for (int i = 0; opened && i < 2; i++)
        opened = OK(calCtxCreate(&rig.contexts[i], rig.device)) &&
                 kernel_load(&rig.triples[i], rig.contexts[i], triple_source);
    return opened && buffer_remote(&rig.constants, &rig.device, 1, 1) &&
           buffer_count_from(rig.constants, 7);
}

int rig_close(void **state)
{
    (void)state;
    /* The first instance that finds NVIDIA's driver stays, to keep it loaded. */
    static bool has_kept;
    bool keeps = driver.is_hardware && !has_kept;
    has_kept |= keeps;
    bool clean = (OK(calShutdown()) || explain()) && driver.objects == keeps;
    driver = (test_driver){0};
    return !clean;
}

buffer zeros(CALuint rows)
{
    buffer created;
    MUST(buffer_local(&created, rig.device, rows));
    return created;
}

buffer counting(CALuint rows, uint32_t first)
{
    buffer created = zeros(rows);
    MUST(buffer_count_from(created, first));
    return created;
}

CALevent triple(int context, buffer input, buffer output)
{
    CALevent event = 0;
    MUST(kernel_triple(&rig.triples[context], input, rig.constants, output, &event));
    return event;
}

void expect_tripled(buffer output, uint32_t first)
{
    uint32_t *words;
    MUST(buffer_map(output, &words));
    for (uint32_t i = 0; i < output.rows * ROW_WORDS; i++)
        assert_int_equal(words[i], tripled(first, 7, i));
    MUST(OK(calResUnmap(output.resource)));
}

pid_t spawn(bool (*function)(int), int argument)
{
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child)
        return child;
    /* A failure must end the child, and not return to cmocka's list of tests. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    signal(SIGSEGV, SIG_DFL);
    _exit(function(argument) || explain() ? 0 : 2);
}

void expect_success(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
