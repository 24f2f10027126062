/* Writes AMD's ELF container, for the programs that look into it. Each target has two encodings,
 * its IL and its machine code, and each of those has the notes and four sections. calvk itself
 * reads only its own header, the IL and the code. */
#include "base/error.h"
#include "translate/bytes.h"
#include "translate/image/format.h"

#include <stdlib.h>

enum {
    PROGRAM_HEADER_SIZE = 32,
    SECTION_HEADER_SIZE = 40,
    DICTIONARY_ENTRY_SIZE = 20,
    SYMBOL_SIZE = 16,
    DATA_SIZE = 4736,
    /* A symbol's section is the type of its note, so readelf wants that many to exist. */
    LEAST_SECTIONS = 17,

    SEGMENT_LOAD = 1,
    SEGMENT_NOTE = 4,
    SEGMENT_DICTIONARY = 0x70000002,
    SECTION_BITS = 1,
    SECTION_SYMBOLS = 2,
    SECTION_STRINGS = 3,
};

typedef enum note_type {
    NOTE_PROGRAM_INFO = 1,
    NOTE_INPUTS = 2,
    NOTE_OUTPUTS = 3,
    NOTE_CONDITIONAL_OUTPUT = 4,
    NOTE_EARLY_EXIT = 8,
    NOTE_GLOBAL = 9,
    NOTE_CONSTANTS = 10,
    NOTE_SAMPLERS = 11,
    NOTE_SCRATCH = 13,
    NOTE_MAILBOX = 15,
    NOTE_UAVS = 16,
    NOTE_UAV_MASK = 17,
} note_type;

static const uint8_t note_order[] = {2, 3, 16, 4, 5, 6, 7, 8, 9, 10, 11, 13, 12, 1, 14, 15, 17};
/* Scratch arrays have no note, and so no symbol. */
static const uint8_t note_of_binding[IL_BINDING_SCRATCH + 1] = {
    [IL_BINDING_INPUT] = NOTE_INPUTS,       [IL_BINDING_OUTPUT] = NOTE_OUTPUTS,
    [IL_BINDING_CONSTANT] = NOTE_CONSTANTS, [IL_BINDING_GLOBAL] = NOTE_GLOBAL,
    [IL_BINDING_UAV] = NOTE_UAVS,           [IL_BINDING_SAMPLER] = NOTE_SAMPLERS,
};

static const char section_names[] = "\0.shstrtab\0.text\0.data\0.symtab\0.strtab";
enum {
    NAME_NAMES = 1,
    NAME_TEXT = 11,
    NAME_DATA = 17,
    NAME_SYMBOLS = 23,
    NAME_STRINGS = 31,
};

/* The image is written twice: first with no bytes, to measure it. */
typedef struct writer {
    uint8_t *bytes;
    uint32_t size;
    /* Where the next item of each table goes. */
    uint32_t entry, segment, dictionary, section;
    uint32_t section_count;
} writer;

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4

static void put_at(writer *out, uint32_t *offset, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++, *offset += 4)
        if (out->bytes)
            store_word(out->bytes, *offset, words[i]);
}

static void put(writer *out, const uint32_t *words, size_t count)
{
    put_at(out, &out->size, words, count);
}

/* Returns where the zeros start. */
static uint32_t reserve(writer *out, size_t size)
{
    out->size += (uint32_t)size;
    return out->size - (uint32_t)size;
}

static uint32_t put_bytes(writer *out, const void *bytes, size_t size)
{
    if (out->bytes)
        memcpy(out->bytes + out->size, bytes, size);
    return reserve(out, size);
}

static void align(writer *out)
{
    out->size = (uint32_t)round_up(out->size, 4);
}

static void add_segment(writer *out, uint32_t type, uint32_t start, uint32_t end)
{
    uint32_t size = end - start;
    put_at(out, &out->segment,
           WORDS(type, start, 0, 0, size, type == SEGMENT_LOAD ? size : 0, 0, 0));
}

/* The section ends here. The names of symbols are in the section after theirs, and all are local.
 */
static void add_section(writer *out, uint32_t name, uint32_t type, uint32_t start)
{
    uint32_t size = out->size - start;
    out->section_count++;
    bool symbols = type == SECTION_SYMBOLS;
    put_at(out, &out->section,
           WORDS(name, type, 0, 0, start, size, symbols ? out->section_count : 0,
                 symbols ? size / SYMBOL_SIZE : 0, 0, symbols ? SYMBOL_SIZE : 0));
}

static void put_samplers(writer *out, const il_program *program)
{
    uint32_t inputs[IL_MAX_BINDINGS] = {0};
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const il_instruction *instruction = &program->instructions.items[i];
        if (il_uses_sampler(instruction->opcode))
            inputs[instruction->sampler] = program->bindings.items[instruction->target].number;
    }
    for (uint32_t i = 0; i < program->bindings.count; i++)
        if (program->bindings.items[i].kind == IL_BINDING_SAMPLER)
            put(out, WORDS(inputs[i], program->bindings.items[i].number));
}

static void put_uav_mask(writer *out, const il_program *program)
{
    uint32_t mask[32] = {0};
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        if (binding->kind == IL_BINDING_UAV && (binding->read || binding->written))
            mask[binding->number / 32] |= 1U << binding->number % 32;
    }
    put(out, mask, COUNT_OF(mask));
}

static void put_bindings(writer *out, const il_program *program, note_type type)
{
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        if (note_of_binding[binding->kind] != type)
            continue;
        put(out, WORDS(binding->number));
        if (type == NOTE_CONSTANTS)
            put(out, WORDS(binding->indexed ? IL_MAX_CONSTANTS : binding->extent));
        else if (type == NOTE_UAVS && binding->formatted)
            put(out, WORDS(2, 2, 3));
        else if (type == NOTE_UAVS)
            put(out, WORDS(0, 0, 5));
    }
}

/* Pairs of key and value: the threads in a group, then in x, y and z, the wavefront, and LDS. */
static void put_program_info(writer *out, const il_program *program)
{
    const uint32_t *size = program->group_size;
    put(out, WORDS(0x80000006, program->max_group_threads, 0x8000001c, size[0], 0x8000001d, size[1],
                   0x8000001e, size[2], 0x80000078, IL_WAVEFRONT_SIZE, 0x80000082,
                   program->lds_bytes / 4));
}

static void put_note(writer *out, const il_program *program, note_type type)
{
    static const char owner[] = "ATI CAL";
    uint32_t header = reserve(out, 12);
    uint32_t start = put_bytes(out, owner, sizeof owner) + sizeof owner;
    switch (type) {
    case NOTE_PROGRAM_INFO: put_program_info(out, program); break;
    case NOTE_SAMPLERS: put_samplers(out, program); break;
    case NOTE_UAV_MASK: put_uav_mask(out, program); break;
    case NOTE_CONDITIONAL_OUTPUT:
    case NOTE_EARLY_EXIT:
    case NOTE_SCRATCH:
    case NOTE_MAILBOX: reserve(out, 4); break;
    default: put_bindings(out, program, type); break;
    }
    put_at(out, &header, WORDS(sizeof owner, out->size - start, type));
}

/* A symbol's value is its binding's place in its note. */
static void put_symbols(writer *out, const il_program *program)
{
    uint32_t symbols = reserve(out, SYMBOL_SIZE), name = 1, places[COUNT_OF(note_of_binding)] = {0};
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        if (!note_of_binding[binding->kind])
            continue;
        uint32_t place = places[binding->kind]++;
        put(out, WORDS(name, place, 0, (uint32_t)note_of_binding[binding->kind] << 16));
        name += (uint32_t)strlen(binding->name) + 1;
    }
    add_section(out, NAME_SYMBOLS, SECTION_SYMBOLS, symbols);
    uint32_t strings = reserve(out, 1);
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        if (note_of_binding[binding->kind])
            put_bytes(out, binding->name, strlen(binding->name) + 1);
    }
    add_section(out, NAME_STRINGS, SECTION_STRINGS, strings);
}

/* Returns where the .text lies, which is left as zeros. */
static uint32_t put_encoding(writer *out, const il_program *program, uint32_t machine,
                             uint32_t text_size)
{
    uint32_t notes = out->size;
    for (size_t i = 0; i < COUNT_OF(note_order); i++)
        put_note(out, program, note_order[i]);
    add_segment(out, SEGMENT_NOTE, notes, out->size);
    /* In older images the last note had one word. Programs written for those step through the code
     * from there, 8 bytes at a time, and this keeps them in phase. */
    reserve(out, 4);

    uint32_t text = reserve(out, text_size);
    add_section(out, NAME_TEXT, SECTION_BITS, text);
    align(out);
    add_section(out, NAME_DATA, SECTION_BITS, reserve(out, DATA_SIZE));
    put_symbols(out, program);
    add_segment(out, SEGMENT_LOAD, text, out->size);
    put_at(out, &out->dictionary, WORDS(machine, 4, notes, out->size - notes, 0));
    align(out);
    return text;
}

/* The machine numbers are those of real images for Evergreen and for Southern Islands. */
static void put_target(writer *out, image_entry entry, const il_program *program)
{
    bool vliw = code_is_vliw(entry.target);
    machine_code code = code_measure(entry.target, program);
    uint32_t sites = reserve(out, (size_t)code.site_count * SITE_SIZE);
    uint32_t text = put_encoding(out, program, vliw ? 10 : 25, entry.size + 1);
    uint32_t words = put_encoding(out, program, vliw ? 9 : 26, code.size);
    put_at(out, &out->entry,
           WORDS(entry.target, text, entry.size, words, code.size, sites, code.site_count));
    if (!out->bytes)
        return;
    memcpy(out->bytes + text, entry.text, entry.size);
    code_write_sites(&code, program, out->bytes + sites);
}

static void put_image(writer *out, const image_entry *entries, const il_program *const *programs,
                      uint32_t count)
{
    uint32_t segments = 1 + 4 * count, sections = MAX(2 + 8 * count, LEAST_SECTIONS);
    uint32_t header = reserve(out, ELF_HEADER_SIZE);
    uint32_t own_header = put_bytes(out, IMAGE_MAGIC, sizeof IMAGE_MAGIC) + HEADER_VERSION;
    reserve(out, HEADER_SIZE - sizeof IMAGE_MAGIC);
    out->entry = reserve(out, (size_t)count * ENTRY_SIZE);
    out->segment = reserve(out, (size_t)segments * PROGRAM_HEADER_SIZE);
    out->section = reserve(out, (size_t)sections * SECTION_HEADER_SIZE);
    /* 32 bits, little-endian, AMD's ABI; an executable for its machine; names in section 1. */
    put_at(out, &header,
           WORDS(0x464c457f, 0x64010101, 1, 0, 0x7d << 16 | ELF_TYPE_IMAGE, 1, 0, out->segment,
                 out->section, 1, PROGRAM_HEADER_SIZE << 16 | ELF_HEADER_SIZE,
                 SECTION_HEADER_SIZE << 16 | segments, 1 << 16 | sections));
    out->dictionary = reserve(out, (size_t)2 * count * DICTIONARY_ENTRY_SIZE);
    add_segment(out, SEGMENT_DICTIONARY, out->dictionary, out->size);
    out->section += SECTION_HEADER_SIZE; /* section 0 is all zeros */
    out->section_count = 1;
    add_section(out, NAME_NAMES, SECTION_STRINGS,
                put_bytes(out, section_names, sizeof section_names));
    align(out);
    for (uint32_t i = 0; i < count; i++)
        put_target(out, entries[i], programs[i]);
    put_at(out, &own_header, WORDS(2, out->size, 0, 0, count));
}

uint8_t *image_write_elf(const image_entry *entries, const il_program *const *programs,
                         uint32_t count, size_t spare)
{
    writer measured = {0};
    put_image(&measured, entries, programs, count);
    writer out = {.bytes = calloc(1, measured.size + spare)};
    if (!out.bytes) {
        error_set("out of memory for an image of %u bytes", measured.size);
        return NULL;
    }
    put_image(&out, entries, programs, count);
    memcpy(out.bytes + ELF_MARK_OFFSET, IMAGE_ELF_MARK, sizeof IMAGE_ELF_MARK);
    return out.bytes;
}
