#include "base/error.h"
#include "observe/capture/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    WORD = sizeof(uint32_t),
    PREFIX_WORDS = 2, /* a record's type and size */
    FIRST_CAPACITY = 4096,
};

static bool read_bytes(capture_reader *reader, void *bytes, size_t size)
{
    size_t got = fread(bytes, 1, size, reader->file);
    reader->position += got;
    if (ferror(reader->file))
        return error_set("cannot read the capture: %s", strerror(errno));
    return got == size ||
           error_set("the capture is truncated: it has %" PRIu64 " of its %" PRIu64 " bytes",
                     reader->position, reader->header.size);
}

static bool read_header(capture_reader *reader)
{
    capture_header header = {.size = 0};
    reader->header.size = sizeof header;
    bool whole = read_bytes(reader, &header, sizeof header);
    if (memcmp(header.magic, CAPTURE_MAGIC, (size_t)MIN(reader->position, sizeof header.magic)) !=
        0)
        return error_set("this is not a capture: calvk capture makes them");
    if (!whole)
        return false;
    if (!header.version || header.version > CAPTURE_VERSION)
        return error_set("the capture has format version %u, and this calvk reads 1 to %d: "
                         "update calvk",
                         header.version, CAPTURE_VERSION);
    reader->header = header;
    return (header.size >= sizeof header && !header.zero) ||
           error_set("the capture is damaged: its header is wrong");
}

/* The buffer grows only as the bytes arrive, so a wrong size cannot take much memory. */
static bool read_record_up_to(capture_reader *reader, size_t have, size_t size)
{
    while (have < size) {
        if (have == reader->capacity) {
            size_t capacity = MAX(MIN(2 * have, size), FIRST_CAPACITY);
            uint32_t *grown = realloc(reader->record, capacity);
            if (!grown)
                return error_set("out of memory for a record of %zu bytes", size);
            reader->record = grown;
            reader->capacity = capacity;
        }
        size_t part = MIN(size, reader->capacity) - have;
        if (!read_bytes(reader, (uint8_t *)reader->record + have, part))
            return false;
        have += part;
    }
    return true;
}

bool capture_next_record(capture_reader *reader, uint32_t *type)
{
    uint64_t start = reader->position;
    if (!read_record_up_to(reader, 0, PREFIX_WORDS * WORD))
        return false;
    *type = reader->record[0];
    uint32_t size = reader->record[1];
    if (size % WORD || size > CAPTURE_MAX_RECORD_BYTES ||
        reader->position + size > reader->header.size)
        return error_set("the capture is damaged: the record at byte %" PRIu64 " has a wrong size",
                         start);
    reader->next = PREFIX_WORDS;
    reader->end = PREFIX_WORDS + size / WORD;
    reader->overrun = false;
    return read_record_up_to(reader, PREFIX_WORDS * WORD, reader->end * WORD);
}

bool capture_at_end(const capture_reader *reader)
{
    return reader->position >= reader->header.size;
}

bool capture_rewind(capture_reader *reader)
{
    reader->position = sizeof(capture_header);
    return fseek(reader->file, sizeof(capture_header), SEEK_SET) == 0 ||
           error_set("a capture is read twice, so it must be a plain file: %s", strerror(errno));
}

bool capture_open_reader(capture_reader *reader, FILE *file)
{
    *reader = (capture_reader){.file = file};
    if (!read_header(reader))
        return false;
    uint64_t checksum = 0;
    for (uint32_t type; !capture_at_end(reader);) {
        if (!capture_next_record(reader, &type))
            return false;
        checksum = capture_extend_checksum(checksum, reader->record, reader->end * WORD);
    }
    if (checksum != reader->header.checksum)
        return error_set("the capture is damaged: its checksum is wrong");
    return capture_rewind(reader);
}

void capture_close_reader(capture_reader *reader)
{
    free(reader->record);
    reader->record = NULL;
}

uint32_t capture_take_word(capture_reader *reader)
{
    if (reader->next < reader->end)
        return reader->record[reader->next++];
    reader->overrun = true;
    return 0;
}

void *capture_take_bytes(capture_reader *reader, uint32_t *size)
{
    *size = capture_take_word(reader);
    if (*size > (reader->end - reader->next) * WORD) {
        reader->overrun = true;
        *size = 0;
    }
    uint32_t *bytes = reader->record + reader->next;
    reader->next += (size_t)divide_up(*size, WORD);
    return bytes;
}
