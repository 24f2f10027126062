/* What the parts of the parser share. A first pass over the text reads the declarations and finds
 * the functions and macros, so that the second can resolve each instruction as it reads it. */
#pragma once

#include "base/hash.h"
#include "translate/il/mnemonics.h"
#include "translate/il/program.h"
#include "translate/il/pseudo.h"
#include "translate/il/suffixes.h"

enum {
    IL_MAX_ID = 1023,
    IL_MAX_OUTPUTS = 8,
    IL_MAX_MACRO_ARGUMENTS = 255,
    IL_MAX_WARNINGS = 16,
    IL_EXPANSION_SCOPE = 0xffffff, /* above that of every macro */
    /* Replaces the blank between two statements on one line. The folded text has no others. */
    IL_STATEMENT_BREAK = '\v',
};

/* What longjmp gives il_parse. The arenas give 1. */
enum {
    IL_JUMP_REFUSED = 2
};

typedef struct il_location {
    uint32_t line, column;
} il_location;

/* The kinds of numbered things in the text. Each number maps to an index, unless noted. */
typedef enum il_space {
    SPACE_TEMP,
    SPACE_LITERAL,
    SPACE_FLOAT_CONSTANT,
    SPACE_INTEGER_CONSTANT,
    SPACE_BOOLEAN_CONSTANT,
    SPACE_ARRAY,
    SPACE_INTERPOLANT, /* its il_file */
    SPACE_FUNCTION,
    SPACE_MACRO,      /* into functions */
    SPACE_CASE,       /* scoped by its switch */
    SPACE_BINDING,    /* scoped by its kind */
    SPACE_UNDECLARED, /* from a place in literals, into undeclared */
    SPACE_INPUT,      /* this and the rest: into memories */
    SPACE_UAV,
    SPACE_LDS,
    SPACE_GDS,
} il_space;

/* A declared texture, SRV, UAV, or part of LDS or GDS. */
typedef struct il_memory {
    uint32_t target; /* into bindings or regions */
    il_addressing addressing;
    uint32_t stride;
    uint32_t size; /* of a region or a private UAV */
    bool normalized, three_dimensional;
    bool is_private; /* a UAV that is each thread's own: its target is into arrays */
} il_memory;

/* What the parser knows about one of the program's functions. */
typedef struct il_body {
    il_location location;
    bool macro, outlined;
    uint32_t inputs, outputs;
    uint32_t first_argument; /* the temp of in0; the outputs follow the inputs */
} il_body;

typedef struct il_block {
    uint32_t opener; /* the if, else, loop or switch */
    bool has_default;
} il_block;

typedef struct il_cursor {
    const char *next, *line_start;
    uint32_t line;
} il_cursor;

/* A use of an l# with no declaration. */
typedef struct il_undeclared {
    il_location location;
    uint32_t number;
} il_undeclared;

typedef struct il_parser {
    jmp_buf jump;
    arena scratch;
    il_program *program;
    il_generation generation;

    const char *source;
    size_t source_size;
    uint32_t source_start; /* the bytes of a byte-order mark, which `source` leaves out */
    char *text;            /* the source in lower case, with comments and all blanks made spaces */
    /* Where statements touch the ones before. Until the cursor comes to one, its first letter is in
     * upper case, which ends every word and counts as the end of a line. */
    LIST(char *) touching;
    const char *last_touching;
    il_cursor cursor;
    bool expanding; /* the cursor is in the body of an expansion */
    il_location statement;
    const char *mnemonic; /* of the statement */

    hash_map mnemonics, names;
    LIST(il_memory) memories;
    LIST(il_body) bodies; /* one for each function */
    LIST(il_undeclared) undeclared;
    const char *immediates_end; /* in the text */
    uint32_t array_elements;
    uint32_t private_temps; /* one more than the first of those that private.c uses */
    uint32_t declared_max_threads;
    bool lds_absolute;
    il_location lds_location;

    bool started, main_closed, in_body, returned;
    uint32_t function; /* the one being read, while in_body */
    il_block blocks[IL_MAX_NESTING];
    uint32_t depth;
} il_parser;

typedef struct il_mnemonic {
    bool is_instruction;
    const il_pseudo *pseudo; /* NULL, or what the instruction is in place of an opcode */
    il_opcode opcode;
    il_keyword keyword;
} il_mnemonic;

/* diagnostics.c */
_Noreturn void il_fail(il_parser *parser, il_location location, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Says what stands at the cursor in place of `wanted`. */
_Noreturn void il_fail_expected(il_parser *parser, const char *wanted);
void il_warn(il_parser *parser, il_location location, const char *format, ...) PRINTF_LIKE(3, 4);
/* How many characters of the word at `start` a message should quote. */
int il_quoted_length(const char *start);

/* scanner.c. Whatever reads a token first skips the blanks before it. */
void il_prepare_text(il_parser *parser);
void il_rewind(il_parser *parser);
/* Moves to the next token, across lines. Returns false at the end of the text. */
bool il_skip_blank_lines(il_parser *parser);
void il_skip_line(il_parser *parser);
void il_move_to(il_parser *parser, const char *later);
char il_peek(il_parser *parser);
il_location il_here(il_parser *parser);
bool il_at_line_end(il_parser *parser);
bool il_accept(il_parser *parser, char wanted);
/* Commas are optional, and further ones earn a warning. Returns how many there were. */
unsigned il_accept_commas(il_parser *parser);
void il_expect(il_parser *parser, char wanted);
/* Whether `word` stands at `text` with no letter or digit after it. */
bool il_word_at(const char *text, const char *word);
bool il_accept_word(il_parser *parser, const char *word);
/* Reads one of the words in a list such as "eq ne lt", and returns its position there. */
uint32_t il_read_choice(il_parser *parser, const char *choices);
uint32_t il_read_number(il_parser *parser, const char *what, uint32_t least, uint32_t most);
uint32_t il_read_integer(il_parser *parser); /* signed or unsigned */
/* The bits of a number that its spelling types, except that `as_float` makes `1` mean 1.0. */
uint32_t il_read_word(il_parser *parser, bool as_float);

/* statements.c */
void il_separate_statements(il_parser *parser);

/* mnemonics.c */
void il_index_mnemonics(il_parser *parser);
/* Reads the longest known mnemonic. Fails if there is none, or the target lacks it. */
il_mnemonic il_read_mnemonic(il_parser *parser);
bool il_is_mnemonic(const il_parser *parser, const char *word);

/* suffixes.c */
void il_read_suffixes(il_parser *parser, il_suffix_set set, il_type result, il_suffixes *suffixes);
/* Also takes those of sibling instructions, where they have one sensible meaning. */
void il_read_opcode_suffixes(il_parser *parser, il_opcode opcode, il_suffixes *suffixes);

/* names.c */
bool il_find_name(const il_parser *parser, il_space space, uint32_t scope, uint32_t number,
                  uint32_t *value);
void il_set_name(il_parser *parser, il_space space, uint32_t scope, uint32_t number,
                 uint32_t value);
/* The scope of temps and literals: the macro or the expansion being read, or 0. */
uint32_t il_current_scope(const il_parser *parser);
/* Returns the first of `count` new temps. */
uint32_t il_new_temps(il_parser *parser, uint32_t count);
/* The r# of this number in a scope. */
il_operand il_temp(il_parser *parser, uint32_t scope, uint32_t number);
/* Returns the index of a binding, which is added if it is new. */
uint32_t il_bind(il_parser *parser, il_binding_kind kind, uint32_t number);

/* operands.c */
il_operand il_whole_register(il_file file, uint32_t number);
/* A source that gives one component to all four, and a destination that takes only one. */
il_operand il_from_component(il_operand source, unsigned component);
il_operand il_into_component(il_operand destination, unsigned component);
il_operand il_read_source(il_parser *parser, il_type type);
il_operand il_read_destination(il_parser *parser, il_type type);
/* Reads the mask after a register, if it has one. */
void il_read_mask(il_parser *parser, il_operand *operand);
/* Gives component x of an operand if the text alone decides it. */
bool il_constant_component(il_parser *parser, const il_operand *operand, uint32_t *value);

/* registers.c */
/* Reads a register's name and number, but no index. */
il_operand il_read_register(il_parser *parser);
/* Reads a name such as cb3 if it has this prefix. */
bool il_accept_numbered(il_parser *parser, const char *prefix, uint32_t *number);

/* declarations.c */
void il_read_declaration(il_parser *parser, il_keyword keyword);
void il_read_literal(il_parser *parser, il_keyword keyword);
void il_finish_declarations(il_parser *parser);
/* Gives an array at least `size` elements. */
void il_grow_array(il_parser *parser, uint32_t array, uint32_t size);

/* memories.c */
void il_declare_memory(il_parser *parser, il_keyword keyword, const il_suffixes *suffixes);
void il_lay_out_regions(il_parser *parser);
/* Sets the target, addressing and so on of an instruction that names a memory by its id. */
const il_memory *il_resolve_memory(il_parser *parser, il_instruction *instruction,
                                   const il_suffixes *suffixes);

/* private.c */
/* Appends what an access to a private UAV comes to, in place of the access. */
void il_append_private_access(il_parser *parser, const il_instruction *access);

/* instructions.c */
il_instruction il_new_instruction(const il_parser *parser, il_opcode opcode);
void il_read_instruction(il_parser *parser, il_opcode opcode);
/* The destination and the sources, by a signature such as "f:ff"; and then a check for more. */
void il_read_operands(il_parser *parser, const char *signature, il_instruction *instruction);
void il_finish_operands(il_parser *parser, const char *signature);
void il_require_compute(il_parser *parser, const char *what);

/* expand.c */
void il_append_move(il_parser *parser, il_operand destination, il_operand source);
void il_read_pseudo(il_parser *parser, const il_pseudo *pseudo);
/* These append what an instruction comes to with a suffix that its opcode has no field for. */
void il_expand_zero_rule(il_parser *parser, const il_instruction *instruction, il_zero_rule rule);
void il_expand_bfi(il_parser *parser, const il_instruction *instruction, unsigned components);

/* structure.c */
/* Adds a function or macro under its number, in the first pass. */
void il_add_body(il_parser *parser, il_space space, uint32_t label, il_body body);
uint32_t il_read_label(il_parser *parser); /* returns the function's index */
void il_open_body(il_parser *parser, uint32_t function);
void il_close_body(il_parser *parser);
/* Makes sure that an instruction may stand here, and starts main with its first one. */
void il_enter_code(il_parser *parser);
void il_append(il_parser *parser, const il_instruction *instruction);

/* macros.c */
void il_declare_macro(il_parser *parser);
void il_open_macro(il_parser *parser);
void il_read_macro_call(il_parser *parser);

/* calls.c, undeclared.c, usage.c, coordinates.c: the checks of a whole program, in this order */
void il_check_calls(il_parser *parser);
void il_check_undeclared(il_parser *parser);
_Noreturn void il_fail_undeclared(il_parser *parser, uint32_t index);
void il_find_usage(il_parser *parser);
void il_check_coordinates(il_parser *parser);

static inline bool il_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool il_is_letter(char character)
{
    return character >= 'a' && character <= 'z';
}

static inline bool il_is_word_character(char character)
{
    return il_is_letter(character) || il_is_digit(character) || character == '_';
}

static inline il_location il_location_of(const il_instruction *instruction)
{
    return (il_location){instruction->line, instruction->column};
}
