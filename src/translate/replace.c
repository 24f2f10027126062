#include "translate/replace.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/options.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct search {
    char name[24];
    bool found;
} search;

static void match_name(void *user, const file_facts *file)
{
    search *self = user;
    self->found |= !strcmp(file->name, self->name);
}

static const char *find_extra_name(const il_program *program, const il_program *other)
{
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const char *name = program->bindings.items[i].name;
        uint32_t j = 0;
        while (j < other->bindings.count && strcmp(other->bindings.items[j].name, name) != 0)
            j++;
        if (j == other->bindings.count)
            return name;
    }
    return NULL;
}

static bool fits(const il_program *edited, const il_program *original)
{
    const char *added = find_extra_name(edited, original);
    const char *removed = find_extra_name(original, edited);
    if (edited->compute != original->compute)
        return error_set(" it must be a %s kernel, as the original is",
                         original->compute ? "compute" : "pixel");
    if (added)
        return error_set(" it has the name %s, which the program does not know", added);
    return !removed ||
           error_set(" it lacks the name %s, which the program may ask for: keep its declaration",
                     removed);
}

bool replacement_find(const char *text, size_t size, il_generation generation, replacement *found)
{
    const char *folder = options_get()->replace;
    search wanted = {.found = false};
    found->text = NULL;
    if (!*folder)
        return true;
    snprintf(wanted.name, sizeof wanted.name, "%016" PRIx64 ".il", hash_bytes(text, size));
    snprintf(found->path, sizeof found->path, "%s/%s", folder, wanted.name);
    if (!folder_list(folder, match_name, &wanted) ||
        (wanted.found &&
         !(found->text = file_read(found->path, IL_MAX_SOURCE_BYTES, &found->size))))
        return error_set("CALVK_REPLACE: %s", error_text());
    bool differs = found->text && (found->size != size || memcmp(found->text, text, size) != 0);
    il_program *original = differs ? il_parse(text, size, generation) : NULL;
    il_program *edited = original ? il_parse(found->text, found->size, generation) : NULL;
    bool replaces = edited && fits(edited, original);
    il_free(original);
    il_free(edited);
    if (replaces)
        return true;
    free(found->text);
    found->text = NULL;
    return !differs || error_set("CALVK_REPLACE: %s:%s", found->path, error_text());
}
