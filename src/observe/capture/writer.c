#include "base/error.h"
#include "base/hash.h"
#include "observe/capture/file.h"

#include <errno.h>
#include <stdlib.h>

uint64_t capture_extend_checksum(uint64_t checksum, const void *record, size_t size)
{
    uint64_t pair[2] = {checksum, hash_bytes(record, size)};
    return hash_bytes(pair, sizeof pair);
}

static void check(capture_writer *writer, bool written)
{
    if (!written && !writer->failed)
        writer->failed = !error_set("cannot write the capture: %s", strerror(errno));
}

void capture_open_writer(capture_writer *writer, FILE *file)
{
    *writer = (capture_writer){
        .file = file,
        .header = {.magic = CAPTURE_MAGIC,
                   .version = CAPTURE_VERSION,
                   .size = sizeof(capture_header)},
    };
    capture_commit(writer);
}

void capture_close_writer(capture_writer *writer)
{
    fclose(writer->file);
    free(writer->record);
    *writer = (capture_writer){.failed = true};
}

/* Returns room for `size` more bytes, or NULL. */
static uint8_t *extend(capture_writer *writer, size_t size)
{
    if (!writer->failed && size > CAPTURE_MAX_RECORD_BYTES - writer->size)
        writer->failed =
            !error_set("a call has more than %d MiB of arguments", CAPTURE_MAX_RECORD_BYTES >> 20);
    if (!writer->failed && writer->size + size > writer->capacity) {
        size_t capacity = 2 * (writer->size + size);
        uint8_t *grown = realloc(writer->record, capacity);
        check(writer, grown);
        if (grown) {
            writer->record = grown;
            writer->capacity = capacity;
        }
    }
    if (writer->failed)
        return NULL;
    writer->size += size;
    return writer->record + writer->size - size;
}

void capture_begin_record(capture_writer *writer, record_type type)
{
    writer->size = 0;
    capture_put_word(writer, type);
    capture_put_word(writer, 0);
}

void capture_put_word(capture_writer *writer, uint32_t word)
{
    uint8_t *room = extend(writer, sizeof word);
    if (room)
        memcpy(room, &word, sizeof word);
}

void capture_put_bytes(capture_writer *writer, const void *bytes, size_t size)
{
    capture_put_word(writer, (uint32_t)size);
    uint8_t *room = extend(writer, size);
    if (room && size)
        memcpy(room, bytes, size);
    size_t padding = -size % sizeof(uint32_t);
    if ((room = extend(writer, padding)))
        memset(room, 0, padding);
}

void capture_end_record(capture_writer *writer)
{
    if (writer->failed)
        return;
    uint32_t size = (uint32_t)(writer->size - 2 * sizeof(uint32_t));
    memcpy(writer->record + sizeof(uint32_t), &size, sizeof size);
    check(writer, fwrite(writer->record, writer->size, 1, writer->file) == 1);
    capture_header *header = &writer->header;
    header->size += writer->size;
    header->checksum = capture_extend_checksum(header->checksum, writer->record, writer->size);
}

/* Each seek first flushes what was written, so the header never runs ahead of the records. */
bool capture_commit(capture_writer *writer)
{
    FILE *file = writer->file;
    if (!writer->failed)
        check(writer, fseek(file, 0, SEEK_SET) == 0 &&
                          fwrite(&writer->header, sizeof writer->header, 1, file) == 1 &&
                          fflush(file) == 0 && fseek(file, 0, SEEK_END) == 0);
    return !writer->failed;
}
