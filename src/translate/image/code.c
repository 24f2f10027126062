/* The stand-in for machine code. Hashing programs reach BFI_INT, which IL lacked, by compiling
 * another instruction with three sources and changing its opcode. So each component of such an
 * instruction gets a real ALU word, the rest are NOPs, and changed words go back into the IL. */
#include "base/error.h"
#include "translate/bytes.h"
#include "translate/image/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WORD_SIZE = 8,
    FIRST_ALU_WORD = 32, /* control flow comes first, padded with zeros */

    OP3_BFE_UINT = 4,
    OP3_BFE_INT = 5,
    OP3_BFI_INT = 6,
    OP3_BYTE_ALIGN_INT = 13,
    OP3_SHIFT = 45,
    OP3_MASK = 31,
    OP2_NOP = 0x1a,

    FIRST_GCN_TARGET = 20,
    DEVASTATOR = 23,
    SCRAPPER = 24,
    FIRST_R700_TARGET = 4,
};

static const uint64_t LAST_IN_GROUP = UINT64_C(1) << 31;
static const uint64_t END_OF_PROGRAM = UINT64_C(0x80200000) << 32; /* a control-flow NOP */
static const uint64_t GCN_END_OF_PROGRAM = 0xbf810000;

bool code_is_vliw(uint32_t target)
{
    return target < FIRST_GCN_TARGET || target == DEVASTATOR || target == SCRAPPER;
}

static uint32_t count_bits(unsigned bits)
{
    return (uint32_t)__builtin_popcount(bits);
}

machine_code code_measure(uint32_t target, const il_program *program)
{
    machine_code code = {.target = target};
    uint32_t words = 0;
    if (code_is_vliw(target)) {
        for (uint32_t i = 0; i < program->patchable.count; i++)
            code.site_count += count_bits(program->patchable.items[i].components);
        for (uint32_t i = 0; i < program->instructions.count; i++) {
            const il_operand *destination = &program->instructions.items[i].destination;
            words += MAX(count_bits(il_result_components(destination)), 1);
        }
    }
    code.size = (FIRST_ALU_WORD + MAX(words, code.site_count)) * WORD_SIZE;
    return code;
}

static uint8_t machine_opcode(const il_patchable *statement, unsigned component)
{
    if (statement->patched >> component & 1)
        return OP3_BFI_INT;
    if (statement->opcode == IL_OP_BYTEALIGN)
        return OP3_BYTE_ALIGN_INT;
    return statement->opcode == IL_OP_IBIT_EXTRACT ? OP3_BFE_INT : OP3_BFE_UINT;
}

void code_write_sites(const machine_code *code, const il_program *program, uint8_t *sites)
{
    for (uint32_t i = 0; code->site_count && i < program->patchable.count; i++) {
        const il_patchable *statement = &program->patchable.items[i];
        for (unsigned component = 0; component < IL_COMPONENTS; component++) {
            if (!(statement->components >> component & 1))
                continue;
            store_word(sites, SITE_MNEMONIC_END, statement->mnemonic_end);
            sites[SITE_OPCODE] = machine_opcode(statement, component);
            sites[SITE_COMPONENT] = (uint8_t)component;
            sites += SITE_SIZE;
        }
    }
}

static const uint8_t *site_at(const machine_code *code, uint32_t index)
{
    return code->sites + (size_t)index * SITE_SIZE;
}

static uint32_t position_of(const machine_code *code, uint32_t site)
{
    return load_word(site_at(code, site), SITE_MNEMONIC_END);
}

static bool ends_statement(const machine_code *code, uint32_t site)
{
    return site + 1 == code->site_count || position_of(code, site + 1) != position_of(code, site);
}

/* R0 = opcode(R1, R2, R3), in one component. */
static uint64_t site_word(const machine_code *code, uint32_t site)
{
    uint64_t component = site_at(code, site)[SITE_COMPONENT];
    uint64_t opcode = site_at(code, site)[SITE_OPCODE];
    uint64_t source = component << 10;
    return (source | 1) | (source | 2) << 13 | (source | 3) << 32 | opcode << OP3_SHIFT |
           component << 61 | (ends_statement(code, site) ? LAST_IN_GROUP : 0);
}

static bool is_site(const machine_code *code, uint32_t word)
{
    return word >= FIRST_ALU_WORD && word - FIRST_ALU_WORD < code->site_count;
}

static uint64_t word_at(const machine_code *code, uint32_t word)
{
    if (word == 0)
        return code_is_vliw(code->target) ? END_OF_PROGRAM : GCN_END_OF_PROGRAM;
    if (word < FIRST_ALU_WORD)
        return 0;
    if (is_site(code, word))
        return site_word(code, word - FIRST_ALU_WORD);
    return (uint64_t)OP2_NOP << (code->target < FIRST_R700_TARGET ? 40 : 39) | LAST_IN_GROUP;
}

void code_write(const machine_code *code, uint8_t *words)
{
    for (uint32_t i = 0; i < code->size / WORD_SIZE; i++)
        store_long(words, (size_t)i * WORD_SIZE, word_at(code, i));
}

bool code_is_sound(const machine_code *code, uint32_t text_size)
{
    if (code->size % WORD_SIZE ||
        (uint64_t)FIRST_ALU_WORD + code->site_count > code->size / WORD_SIZE)
        return false;
    for (uint32_t i = 0; i < code->site_count; i++) {
        const uint8_t *site = site_at(code, i);
        if (position_of(code, i) > text_size ||
            (i && position_of(code, i) < position_of(code, i - 1)) ||
            site[SITE_OPCODE] > OP3_MASK || site[SITE_COMPONENT] >= IL_COMPONENTS)
            return false;
    }
    return true;
}

static uint32_t line_at(const char *text, uint32_t position)
{
    uint32_t line = 1;
    for (uint32_t i = 0; i < position; i++)
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n' && text[i + 1] != '\r');
    return line;
}

static bool refuse_patch(const machine_code *code, const char *text, uint32_t word, uint64_t found)
{
    char origin[80] = "which stands for no IL";
    if (is_site(code, word)) {
        uint32_t site = word - FIRST_ALU_WORD;
        snprintf(
            origin, sizeof origin, "which stands for component %c on line %" PRIu32 " of the IL",
            "xyzw"[site_at(code, site)[SITE_COMPONENT]], line_at(text, position_of(code, site)));
    }
    return error_set(
        "the machine code has been patched or damaged: its word %" PRIu32 ", %s, has "
        "changed from 0x%016" PRIx64 " to 0x%016" PRIx64 ". The only patch that calvk "
        "can follow changes the opcode of BFE_INT, BFE_UINT or BYTE_ALIGN_INT to BFI_INT",
        word, origin, word_at(code, word), found);
}

static bool is_patched(const machine_code *code, const uint8_t *words, uint32_t site)
{
    return load_long(words, (size_t)(FIRST_ALU_WORD + site) * WORD_SIZE) != site_word(code, site);
}

/* Adds a suffix such as _bfi(xy) to each patched mnemonic, which keeps the lines' numbers. */
static size_t add_suffixes(const machine_code *code, const uint8_t *words, image_entry entry,
                           char *text)
{
    size_t size = 0, copied = 0;
    bool in_suffix = false;
    for (uint32_t site = 0; site < code->site_count; site++) {
        if (is_patched(code, words, site)) {
            if (!in_suffix) {
                size_t more = position_of(code, site) - copied;
                memcpy(text + size, entry.text + copied, more);
                memcpy(text + size + more, "_bfi(", sizeof "_bfi(");
                size += more + strlen("_bfi(");
                copied += more;
            }
            text[size++] = "xyzw"[site_at(code, site)[SITE_COMPONENT]];
            in_suffix = true;
        }
        if (in_suffix && ends_statement(code, site)) {
            text[size++] = ')';
            in_suffix = false;
        }
    }
    memcpy(text + size, entry.text + copied, entry.size - copied);
    return size + entry.size - copied;
}

bool code_read_patches(const machine_code *code, const uint8_t *words, image_entry *entry,
                       char **patched)
{
    size_t patches = 0;
    for (uint32_t i = 0; i < code->size / WORD_SIZE; i++) {
        uint64_t written = word_at(code, i), found = load_long(words, (size_t)i * WORD_SIZE);
        if (found == written)
            continue;
        uint64_t selecting = (written & ~((uint64_t)OP3_MASK << OP3_SHIFT)) | (uint64_t)OP3_BFI_INT
                                                                                  << OP3_SHIFT;
        if (!is_site(code, i) || found != selecting)
            return refuse_patch(code, entry->text, i, found);
        patches++;
    }
    if (!patches)
        return true;
    *patched = malloc(entry->size + patches * sizeof "_bfi(x)");
    if (!*patched)
        return error_set("out of memory for the patched IL");
    entry->size = (uint32_t)add_suffixes(code, words, *entry, *patched);
    entry->text = *patched;
    return true;
}
