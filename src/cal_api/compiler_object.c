/* Objects: IL text that has been checked for one target. */
#include "cal_api/compiler.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/host_state.h"
#include "base/log.h"
#include "base/options.h"
#include "observe/observe.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

struct CALobjectRec {
    image_entry entry;
    char text[];
};

/* The live objects, so that a stale handle is refused without being read. */
static struct {
    once_guard fork_handlers;
    mutex lock;
    void *tree;
} objects;

static void take_lock(void)
{
    mutex_lock(&objects.lock);
}

static void unlock_objects(void)
{
    mutex_unlock(&objects.lock);
}

/* A forked child may go on compiling, so no other thread may hold the lock at the fork. */
static void watch_forks(void)
{
    call_around_fork(take_lock, unlock_objects, unlock_objects);
}

static void lock_objects(void)
{
    run_once(&objects.fork_handlers, watch_forks);
    take_lock();
}

static int compare_addresses(const void *first, const void *second)
{
    return ((uintptr_t)first > (uintptr_t)second) - ((uintptr_t)first < (uintptr_t)second);
}

/* The caller holds the lock. */
static bool is_live(CALobject object)
{
    return tfind(object, &objects.tree, compare_addresses) ||
           error_set(object ? "the object has been freed, or did not come from calclCompile"
                            : "the object is null: did calclCompile fail?");
}

bool compiler_find_object(CALobject object, image_entry *entry)
{
    lock_objects();
    bool found = is_live(object);
    if (found)
        *entry = object->entry;
    unlock_objects();
    return found;
}

/* Programs generate their IL, so a line number helps only with the text beside it. */
static void dump_refused(const char *text, size_t size)
{
    const char *folder = options_get()->dump;
    if (!folder[0] || size > IL_MAX_SOURCE_BYTES)
        return;
    char cause[ERROR_SIZE];
    char path[FILE_PATH_SIZE];
    snprintf(cause, sizeof cause, "%s", error_text());
    snprintf(path, sizeof path, "%s/refused-%016" PRIx64 ".il", folder, hash_bytes(text, size));
    if (folder_create(folder) && file_replace(path, text, size))
        log_warning("the IL that was refused is saved as %s", path);
    else
        log_warning("CALVK_DUMP: %s", error_text());
    error_set("%s", cause);
}

static bool check_text(const char *text, size_t size, il_generation generation)
{
    uint64_t start = clock_now();
    il_program *program = il_parse(text, size, generation);
    observe_parse(start, program != NULL);
    if (!program) {
        dump_refused(text, size);
        return false;
    }
    /* Programs take CAL_RESULT_WARNING for a failure, so warnings go only to the log. */
    for (uint32_t i = 0; i < program->warnings.count; i++)
        log_warning("calclCompile: %s", program->warnings.items[i]);
    il_free(program);
    return true;
}

static CALobject create_object(const char *text, size_t size, CALtarget target)
{
    CALobject object = malloc(sizeof *object + size);
    if (object) {
        memcpy(object->text, text, size);
        object->entry =
            (image_entry){.target = target, .size = (uint32_t)size, .text = object->text};
        lock_objects();
        bool added = tsearch(object, &objects.tree, compare_addresses) != NULL;
        unlock_objects();
        if (added)
            return object;
    }
    free(object);
    error_set("out of memory for %zu bytes of IL", size);
    return NULL;
}

CALresult CALAPIENTRY calclCompile(CALobject *object, CALlanguage language, const CALchar *source,
                                   CALtarget target)
{
    if (!object)
        return compiler_fail_null(__func__, "the pointer for the object");
    *object = NULL;
    if (!source)
        return compiler_fail_null(__func__, "the source");
    if (language != CAL_LANGUAGE_IL) {
        error_set("%u is not a language: pass CAL_LANGUAGE_IL", (unsigned)language);
        return compiler_fail(__func__, CAL_RESULT_INVALID_PARAMETER);
    }
    il_generation generation;
    if (!image_target_generation(target, &generation))
        return compiler_fail(__func__, CAL_RESULT_INVALID_PARAMETER);

    size_t size = strnlen(source, IL_MAX_SOURCE_BYTES + 1);
    host_state host;
    host_state_save(&host);
    bool valid = check_text(source, size, generation);
    host_state_restore(&host);
    if (!valid || !(*object = create_object(source, size, target)))
        return compiler_fail(__func__, CAL_RESULT_ERROR);
    /* After a fallback kernel compiles, the first one's error must not hide the runtime's. */
    error_clear();
    return CAL_RESULT_OK;
}

CALresult CALAPIENTRY calclAssembleObject(CALobject *object, CALCLprogramType type,
                                          const CALchar *source, CALtarget target)
{
    (void)type;
    (void)source;
    (void)target;
    if (object)
        *object = NULL;
    error_set("calvk cannot run Radeon machine code: pass the kernel's IL to calclCompile");
    return compiler_fail(__func__, CAL_RESULT_NOT_SUPPORTED);
}

void CALAPIENTRY calclDisassembleObject(const CALobject *object, CALLogFunction log)
{
    image_entry entry;
    if (!object || !log)
        compiler_fail_null(__func__, object ? "the log function" : "the pointer to the object");
    else if (!compiler_find_object(*object, &entry))
        compiler_fail(__func__, CAL_RESULT_BAD_HANDLE);
    else
        compiler_list(__func__, entry, log);
}

CALresult CALAPIENTRY calclFreeObject(CALobject object)
{
    lock_objects();
    bool found = is_live(object);
    if (found)
        tdelete(object, &objects.tree, compare_addresses);
    unlock_objects();
    if (!found)
        return compiler_fail(__func__, CAL_RESULT_BAD_HANDLE);
    free(object);
    return CAL_RESULT_OK;
}
