/* Gives each variable and memory the type that most of its instructions want. What is only moved
 * takes the type of what it is moved to or from. Any choice is right, as a use of another type gets
 * a cast; a good one needs few. */
#include "tool/port/porter.h"

enum {
    WRITE_VOTES = 2,
    FORMAT_VOTES = 1 << 20,
    MAX_SWEEPS = 32,
};

typedef struct move {
    typing *ends[2];
} move;

typedef struct typer {
    porter *p;
    LIST(move) moves;
    LIST(variable *) variables; /* once for each write */
    typing *split_global;       /* g[], if a store takes only one word of xy or zw */
} typer;

static void vote(typing *subject, il_type type, uint32_t votes)
{
    static const char letters[] = {
        [PORT_UINT] = 'i', [PORT_FLOAT] = 'f', [PORT_DOUBLE] = 'd', [PORT_UINT64] = 'l'};
    const char *found = memchr(letters, (int)type, sizeof letters);
    if (!subject || !found)
        return;
    subject->votes[found - letters] += votes;
    if (!subject->decided || subject->votes[found - letters] > subject->votes[subject->type])
        subject->type = (port_type)(found - letters);
    subject->decided = true;
}

static typing *typing_of(porter *p, const il_operand *operand, variable *held)
{
    switch (operand->file) {
    case IL_FILE_CONSTANT:
    case IL_FILE_GLOBAL: return &p->binding_types[operand->number];
    case IL_FILE_ARRAY: return &p->array_types[operand->number];
    case IL_FILE_IMMEDIATE: return &p->immediate_type;
    default: return held ? &held->typing : NULL;
    }
}

static void add_move(typer *self, typing *first, typing *second)
{
    if (first && second && first != second)
        LIST_APPEND(self->p->memory, self->moves, (move){{first, second}});
}

/* The resource whose elements a statement loads or stores, if it does. */
static typing *accessed_elements(porter *p, const statement *s)
{
    bool typed =
        il_opcodes[s->il.opcode].family == IL_FAMILY_UAV && s->il.addressing >= IL_ADDRESS_TYPED_1D;
    return typed || s->stores_output || il_uses_sampler(s->il.opcode) || s->il.opcode == IL_OP_LOAD
               ? &p->binding_types[s->il.target]
               : NULL;
}

static void visit_source(typer *self, const statement *s, unsigned source, typing *result)
{
    const il_operand *operand = &s->il.sources[source];
    unsigned components = components_read(self->p, s, source);
    bool moved = passes_on(s, source);
    if (moved && operand->file >= IL_FILE_POSITION)
        vote(result, operand->file <= IL_FILE_INTERPOLANT ? IL_TYPE_FLOAT : IL_TYPE_INTEGER, 1);
    typing *previous = NULL;
    for (unsigned channel = 0; channel < IL_COMPONENTS; channel++) {
        typing *read = typing_of(self->p, operand, s->reads[source][channel]);
        if (!(components >> channel & 1) || read == previous)
            continue;
        if (moved)
            add_move(self, result, read);
        else
            vote(read, il_source_type(s->il.opcode, source), 1);
        previous = read;
    }
}

static void visit(typer *self, const statement *s)
{
    typing *result = typing_of(self->p, &s->il.destination, s->written);
    typing *elements = accessed_elements(self->p, s);
    if (s->written)
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
        LIST_APPEND(self->p->memory, self->variables, s->written);
    vote(result, s->il.opcode == IL_OP_DFREXP ? IL_TYPE_NONE : il_result_type(s->il.opcode),
         WRITE_VOTES);
    add_move(self, result, elements);
    unsigned channels = written_channels(&s->il.destination);
    if (s->il.destination.file == IL_FILE_GLOBAL &&
        ((channels ^ channels >> 1) & 0x5 || s->il.opcode == IL_OP_CMOV))
        self->split_global = result;
    if (!result && !elements && il_opcodes[s->il.opcode].family == IL_FAMILY_UAV)
        elements = &self->p->binding_types[s->il.target];
    for (unsigned i = 0; i < source_count(s); i++)
        visit_source(self, s, i, elements ? elements : result);
    for (unsigned i = 0; i < COUNT_OF(s->indices); i++)
        vote(s->indices[i] ? &s->indices[i]->typing : NULL, IL_TYPE_INTEGER, 1);
}

/* Sweeps go both ways, as a type may come from before or after. */
static void spread(const typer *self)
{
    bool changed = true;
    for (unsigned sweep = 0; changed && sweep < MAX_SWEEPS; sweep++) {
        changed = false;
        for (uint32_t i = 0; i < self->moves.count; i++) {
            typing **ends = self->moves.items[sweep % 2 ? self->moves.count - 1 - i : i].ends;
            if (ends[0]->decided == ends[1]->decided)
                continue;
            ends[0]->type = ends[1]->type = ends[ends[1]->decided]->type;
            ends[0]->decided = ends[1]->decided = changed = true;
        }
    }
}

static bool has_elements(const il_binding *binding)
{
    return binding->formatted || binding->kind == IL_BINDING_OUTPUT;
}

void port_choose_types(porter *p)
{
    const il_program *program = p->program;
    typer self = {.p = p};
    p->binding_types = ARENA_NEW(p->memory, typing, program->bindings.count + 1);
    p->array_types = ARENA_NEW(p->memory, typing, program->arrays.count + 1);
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const format_info *format = &formats[p->views[i].format];
        if (has_elements(&program->bindings.items[i]) && format->bits[0] != 32)
            vote(&p->binding_types[i], format_is_integer(format) ? IL_TYPE_INTEGER : IL_TYPE_FLOAT,
                 FORMAT_VOTES);
    }
    for (uint32_t i = 0; i < p->order.count; i++) {
        const function *f = p->order.items[i];
        for (uint32_t j = 0; j < f->statements.count; j++)
            if (!f->statements.items[j].dead)
                visit(&self, &f->statements.items[j]);
    }
    spread(&self);
    /* Where the instructions say nothing, the format does. */
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const format_info *format = &formats[p->views[i].format];
        if (!p->binding_types[i].decided && format->kind == FORMAT_RAW_FLOAT)
            vote(&p->binding_types[i], strstr(format->name, "64") ? IL_TYPE_DOUBLE : IL_TYPE_FLOAT,
                 1);
    }
    spread(&self);
    for (uint32_t i = 0; i < self.variables.count; i++) {
        variable *typed = self.variables.items[i];
        if (typed->splits_pairs && type_words(typed->typing.type) == 2)
            typed->typing.type = PORT_UINT;
    }
    if (self.split_global && type_words(self.split_global->type) == 2)
        self.split_global->type = PORT_UINT;
    for (uint32_t i = 0; i < program->arrays.count; i++)
        if (type_words(p->array_types[i].type) == 2)
            p->array_types[i].type = PORT_UINT;
}
