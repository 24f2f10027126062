/* Copies a SPIR-V module instruction by instruction, and lets the caller put others in between.
 * It knows the modules that calvk and glslang write: one entry point, and scalar arithmetic. */
#pragma once

#include "base/arena.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

typedef uint32_t spirv_id;
typedef LIST(uint32_t) word_list;

/* Stands for a pointer to these words and their count. */
#define WORDS(...) \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

typedef struct editor {
    arena *memory;
    const uint32_t *first, *end;  /* the original's instructions */
    const uint32_t **definitions; /* of each of the original's ids */
    spirv_id next_id;
    spirv_id glsl, entry;
    spirv_id bool_type, word_type;
    /* What is added to the original's decorations and declarations, and the new functions. */
    word_list decorations, declarations, code;
} editor;

static inline SpvOp opcode_of(const uint32_t *instruction)
{
    return (SpvOp)(*instruction & SpvOpCodeMask);
}

static inline uint32_t length_of(const uint32_t *instruction)
{
    return *instruction >> SpvWordCountShift;
}

#define FOR_EACH_INSTRUCTION(name, self) \
    for (const uint32_t *name = (self)->first; name < (self)->end; name += length_of(name))

editor editor_open(arena *memory, const uint32_t *words, size_t count);
/* The original's header and declarations, with `code` as its functions. */
word_list editor_close(editor *self);

/* The type of one of the original's values. */
spirv_id type_of(const editor *self, spirv_id value);
/* Of an integer or float type. Aborts for a vector, which no caller handles. */
uint32_t width_of(const editor *self, spirv_id type);
/* Whether the entry point declares the mode for floats of this width. */
bool has_mode(const editor *self, SpvExecutionMode mode, uint32_t width);

/* Finds the type, or declares it. */
spirv_id declare_type(editor *self, SpvOp opcode, const uint32_t *operands, size_t count);
spirv_id declare_constant(editor *self, spirv_id type, uint64_t bits);
spirv_id declare_real(editor *self, spirv_id type, double value);

void add_statement(editor *self, SpvOp opcode, const uint32_t *operands, size_t count);
void add_copy_of(editor *self, const uint32_t *instruction);
/* An instruction with a result. */
spirv_id add_value(editor *self, SpvOp opcode, spirv_id type, const uint32_t *operands,
                   size_t count);
/* The same, which the real driver must not combine with others. */
spirv_id add_exact(editor *self, SpvOp opcode, spirv_id type, const uint32_t *operands,
                   size_t count);
