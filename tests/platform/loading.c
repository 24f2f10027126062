/* The libraries as a program finds them when it loads them by name. */
#include <calcl.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#ifdef _WIN32
#include <windows.h>
#define LIBRARY(name) name DLL_SUFFIX ".dll"
#define dlopen(name, flags) LoadLibraryA(name)
#define dlsym(library, name) (void *)(uintptr_t)GetProcAddress(library, name)
#define dlclose FreeLibrary
#else
#include <dlfcn.h>
#define LIBRARY(name) LIBRARY_FOLDER "/lib" name ".so"
#endif

static void check_names(const char *older_file, const char *newer_file, const char *function)
{
    void *older = dlopen(older_file, RTLD_NOW);
    assert_non_null(older);
    void *address = dlsym(older, function);
    assert_non_null(address);
    assert_null(dlsym(older, "error_set"));
    dlclose(older);

    /* It has stayed, so the address is still good. */
    const char *(CALAPIENTRY * error_string)(void);
    memcpy(&error_string, &address, sizeof address);
    assert_string_equal(error_string(), "No Error");

    void *newer = dlopen(newer_file, RTLD_NOW);
    assert_non_null(newer);
    assert_ptr_equal(dlsym(newer, function), address);
    dlclose(newer);
}

static void both_names_are_one_compiler(void **state)
{
    (void)state;
    check_names(LIBRARY("amdcalcl"), LIBRARY("aticalcl"), "calclGetErrorString");
}

static void both_names_are_one_runtime(void **state)
{
    (void)state;
    check_names(LIBRARY("amdcalrt"), LIBRARY("aticalrt"), "calGetErrorString");
}

#ifdef __i386__
/* Calls a function of four words with the stack `skew` bytes off a multiple of 16, and says how
 * many bytes the function popped. */
static uint32_t call_skewed(void *function, const uintptr_t words[4], uint32_t skew,
                            uint32_t *popped)
{
    uint32_t result;
    __asm__ volatile("mov %%esp, %%esi; and $-16, %%esp; sub %%edi, %%esp;"
                     "push 12(%%edx); push 8(%%edx); push 4(%%edx); push (%%edx);"
                     "mov %%esp, %%edi; call *%%eax;"
                     "neg %%edi; add %%esp, %%edi; mov %%esi, %%esp"
                     : "=a"(result), "+D"(skew), "+d"(words)
                     : "0"(function)
                     : "ecx", "esi", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                       "memory", "cc");
    *popped = skew;
    return result;
}

static void any_stack_alignment_will_do(void **state)
{
    (void)state;
    void *library = dlopen(LIBRARY("aticalcl"), RTLD_NOW);
    for (uint32_t skew = 0; skew < 16; skew += 4) {
        CALobject object;
        const uintptr_t words[] = {
            (uintptr_t)&object, CAL_LANGUAGE_IL,
            (uintptr_t) "il_ps\ndcl_literal l0, 1.5, 2.5, 0, 0\nadd o0, l0, l0.y\nend",
            CAL_TARGET_CYPRESS};
        uint32_t popped;
        assert_int_equal(call_skewed(dlsym(library, "calclCompile"), words, skew, &popped),
                         CAL_RESULT_OK);
#ifdef _WIN32
        assert_int_equal(popped, sizeof words);
#else
        assert_int_equal(popped, 0);
#endif
    }
    dlclose(library);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_names_are_one_compiler),
        cmocka_unit_test(both_names_are_one_runtime),
#ifdef __i386__
        cmocka_unit_test(any_stack_alignment_will_do),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
