/* JSON for the tool, through cJSON. */
#pragma once

#include <cjson/cJSON.h>

#include <stdio.h>

/* Starts a document. cJSON would leave out what it has no memory for, so from now on running out of
 * memory in it ends the process. */
cJSON *json_create(void);
/* Appends an empty object to an array, and returns the object. */
cJSON *json_append_object(cJSON *array);
/* Also frees the document. */
void json_write(cJSON *document, FILE *stream);
