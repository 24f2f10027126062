/* AMD's own library moves literals that it never declares into components that nothing reads. Such
 * a literal is accepted if it cannot affect the kernel. This is a forward taint analysis that
 * follows calls, and where it cannot tell, it assumes that the literal matters. */
#include "translate/il/parser.h"

enum {
    MAX_VISITS = 8 * IL_MAX_INLINED_INSTRUCTIONS
};

/* 1 + an index into the parser's `undeclared`, or 0 for a value that is well defined. */
typedef uint32_t taint;

typedef struct overwritten {
    uint32_t slot;
    taint was;
} overwritten;

typedef struct analysis {
    il_parser *parser;
    taint *slots; /* for each component of each temp */
    uint32_t tainted_count;
    /* Taints that writes have removed. A path that skips the write still has them. */
    LIST(overwritten) removed;
    uint32_t visits, depth;
} analysis;

void il_fail_undeclared(il_parser *parser, uint32_t index)
{
    const il_undeclared *use = &parser->undeclared.items[index];
    il_fail(parser, use->location,
            "'l%u' is not declared: add 'dcl_literal l%u, x, y, z, w' before it", use->number,
            use->number);
}

static taint taint_of(const analysis *self, il_file file, uint32_t number, unsigned select)
{
    uint32_t index;
    if (select >= IL_COMPONENTS)
        return 0;
    if (file == IL_FILE_TEMP)
        return self->slots[number * IL_COMPONENTS + select];
    return file == IL_FILE_LITERAL &&
                   il_find_name(self->parser, SPACE_UNDECLARED, 0, number, &index)
               ? index + 1
               : 0;
}

/* Of these components of the swizzled sources, a bit for each. */
static taint taint_of_sources(const analysis *self, const il_instruction *instruction,
                              unsigned components)
{
    taint found = 0;
    for (unsigned i = 0; i < il_source_count(instruction->opcode); i++) {
        const il_operand *source = &instruction->sources[i];
        bool mixes = source->modifiers & IL_MODIFIER_DIVCOMP;
        if (instruction->destination.file == IL_FILE_MASK &&
            i + 1 == il_source_count(instruction->opcode))
            components = il_result_components(&instruction->destination);
        for (unsigned component = 0; !found && component < IL_COMPONENTS; component++) {
            if (mixes || components >> component & 1)
                found = taint_of(self, source->file, source->number, source->select[component]);
        }
    }
    return found;
}

static void refuse(const analysis *self, taint found)
{
    if (found)
        il_fail_undeclared(self->parser, found - 1);
}

static void set_taint(analysis *self, uint32_t slot, taint value)
{
    taint was = self->slots[slot];
    if (was && !value)
        LIST_APPEND(&self->parser->scratch, self->removed, (overwritten){slot, was});
    self->tainted_count += (uint32_t)(value != 0) - (uint32_t)(was != 0);
    self->slots[slot] = value;
}

/* Joins the paths that skipped the writes since `mark`. */
static void restore(analysis *self, uint32_t mark)
{
    while (self->removed.count > mark) {
        overwritten old = self->removed.items[--self->removed.count];
        set_taint(self, old.slot, old.was);
    }
}

static void propagate(analysis *self, const il_instruction *instruction)
{
    const il_operand *target = &instruction->destination;
    for (unsigned i = 0; i <= IL_MAX_SOURCES; i++) {
        const il_index *index = i ? &instruction->sources[i - 1].index : &target->index;
        refuse(self, taint_of(self, index->file, index->number, index->component));
    }
    il_family family = il_opcodes[instruction->opcode].family;
    taint any = taint_of_sources(self, instruction, il_components_used(instruction));
    if (family == IL_FAMILY_FLOW || family >= IL_FAMILY_TEXTURE || target->file != IL_FILE_TEMP)
        refuse(self, any);
    if (target->file != IL_FILE_TEMP)
        return;
    /* These may leave a component of their destination as it was. */
    bool keeps = instruction->opcode == IL_OP_CMOV || family == IL_FAMILY_VECTOR;
    taint results[IL_COMPONENTS];
    for (unsigned i = 0; i < IL_COMPONENTS; i++)
        results[i] =
            family == IL_FAMILY_COMPONENTWISE ? taint_of_sources(self, instruction, 1U << i) : any;
    for (unsigned i = 0; i < IL_COMPONENTS; i++) {
        if (target->select[i] != IL_SELECT_NOTHING && (results[i] || !keeps))
            set_taint(self, target->number * IL_COMPONENTS + i,
                      target->select[i] == i ? results[i] : 0);
    }
}

/* Returns whether the instructions hold a return. */
static bool follow(analysis *self, uint32_t first, uint32_t end);

static bool follow_block(analysis *self, uint32_t opener)
{
    const il_instruction *instructions = self->parser->program->instructions.items;
    uint32_t end = instructions[opener].target, mark = self->removed.count, tainted_before;
    bool returns;
    do {
        tainted_before = self->tainted_count;
        returns = follow(self, opener + 1, end);
        restore(self, mark);
    } while (instructions[end].opcode == IL_OP_ENDLOOP && self->tainted_count > tainted_before);
    return returns;
}

static void follow_call(analysis *self, const il_instruction *call)
{
    const il_function *callee = &self->parser->program->functions.items[call->target];
    uint32_t mark = self->removed.count;
    if (follow(self, callee->first, callee->end) || call->opcode != IL_OP_CALL)
        restore(self, mark);
}

static bool follow(analysis *self, uint32_t first, uint32_t end)
{
    const il_instruction *instructions = self->parser->program->instructions.items;
    uint32_t mark = self->removed.count;
    bool returns = false;
    self->depth++;
    for (uint32_t i = first; i < end; i++) {
        il_opcode opcode = instructions[i].opcode;
        if (++self->visits > MAX_VISITS || self->depth > IL_MAX_NESTING + 1)
            il_fail_undeclared(self->parser, 0);
        propagate(self, &instructions[i]);
        returns |= il_is_return(opcode);
        if (opcode == IL_OP_CASE || opcode == IL_OP_DEFAULT) {
            restore(self, mark);
        } else if (il_is_call(opcode)) {
            follow_call(self, &instructions[i]);
        } else if (il_opens_block(opcode) || opcode == IL_OP_ELSE) {
            returns |= follow_block(self, i);
            i = instructions[i].target - 1;
        }
    }
    self->depth--;
    return returns;
}

void il_check_undeclared(il_parser *parser)
{
    const il_program *program = parser->program;
    if (!parser->undeclared.count)
        return;
    analysis self = {.parser = parser,
                     .slots =
                         ARENA_NEW(&parser->scratch, taint, program->temp_count * IL_COMPONENTS)};
    follow(&self, program->functions.items[0].first, program->functions.items[0].end);
}
