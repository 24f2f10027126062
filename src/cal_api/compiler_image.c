/* Linking objects into images, and images into bytes and listings. */
#include "cal_api/compiler.h"

#include "base/error.h"
#include "base/host_state.h"

#include <stdio.h>
#include <stdlib.h>

/* The IL is parsed on the way if the image is AMD's, or has been patched. */
static void *copy_image(CALimage image)
{
    host_state host;
    host_state_save(&host);
    void *copy = image_copy(image);
    host_state_restore(&host);
    return copy;
}

static CALresult link_several(void **image, const CALobject *objects, CALuint count)
{
    void *parts[IMAGE_MAX_ENTRIES] = {0};
    image_entry entries[IMAGE_MAX_ENTRIES] = {0};
    CALresult result = CAL_RESULT_OK;
    for (CALuint i = 0; result == CAL_RESULT_OK && i < count; i++) {
        result = compiler_read_object(objects[i], &parts[i]);
        if (parts[i])
            entries[i] = image_entry_at(parts[i], 0);
    }
    if (result == CAL_RESULT_OK && !(*image = image_create(entries, count)))
        result = CAL_RESULT_ERROR;
    for (CALuint i = 0; i < count && parts[i]; i++)
        image_free(parts[i]);
    return result;
}

CALresult CALAPIENTRY calclLink(CALimage *image, CALobject *objects, CALuint count)
{
    if (!image)
        return compiler_fail_null(__func__, "the pointer for the image");
    *image = NULL;
    if (!objects)
        return compiler_fail_null(__func__, "the array of objects");
    if (!count || count > IMAGE_MAX_ENTRIES) {
        error_set("an image is linked from 1 to %d objects, not %u", IMAGE_MAX_ENTRIES, count);
        return compiler_fail(__func__, CAL_RESULT_INVALID_PARAMETER);
    }
    void *linked = NULL;
    host_state host;
    host_state_save(&host);
    CALresult result = count == 1 ? compiler_read_object(objects[0], &linked)
                                  : link_several(&linked, objects, count);
    host_state_restore(&host);
    *image = linked;
    return result == CAL_RESULT_OK ? result : compiler_fail(__func__, result);
}

CALresult CALAPIENTRY calclFreeImage(CALimage image)
{
    return image_free(image) ? CAL_RESULT_OK : compiler_fail(__func__, CAL_RESULT_BAD_HANDLE);
}

CALresult CALAPIENTRY calclImageGetSize(CALuint *size, CALimage image)
{
    if (!size)
        return compiler_fail_null(__func__, "the pointer for the size");
    *size = 0;
    void *copy = copy_image(image);
    if (!copy)
        return compiler_fail(__func__, CAL_RESULT_BAD_HANDLE);
    *size = image_size(copy);
    image_free(copy);
    return CAL_RESULT_OK;
}

CALresult CALAPIENTRY calclImageWrite(CALvoid *bytes, CALuint size, CALimage image)
{
    if (!bytes)
        return compiler_fail_null(__func__, "the buffer");
    void *copy = copy_image(image);
    if (!copy)
        return compiler_fail(__func__, CAL_RESULT_BAD_HANDLE);
    uint32_t needed = image_size(copy);
    if (size >= needed)
        memcpy(bytes, copy, needed);
    image_free(copy);
    if (size >= needed)
        return CAL_RESULT_OK;
    error_set("the buffer has %u bytes, but the image has %u: ask calclImageGetSize", size, needed);
    return compiler_fail(__func__, CAL_RESULT_ERROR);
}

void compiler_list(const char *function, image_entry entry, CALLogFunction log)
{
    char *line = malloc((size_t)entry.size + 2);
    if (!line) {
        error_set("out of memory for a listing of %u bytes", entry.size);
        compiler_fail(function, CAL_RESULT_ERROR);
        return;
    }
    char heading[64];
    snprintf(heading, sizeof heading, "; calvk: the IL for target %u\n", entry.target);
    log(heading);
    for (size_t start = 0, length; start < entry.size; start += length + 1) {
        const char *end = memchr(entry.text + start, '\n', entry.size - start);
        length = end ? (size_t)(end - entry.text) - start : entry.size - start;
        memcpy(line, entry.text + start, length);
        memcpy(line + length, "\n", 2);
        log(line);
    }
    free(line);
}

void CALAPIENTRY calclDisassembleImage(CALimage image, CALLogFunction log)
{
    if (!log) {
        compiler_fail_null(__func__, "the log function");
        return;
    }
    void *copy = copy_image(image);
    if (!copy) {
        compiler_fail(__func__, CAL_RESULT_BAD_HANDLE);
        return;
    }
    for (uint32_t i = 0; i < image_entry_count(copy); i++)
        compiler_list(__func__, image_entry_at(copy, i), log);
    image_free(copy);
}
