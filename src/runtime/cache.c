/* Files appear by renaming, so no process sees a part of one and none needs a lock. Each ends with
 * its key and a checksum. The time of a file's last change is that of its last use. */
#include "runtime/cache.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/options.h"
#include "base/thread.h"
#include "runtime/vector.h"

#include <inttypes.h>

#define SUFFIX ".calvk"

enum {
    KEY_DIGITS = 16,
    NAME_SIZE = 80,
    PATH_SIZE = FILE_PATH_SIZE + NAME_SIZE,
    /* This many processes can fill the cache at once without passing its limit. */
    SHARING_PROCESSES = 32,
};

typedef struct trailer {
    uint64_t key;
    uint64_t checksum; /* of all before it */
} trailer;

typedef struct cache_file {
    char name[NAME_SIZE];
    uint64_t size, changed;
} cache_file;

typedef struct census {
    LIST(cache_file) files;
    uint64_t bytes;
} census;

static struct {
    char folder[FILE_PATH_SIZE]; /* empty when the cache is off */
    uint64_t limit;
    mutex lock;
    uint64_t allowance; /* the bytes that this process may write before it counts the files again */
} cache;

void cache_open(void)
{
    const options *chosen = options_get();
    char caches[FILE_PATH_SIZE];
    cache.limit = (uint64_t)(chosen->cache_size ? chosen->cache_size : 256) << 20;
    cache.allowance = 0;
    *cache.folder = '\0';
    if (!strcmp(chosen->cache, "off"))
        return;
    if (*chosen->cache)
        snprintf(cache.folder, sizeof cache.folder, "%s", chosen->cache);
    else if (folder_of_caches(caches))
        snprintf(cache.folder, sizeof cache.folder, "%.4000s/calvk", caches);
}

bool cache_is_on(void)
{
    return *cache.folder;
}

static void path_of(uint64_t key, char path[PATH_SIZE])
{
    snprintf(path, PATH_SIZE, "%s/%016" PRIx64 SUFFIX, cache.folder, key);
}

static bool is_intact(const char *bytes, size_t size, uint64_t key)
{
    trailer end;
    if (size < sizeof end)
        return false;
    memcpy(&end, bytes + size - sizeof end, sizeof end);
    return end.key == key && end.checksum == hash_bytes(bytes, size - sizeof end.checksum);
}

void *cache_read(uint64_t key, size_t *size)
{
    if (!cache_is_on())
        return NULL;
    char path[PATH_SIZE];
    path_of(key, path);
    char *bytes = file_read(path, (size_t)MIN(cache.limit, SIZE_MAX / 4), size);
    if (!bytes)
        return NULL;
    if (!is_intact(bytes, *size, key)) {
        log_info("the cache's %s is damaged, and will be replaced", path);
        free(bytes);
        return NULL;
    }
    *size -= sizeof(trailer);
    file_touch(path);
    return bytes;
}

/* The user may have named a folder that holds other things. What a killed process left half written
 * has a longer name, and ages out like the rest. */
static void count_file(void *user, const file_facts *file)
{
    census *found = user;
    if (strspn(file->name, "0123456789abcdef") != KEY_DIGITS ||
        strncmp(file->name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) != 0 ||
        strlen(file->name) >= NAME_SIZE || !VECTOR_RESERVE(found->files, found->files.count + 1))
        return;
    cache_file *counted = &found->files.items[found->files.count++];
    *counted = (cache_file){.size = file->size, .changed = file->changed};
    memcpy(counted->name, file->name, strlen(file->name));
    found->bytes += file->size;
}

static int compare_ages(const void *first, const void *second)
{
    uint64_t x = ((const cache_file *)first)->changed, y = ((const cache_file *)second)->changed;
    return (x > y) - (x < y);
}

/* Goes well below the limit, so that counting is rare. Returns the room that is left. */
static uint64_t trim(void)
{
    census found = {0};
    folder_list(cache.folder, count_file, &found);
    if (found.files.count && found.bytes > cache.limit) {
        qsort(found.files.items, found.files.count, sizeof(cache_file), compare_ages);
        for (const cache_file *oldest = found.files.items; found.bytes > cache.limit / 8 * 7;
             oldest++) {
            char path[PATH_SIZE];
            snprintf(path, sizeof path, "%s/%s", cache.folder, oldest->name);
            remove(path);
            found.bytes -= oldest->size;
        }
    }
    free(found.files.items);
    return cache.limit - found.bytes;
}

static void account_for(uint64_t size)
{
    mutex_lock(&cache.lock);
    cache.allowance = size <= cache.allowance ? cache.allowance - size : trim() / SHARING_PROCESSES;
    mutex_unlock(&cache.lock);
}

void cache_write(uint64_t key, const cache_part *parts, size_t count)
{
    size_t size = sizeof(trailer);
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    uint8_t *bytes = cache_is_on() && size <= cache.limit / 2 ? malloc(size) : NULL;
    if (!bytes)
        return;
    uint8_t *end = bytes;
    for (size_t i = 0; i < count; end += parts[i++].size) {
        if (parts[i].size)
            memcpy(end, parts[i].bytes, parts[i].size);
    }
    memcpy(end, &key, sizeof key);
    uint64_t checksum = hash_bytes(bytes, size - sizeof checksum);
    memcpy(end + sizeof key, &checksum, sizeof checksum);

    char path[PATH_SIZE];
    path_of(key, path);
    if (folder_create(cache.folder) && file_replace(path, bytes, size))
        account_for(size);
    else if (*options_get()->cache)
        log_warning("CALVK_CACHE: cannot write to %s, so kernels are compiled in every run",
                    cache.folder);
    else
        log_info("the kernel is not cached: %s", error_text());
    free(bytes);
}
