/* Rewrites work on lines of text, and ask the parser where main's instructions are. */
#include "tool/test/rewrite.h"

#include "base/error.h"
#include "tool/test/case.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define BUFFER "cb15"
#define LABEL "999999"
/* True for every thread, since the buffer's first element is all ones. No compiler can know that,
 * nor that the threads agree. */
#define TRUTH "r999999.x"
#define SET_TRUTH "ine " TRUTH ", %s, " BUFFER "[0].x\n"

const char *const test_rewrite_names[TEST_REWRITE_COUNT] = {"none",   "constants", "loop",
                                                            "branch", "function",  "all"};

typedef struct moved_literal {
    unsigned long number; /* of l# */
    uint32_t element;
} moved_literal;

typedef struct rewriter {
    arena *memory;
    test_case *test;
    LIST(il_vector) constants;
    /* Of the kernel being rewritten. */
    LIST(char) text;
    LIST(moved_literal) literals; /* the last of each number is in force */
} rewriter;

static void append(rewriter *self, const char *from, const char *end)
{
    for (; from < end; from++)
        LIST_APPEND(self->memory, self->text, *from);
}

static void append_string(rewriter *self, const char *text)
{
    append(self, text, text + strlen(text));
}

static void finish_kernel(rewriter *self, uint32_t kernel)
{
    LIST_APPEND(self->memory, self->text, '\0');
    self->test->kernels.items[kernel] = self->text.items;
    memset(&self->text, 0, sizeof self->text);
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static const char *find_line(const char *text, uint32_t number)
{
    while (--number)
        text = next_line(text);
    return text;
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool starts_with(const char *line, const char *word)
{
    line += strspn(line, " \t");
    return !strncasecmp(line, word, strlen(word)) && !is_word_character(line[strlen(word)]);
}

/* The constant that equals what a dcl_literal declares. Element 0 is not one. */
static uint32_t add_constant(rewriter *self, const char *line, unsigned long number)
{
    const char *kernel = arena_format(self->memory, "il_ps\n%.*s\nmov o0, l%lu\nend",
                                      (int)strcspn(line, "\n"), line, number);
    il_program *program = il_parse(kernel, strlen(kernel), IL_GENERATION_EVERGREEN);
    if (!program)
        return 0;
    il_vector value = program->literals.items[program->instructions.items->sources[0].number];
    il_free(program);
    for (uint32_t i = 1; i < self->constants.count; i++) {
        if (!memcmp(&self->constants.items[i], &value, sizeof value))
            return i;
    }
    if (self->constants.count == IL_MAX_CONSTANTS)
        return 0;
    LIST_APPEND(self->memory, self->constants, value);
    return self->constants.count - 1;
}

/* Returns the end of an l# that starts at `at`, or NULL. */
static const char *scan_literal(const char *at, unsigned long *number)
{
    if (tolower((unsigned char)*at) != 'l' || !isdigit((unsigned char)at[1]) ||
        is_word_character(at[-1]))
        return NULL;
    char *end;
    *number = strtoul(at + 1, &end, 10);
    return end;
}

static void declare_literal(rewriter *self, const char *line, const char *end)
{
    for (const char *at = line + 1; at < end; at++) {
        moved_literal literal;
        if (!scan_literal(at, &literal.number))
            continue;
        literal.element = add_constant(self, line, literal.number);
        LIST_APPEND(self->memory, self->literals, literal);
        return;
    }
}

static uint32_t find_literal(const rewriter *self, unsigned long number)
{
    for (uint32_t i = self->literals.count; i--;) {
        if (self->literals.items[i].number == number)
            return self->literals.items[i].element;
    }
    return 0;
}

/* An index, and the sources of _ext, cannot come from a constant buffer. */
static void append_instruction(rewriter *self, const char *line, const char *end)
{
    bool in_index = false;
    for (const char *at = line + 1; at < end && strncasecmp(at, "_ext_", 5) != 0; at++) {
        in_index = *at == '[' || (in_index && *at != ']');
        unsigned long number;
        const char *after = in_index ? NULL : scan_literal(at, &number);
        uint32_t element = after ? find_literal(self, number) : 0;
        if (element) {
            append(self, line, at);
            append_string(self, arena_format(self->memory, BUFFER "[%u]", element));
            line = after;
        }
    }
    append(self, line, end);
}

/* A macro's literals are its own, and stay. */
static void move_literals(rewriter *self, uint32_t kernel)
{
    bool in_macro = false;
    self->literals.count = 0;
    for (const char *line = self->test->kernels.items[kernel]; *line; line = next_line(line)) {
        in_macro = starts_with(line, "mdef") || (in_macro && !starts_with(line, "mend"));
        bool declares = starts_with(line, "dcl_literal") || starts_with(line, "def");
        if (declares && !in_macro)
            declare_literal(self, line, next_line(line));
        if (declares || in_macro)
            append(self, line, next_line(line));
        else
            append_instruction(self, line, next_line(line));
    }
    finish_kernel(self, kernel);
}

typedef struct main_text {
    const char *first, *end; /* the starts of its first instruction's line, and of what closes it */
    bool recurses;
    const char *thread; /* a register that differs between threads */
} main_text;

static bool closes_main(const char *line)
{
    return !*line || starts_with(line, "end") || starts_with(line, "endmain") ||
           starts_with(line, "func") || starts_with(line, "mdef") || starts_with(line, "ret");
}

static bool find_main(const test_case *test, uint32_t kernel, main_text *found)
{
    il_program *program = test_parse_kernel(test, kernel);
    if (!program)
        return false;
    const char *text = test->kernels.items[kernel];
    const il_function *body = program->functions.items;
    found->thread = program->compute ? "vAbsTidFlat.x" : "vObjIndex0.x";
    found->recurses = program->recurses;
    found->first = NULL;
    found->end = text;
    if (body->first < body->end) {
        found->first = find_line(text, program->instructions.items[body->first].line);
        found->end = next_line(find_line(text, program->instructions.items[body->end - 1].line));
    }
    il_free(program);
    while (!closes_main(found->end))
        found->end = next_line(found->end);
    if (!found->first)
        found->first = found->end;
    return *found->end || error_set("the main program's end needs a line of its own");
}

static bool wrap_main(rewriter *self, uint32_t kernel, test_rewrite rewrite)
{
    main_text body;
    if (!find_main(self->test, kernel, &body))
        return false;
    /* One more call would change which calls are too deep. */
    if (rewrite == TEST_REWRITE_FUNCTION && body.recurses)
        return true;
    const char *truth = arena_format(self->memory, SET_TRUTH, body.thread);
    const char *before = "dcl_cb " BUFFER "[1]\n", *after = "";
    switch (rewrite) {
    case TEST_REWRITE_LOOP:
        before = "whileloop\n";
        after = arena_format(self->memory, "%sbreak_logicalnz " TRUTH "\nendloop\n", truth);
        break;
    case TEST_REWRITE_BRANCH:
        before = arena_format(self->memory, "%sif_logicalnz " TRUTH "\n", truth);
        after = "endif\n";
        break;
    case TEST_REWRITE_FUNCTION:
        before = "call " LABEL "\nendmain\nfunc " LABEL "\n";
        after = starts_with(body.end, "endmain") ? "; " : "";
        break;
    default: break;
    }
    append(self, self->test->kernels.items[kernel], body.first);
    append_string(self, before);
    append(self, body.first, body.end);
    append_string(self, after);
    append_string(self, body.end);
    finish_kernel(self, kernel);
    return true;
}

static bool rewrite_kernel(rewriter *self, uint32_t kernel, test_rewrite rewrite)
{
    /* This only declares the buffer. */
    bool done = wrap_main(self, kernel, TEST_REWRITE_NONE);
    for (test_rewrite step = TEST_REWRITE_CONSTANTS; done && step < TEST_REWRITE_ALL; step++) {
        if (rewrite != step && rewrite != TEST_REWRITE_ALL)
            continue;
        if (step == TEST_REWRITE_CONSTANTS)
            move_literals(self, kernel);
        else
            done = wrap_main(self, kernel, step);
    }
    return done;
}

bool test_can_rewrite(const test_case *test)
{
    return !test->error.text && !test->warning.text;
}

bool test_apply_rewrite(arena *memory, test_rewrite rewrite, test_case *test)
{
    if (test_find_resource(test, BUFFER))
        return error_set("a rewrite needs " BUFFER " for itself");
    rewriter self = {.memory = memory, .test = test};
    LIST_APPEND(memory, self.constants, (il_vector){{UINT32_MAX}});
    for (uint32_t kernel = 0; kernel < test->kernels.count; kernel++) {
        if (!rewrite_kernel(&self, kernel, rewrite))
            return false;
    }
    test_resource buffer = {.format = TEST_WORDS_FORMAT, .width = self.constants.count};
    LIST_APPEND(memory, buffer.names, BUFFER);
    test_add_words(memory, &buffer, (const uint32_t *)self.constants.items,
                   (size_t)self.constants.count * IL_COMPONENTS);
    LIST_APPEND(memory, test->resources, buffer);
    return true;
}
