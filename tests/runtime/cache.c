/* The disk cache. Whole processes run kernels through it, and the store alone takes the crowds. */
#include "checks.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/options.h"
#include "runtime/cache.h"

#include <ftw.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    PATH_SIZE = 256,
    ENTRY_WORDS = 8 << 10,
    MIB = 1 << 20,
};

static char home[64], folder[128];

typedef struct contents {
    unsigned count;
    uint64_t bytes;
    char last[PATH_SIZE];
} contents;

static void add_file(void *user, const file_facts *file)
{
    contents *found = user;
    found->count++;
    found->bytes += file->size;
    snprintf(found->last, sizeof found->last, "%s/%s", folder, file->name);
}

static contents list_cache(void)
{
    contents found = {0};
    folder_list(folder, add_file, &found);
    return found;
}

static int make_home(void **state)
{
    (void)state;
    snprintf(home, sizeof home, "%s", "/tmp/calvk-cache-XXXXXX");
    if (!mkdtemp(home))
        return 1;
    snprintf(folder, sizeof folder, "%s/.cache/calvk", home);
    setenv("HOME", home, 1);
    setenv("CALVK_CACHE_SIZE", "1", 1);
    unsetenv("XDG_CACHE_HOME");
    unsetenv("CALVK_CACHE");
    unsetenv("CALVK_MATH");
    options_reload();
    cache_open();
    return 0;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_home(void **state)
{
    (void)state;
    return nftw(home, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static bool run_kernel(int first)
{
    if (!rig_open())
        return false;
    buffer output = zeros(1);
    triple(0, counting(1, (uint32_t)first), output);
    expect_tripled(output, (uint32_t)first);
    return OK(calShutdown());
}

/* An entry that is written again is a new file. */
static bool run_is_a_hit(const char *entry)
{
    char link_path[PATH_SIZE];
    struct stat status;
    snprintf(link_path, sizeof link_path, "%s/link", home);
    assert_int_equal(link(entry, link_path), 0);
    expect_success(spawn(run_kernel, 2));
    assert_int_equal(stat(entry, &status), 0);
    assert_int_equal(remove(link_path), 0);
    return status.st_nlink == 2;
}

TEST(a_second_run_uses_the_first_ones_kernel)
{
    expect_success(spawn(run_kernel, 1));
    contents found = list_cache();
    assert_int_equal(found.count, 1);
    assert_true(run_is_a_hit(found.last));
    setenv("CALVK_MATH", "exact", 1);
    expect_success(spawn(run_kernel, 1));
    assert_int_equal(list_cache().count, 2);
}

TEST(a_damaged_kernel_is_replaced)
{
    expect_success(spawn(run_kernel, 1));
    contents found = list_cache();
    size_t size;
    char *bytes = file_read(found.last, MIB, &size);
    bytes[size / 4] ^= 1;
    assert_true(file_replace(found.last, bytes, size));
    free(bytes);
    assert_false(run_is_a_hit(found.last));
    assert_true(run_is_a_hit(found.last));
}

/* Returns whether the log has the words. Loading a module runs no kernel but calvk's own. */
static bool loading_logs(const char *words)
{
    char text[4096] = "";
    FILE *log = tmpfile();
    dup2(fileno(log), STDERR_FILENO);
    driver.driver_id = 2; /* one that the table of drivers lacks */
    bool opened = rig_open() && OK(calShutdown());
    return opened && pread(fileno(log), text, sizeof text - 1, 0) >= 0 && strstr(text, words);
}

static bool warns_of_wrong_answers(int runs_them)
{
    driver.skips_kernels = true;
    return loading_logs("wrong answers for: umul_high, umod,") &&
           (driver.dispatches > 1) == runs_them; /* the probe is one */
}

TEST(an_unknown_driver_is_tried_once_and_its_faults_are_remembered)
{
    expect_success(spawn(warns_of_wrong_answers, true));
    expect_success(spawn(warns_of_wrong_answers, false));
}

/* Permissions do not stop root, so a plain file stands where the folder should be. */
TEST(kernels_run_where_nothing_can_be_stored)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/.cache", home);
    assert_true(file_replace(path, "", 0));
    expect_success(spawn(run_kernel, 1));
    unsetenv("HOME");
    expect_success(spawn(run_kernel, 1));
}

TEST(the_options_move_it_or_turn_it_off)
{
    setenv("CALVK_CACHE", "off", 1);
    expect_success(spawn(run_kernel, 1));
    assert_int_equal(list_cache().count, 0);
    unsetenv("CALVK_CACHE");
    setenv("XDG_CACHE_HOME", home, 1);
    expect_success(spawn(run_kernel, 1));
    snprintf(folder, sizeof folder, "%s/calvk", home);
    assert_int_equal(list_cache().count, 1);
}

static void write_entry(uint32_t key, size_t words)
{
    static uint32_t entry[ENTRY_WORDS];
    for (uint32_t i = 0; i < words; i++)
        entry[i] = key + i;
    cache_write(key, &(cache_part){entry, words * sizeof *entry}, 1);
}

/* An entry is whole and right, or absent. */
static bool has_entry(uint32_t key, size_t words)
{
    uint32_t *entry = cache_read(key, &(size_t){0});
    bool found = entry != NULL;
    for (uint32_t i = 0; found && i < words; i++)
        assert_int_equal(entry[i], key + i);
    free(entry);
    return found;
}

TEST(any_damage_is_a_miss)
{
    write_entry(1, 4);
    contents found = list_cache();
    size_t size;
    char *bytes = file_read(found.last, MIB, &size);
    for (size_t i = 0; i < size; i++) {
        assert_true(file_replace(found.last, bytes, i));
        assert_false(has_entry(1, 4));
        bytes[i] ^= 0x10;
        assert_true(file_replace(found.last, bytes, size));
        assert_false(has_entry(1, 4));
        bytes[i] ^= 0x10;
    }
    assert_true(file_replace(found.last, bytes, size));
    assert_true(has_entry(1, 4));
    *(strrchr(found.last, '.') - 1) = '2'; /* another key's name */
    assert_true(file_replace(found.last, bytes, size));
    assert_false(has_entry(2, 4));
    free(bytes);
}

TEST(the_longest_unused_go_first_and_strangers_stay)
{
    char stranger[PATH_SIZE];
    snprintf(stranger, sizeof stranger, "%s/0123456789abcdef.txt", folder);
    assert_true(folder_create(folder) && file_replace(stranger, "", 0));
    for (uint32_t key = 0; key < 60; key++) {
        write_entry(key, ENTRY_WORDS);
        assert_true(has_entry(0, ENTRY_WORDS));
        assert_true(list_cache().bytes <= MIB);
        clock_sleep(2000000); /* file times are coarse */
    }
    assert_false(has_entry(1, ENTRY_WORDS));
    assert_true(has_entry(59, ENTRY_WORDS));
    assert_int_equal(access(stranger, F_OK), 0);
}

static bool churn(int rounds)
{
    uint32_t random = (uint32_t)getpid();
    while (rounds--) {
        random = random * 1664525 + 1013904223;
        if (!has_entry(random >> 26, ENTRY_WORDS))
            write_entry(random >> 26, ENTRY_WORDS);
    }
    return true;
}

TEST(sixteen_processes_share_it_while_others_are_killed)
{
    pid_t children[16];
    for (int i = 0; i < 16; i++)
        children[i] = spawn(churn, 100);
    for (unsigned i = 0; i < 16; i++) {
        pid_t victim = spawn(churn, 100000);
        clock_sleep(1000000 + 300000 * i);
        int status;
        assert_true(kill(victim, SIGKILL) == 0 && waitpid(victim, &status, 0) == victim);
        assert_int_equal(WTERMSIG(status), SIGKILL);
    }
    for (int i = 0; i < 16; i++)
        expect_success(children[i]);
    /* A victim may have died between writing and trimming. */
    write_entry(1000, ENTRY_WORDS);
    assert_in_range(list_cache().bytes, MIB / 4, MIB);
    assert_true(has_entry(1000, ENTRY_WORDS));
}

TEST(sixteen_programs_start_at_once)
{
    pid_t children[16];
    for (int i = 0; i < 16; i++)
        children[i] = spawn(run_kernel, i);
    for (int i = 0; i < 16; i++)
        expect_success(children[i]);
    contents found = list_cache();
    assert_int_equal(found.count, 1);
    assert_true(run_is_a_hit(found.last));
}

#define AT_HOME(test) cmocka_unit_test_setup_teardown(test, make_home, remove_home)

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_HOME(a_second_run_uses_the_first_ones_kernel),
        AT_HOME(a_damaged_kernel_is_replaced),
        AT_HOME(an_unknown_driver_is_tried_once_and_its_faults_are_remembered),
        AT_HOME(kernels_run_where_nothing_can_be_stored),
        AT_HOME(the_options_move_it_or_turn_it_off),
        AT_HOME(any_damage_is_a_miss),
        AT_HOME(the_longest_unused_go_first_and_strangers_stay),
        AT_HOME(sixteen_processes_share_it_while_others_are_killed),
        AT_HOME(sixteen_programs_start_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
