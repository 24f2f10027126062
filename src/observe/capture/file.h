/* Capture files: a header, then records of 32-bit words. docs/tracing.md gives the format. */
#pragma once

#include "base/util.h"

#include <stdio.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "captures are little-endian, like the memory that they record"
#endif

#define CAPTURE_MAGIC "CALVKCAP"

enum {
    CAPTURE_VERSION = 2, /* 1 has no data for remote resources that are unmapped */
    CAPTURE_MAX_RECORD_BYTES = 1 << 30,
};

/* It is rewritten after each call, so that a program that crashes leaves a sound file. */
typedef struct capture_header {
    char magic[8];
    uint32_t version, zero;
    uint64_t size;     /* of the file; what lies beyond is a record that was never finished */
    uint64_t checksum; /* of the records, by capture_extend_checksum */
} capture_header;

/* A record is its type, the number of bytes that follow, and those. */
typedef enum record_type {
    RECORD_START = 1, /* calInit: the target and math options, and the SIMD count */
    RECORD_CALL,      /* a call_id, then the arguments other than outputs */
    RECORD_RESULT,    /* the call's CALresult, and the handle, event or number that it gave */
    RECORD_WRITE,     /* a resource, a 64-bit offset and bytes: what the program stored */
    RECORD_OUTPUT,    /* the same, for what the GPU stored */
    RECORD_COMPARE,   /* a resource, which now holds what all the records so far have given it */
} record_type;

/* `record` includes its type and size. */
uint64_t capture_extend_checksum(uint64_t checksum, const void *record, size_t size);

/* Writing. The first failure sets the error, and makes the rest do nothing. */

typedef struct capture_writer {
    FILE *file;
    capture_header header;
    uint8_t *record;
    size_t size, capacity;
    bool failed;
} capture_writer;

/* Takes over an empty file. */
void capture_open_writer(capture_writer *writer, FILE *file);
void capture_close_writer(capture_writer *writer);
void capture_begin_record(capture_writer *writer, record_type type);
void capture_put_word(capture_writer *writer, uint32_t word);
/* Their number, then the bytes, padded with zeros to whole words. */
void capture_put_bytes(capture_writer *writer, const void *bytes, size_t size);
void capture_end_record(capture_writer *writer);
/* Makes the finished records part of the file. Returns false if anything has failed. */
bool capture_commit(capture_writer *writer);

/* Reading. A failure sets the error. */

typedef struct capture_reader {
    FILE *file;
    capture_header header;
    uint64_t position;
    uint32_t *record;
    size_t capacity;
    size_t next, end; /* in words */
    bool overrun;     /* more was taken from the record than it has */
} capture_reader;

/* Checks the whole file, which stays the caller's. Close the reader after a failure too. */
bool capture_open_reader(capture_reader *reader, FILE *file);
void capture_close_reader(capture_reader *reader);
bool capture_rewind(capture_reader *reader);
bool capture_at_end(const capture_reader *reader);
bool capture_next_record(capture_reader *reader, uint32_t *type);
/* Past the record's end, these give zero and no bytes. The bytes last until the next record. */
uint32_t capture_take_word(capture_reader *reader);
void *capture_take_bytes(capture_reader *reader, uint32_t *size);
