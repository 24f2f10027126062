#include "tool/json.h"

#include <stdlib.h>

static void *allocate(size_t size)
{
    void *memory = malloc(size);
    if (!memory) {
        fputs("calvk: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

cJSON *json_create(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, free});
    return cJSON_CreateObject();
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void json_write(cJSON *document, FILE *stream)
{
    char *text = cJSON_Print(document);
    fprintf(stream, "%s\n", text);
    cJSON_free(text);
    cJSON_Delete(document);
}
