/* The files of `support`, which the build turns into arrays. Those that make il.h are lists of
 * paragraphs. One that starts with "//:" and some names is kept only if one of them is used. One
 * that has SPACE before a pointer's type is repeated for each of OpenCL's address spaces. */
#include "base/hash.h"
#include "tool/port/port.h"

#include <ctype.h>
#include <stdio.h>

#define SPACE "SPACE "

static const struct {
    const char *name;
    const unsigned char *text;
} files[] = {
#include "support_files.h"
};

const char *port_support_file(const char *name)
{
    size_t i = 0;
    while (strcmp(files[i].name, name) != 0)
        i++;
    return (const char *)files[i].text;
}

typedef struct paragraph {
    const char *names, *text, *end; /* `names` reaches up to `text` */
    bool kept;
} paragraph;

/* Adds the identifiers outside comments to a set, or else returns whether it has one of them. */
static bool scan(arena *memory, hash_map *set, const char *next, const char *end, bool adds)
{
    while (next < end) {
        const char *start = next;
        while (next < end && (isalnum((unsigned char)*next) || *next == '_'))
            next++;
        if (next == start) {
            next += next[0] == '/' && next[1] == '/' ? strcspn(next, "\n") : 1;
            continue;
        }
        uint64_t key = hash_bytes(start, (size_t)(next - start));
        if (adds)
            hash_map_set(set, memory, key, 1);
        else if (hash_map_get(set, key))
            return true;
    }
    return false;
}

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

/* Returns the end of the copy. CUDA's FOR_VECTORS needs only the function's name. */
static char *copy_paragraph(char *to, const paragraph *one, const char *space,
                            port_language language)
{
    for (const char *from = one->text; from < one->end;) {
        if (starts_with(from, SPACE)) {
            to += sprintf(to, "%s", space);
            from += strlen(SPACE);
        } else if (language == PORT_TO_CUDA && starts_with(from, "\nFOR_VECTORS(")) {
            to += sprintf(to, "%.*s", (int)strcspn(from, ",)"), from);
            from = strchr(from, ')');
        } else {
            *to++ = *from++;
        }
    }
    return to;
}

const char *port_header(arena *memory, port_language language, const char *const *sources,
                        size_t count)
{
    const char *all = arena_format(
        memory, "%s\n%s\n", port_support_file(language == PORT_TO_CUDA ? "cuda.h" : "opencl.h"),
        port_support_file("helpers.h"));
    LIST(paragraph) paragraphs = {0};
    for (const char *next = all, *end; *next; next = end) {
        end = strstr(next, "\n\n");
        end = end ? end + 2 : next + strlen(next);
        bool named = starts_with(next, "//:");
        LIST_APPEND(memory, paragraphs,
                    (paragraph){next + 3, named ? strchr(next, '\n') + 1 : next, end, !named});
    }
    hash_map used = {0};
    for (size_t i = 0; i < count; i++)
        scan(memory, &used, sources[i], sources[i] + strlen(sources[i]), true);
    /* A paragraph uses only those before it. */
    for (uint32_t i = paragraphs.count; i--;) {
        paragraph *one = &paragraphs.items[i];
        one->kept |= scan(memory, &used, one->names, one->text, false);
        if (one->kept)
            scan(memory, &used, one->text, one->end, true);
    }
    char *header = ARENA_NEW(memory, char, 3 * strlen(all)), *next = header;
    for (uint32_t i = 0; i < paragraphs.count; i++) {
        const paragraph *one = &paragraphs.items[i];
        const char *space = strstr(one->text, SPACE);
        if (!one->kept)
            continue;
        if (language == PORT_TO_OPENCL && space && space < one->end)
            next = copy_paragraph(next, one, "__local ", language) - 1;
        next = copy_paragraph(next, one, language == PORT_TO_OPENCL ? "__global " : "", language);
    }
    return header;
}
