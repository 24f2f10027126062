/* Objects: IL that has been checked for one target, in bytes that the program may patch. */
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

/* The live objects, so that a stale handle is refused without being read. */
static struct {
    once_guard fork_handlers;
    mutex lock;
    void *tree; /* of image_object, by the address of their bytes, which is the handle */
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
    uintptr_t a = (uintptr_t)((const image_object *)first)->bytes;
    uintptr_t b = (uintptr_t)((const image_object *)second)->bytes;
    return (a > b) - (a < b);
}

/* The caller holds the lock. */
static image_object *find_live(CALobject object)
{
    image_object **found =
        tfind(&(image_object){.bytes = (uint8_t *)object}, &objects.tree, compare_addresses);
    if (!found)
        error_set(object ? "the object has been freed, or did not come from calclCompile"
                         : "the object is null: did calclCompile fail?");
    return found ? *found : NULL;
}

CALresult compiler_read_object(CALobject object, void **image)
{
    lock_objects();
    const image_object *live = find_live(object);
    unlock_objects();
    if (!live)
        return CAL_RESULT_BAD_HANDLE;
    *image = image_from_object(live);
    return *image ? CAL_RESULT_OK : CAL_RESULT_ERROR;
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

static il_program *parse(const char *text, size_t size, il_generation generation)
{
    uint64_t start = clock_now();
    il_program *program = il_parse(text, size, generation);
    observe_parse(start, program != NULL);
    if (!program)
        dump_refused(text, size);
    /* Programs take CAL_RESULT_WARNING for a failure, so warnings go only to the log. */
    for (uint32_t i = 0; program && i < program->warnings.count; i++)
        log_warning("calclCompile: %s", program->warnings.items[i]);
    return program;
}

static CALobject create_object(image_entry entry, const il_program *program)
{
    image_object *object = malloc(sizeof *object);
    if (object && image_create_object(entry, program, object)) {
        lock_objects();
        bool added = tsearch(object, &objects.tree, compare_addresses) != NULL;
        unlock_objects();
        if (added)
            return (CALobject)object->bytes;
        free(object->bytes);
    }
    free(object);
    error_set("out of memory for %u bytes of IL", entry.size);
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
    il_program *program = parse(source, size, generation);
    if (program)
        *object = create_object((image_entry){target, (uint32_t)size, source}, program);
    il_free(program);
    host_state_restore(&host);
    if (!*object)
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
    if (!object || !log) {
        compiler_fail_null(__func__, object ? "the log function" : "the pointer to the object");
        return;
    }
    void *image;
    host_state host;
    host_state_save(&host);
    CALresult result = compiler_read_object(*object, &image);
    host_state_restore(&host);
    if (result != CAL_RESULT_OK) {
        compiler_fail(__func__, result);
        return;
    }
    compiler_list(__func__, image_entry_at(image, 0), log);
    image_free(image);
}

CALresult CALAPIENTRY calclFreeObject(CALobject object)
{
    lock_objects();
    image_object *live = find_live(object);
    if (live)
        tdelete(live, &objects.tree, compare_addresses);
    unlock_objects();
    if (!live)
        return compiler_fail(__func__, CAL_RESULT_BAD_HANDLE);
    free(live->bytes);
    free(live);
    return CAL_RESULT_OK;
}
