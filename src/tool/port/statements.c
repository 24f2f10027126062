/* Copies the functions that main reaches into statements that can be annotated, makes the stores of
 * outputs explicit, and says what each statement reads. */
#include "tool/port/porter.h"

flow_kind flow_of(const statement *s)
{
    /* The last opcode of each kind, in the order of opcodes.def. */
    static const struct {
        il_opcode last;
        flow_kind kind;
    } kinds[] = {
        {IL_OP_IFC, FLOW_IF},
        {IL_OP_ELSE, FLOW_ELSE},
        {IL_OP_ENDIF, FLOW_END_IF},
        {IL_OP_LOOP, FLOW_LOOP},
        {IL_OP_ENDLOOP, FLOW_END_LOOP},
        {IL_OP_BREAKC, FLOW_BREAK},
        {IL_OP_CONTINUEC, FLOW_CONTINUE},
        {IL_OP_SWITCH, FLOW_SWITCH},
        {IL_OP_DEFAULT, FLOW_CASE},
        {IL_OP_ENDSWITCH, FLOW_END_SWITCH},
        {IL_OP_CALLNZ, FLOW_CALL},
        {IL_OP_RET_LOGICALNZ, FLOW_RETURN},
        {IL_OP_KILL, FLOW_DISCARD},
    };
    for (size_t i = 0; s->il.opcode <= IL_OP_KILL; i++)
        if (s->il.opcode <= kinds[i].last)
            return kinds[i].kind;
    return FLOW_NONE;
}

bool is_conditional(const statement *s)
{
    return il_source_count(s->il.opcode) > 0;
}

/* A cmov to a register has the old value as a third source. */
unsigned source_count(const statement *s)
{
    return il_source_count(s->il.opcode) +
           (s->il.opcode == IL_OP_CMOV && s->il.destination.file != IL_FILE_GLOBAL);
}

unsigned written_channels(const il_operand *destination)
{
    unsigned channels = 0;
    for (unsigned channel = 0; destination->file != IL_FILE_NONE && channel < IL_COMPONENTS;
         channel++)
        channels |= (unsigned)(destination->select[channel] != IL_SELECT_NOTHING) << channel;
    return channels;
}

bool has_effect(const statement *s)
{
    return il_opcodes[s->il.opcode].access >= IL_ACCESS_STORE ||
           s->il.opcode == IL_OP_APPEND_BUF_ALLOC || s->il.opcode == IL_OP_APPEND_BUF_CONSUME;
}

bool passes_on(const statement *s, unsigned source)
{
    if (s->il.opcode == IL_OP_CMOV_LOGICAL || s->il.opcode == IL_OP_CMOV)
        return source > 0;
    return il_source_type(s->il.opcode, source) == IL_TYPE_BITS;
}

static unsigned memory_channels(const porter *p, const il_instruction *il, unsigned source)
{
    bool offset_apart = il->opcode == IL_OP_LDS_LOAD_VEC || il->opcode == IL_OP_LDS_STORE_VEC;
    bool structured = il->addressing == IL_ADDRESS_STRUCTURED;
    if (source == 0)
        return (structured && !offset_apart) || il->addressing == IL_ADDRESS_TYPED_2D ? 3 : 1;
    if (source == 1 && offset_apart)
        return structured;
    if (il_opcodes[il->opcode].access != IL_ACCESS_STORE_VECTOR)
        return 1;
    if (il->addressing >= IL_ADDRESS_TYPED_1D)
        return (1U << formats[p->views[il->target].format].channels) - 1;
    return il_result_components(&il->destination);
}

unsigned channels_read(const porter *p, const statement *s, unsigned source)
{
    const il_instruction *il = &s->il;
    if (s->stores_output)
        return (1U << formats[p->views[il->target].format].channels) - 1;
    if (is_arithmetic(s))
        return arithmetic_channels(s, source);
    switch (il_opcodes[il->opcode].family) {
    case IL_FAMILY_FLOW: return il_components_used(il);
    case IL_FAMILY_TEXTURE:
        if (source && il->opcode != IL_OP_FETCH4PO)
            return 0;
        return il->opcode == IL_OP_RESINFO || p->program->bindings.items[il->target].one_dimensional
                   ? 1
                   : 3;
    case IL_FAMILY_OTHER:
        return il->opcode == IL_OP_LDS_READ_VEC ? 3 : il_result_components(&il->destination);
    default: return memory_channels(p, il, source);
    }
}

unsigned components_read(const porter *p, const statement *s, unsigned source)
{
    const il_operand *operand = &s->il.sources[source];
    unsigned channels = channels_read(p, s, source), components = 0;
    if (channels && operand->modifiers & IL_MODIFIER_DIVCOMP)
        channels |= 1U << operand->divisor_component;
    for (unsigned channel = 0; channel < IL_COMPONENTS; channel++)
        components |= (channels >> channel & 1) << operand->select[channel];
    return components & ALL_CHANNELS;
}

static il_operand whole(il_operand operand)
{
    return (il_operand){.file = operand.file,
                        .select = {IL_SELECT_X, IL_SELECT_Y, IL_SELECT_Z, IL_SELECT_W},
                        .number = operand.number,
                        .index = operand.index};
}

static void append(porter *p, function *f, il_instruction il, uint32_t index)
{
    unsigned without_result = il.opcode == IL_OP_SINCOS ? 0xc : il.opcode == IL_OP_CRS ? 0x8 : 0;
    for (unsigned channel = 0; channel < IL_COMPONENTS; channel++)
        if (without_result >> channel & 1 && il.destination.select[channel] == channel)
            il.destination.select[channel] = IL_SELECT_NOTHING;
    if (il.opcode == IL_OP_CMOV)
        il.sources[2] = whole(il.destination);
    if (il_result_type(il.opcode) == IL_TYPE_NONE)
        il.destination.file = IL_FILE_NONE;
    LIST_APPEND(p->memory, f->statements, (statement){.il = il, .index = index});
}

/* In main, the outputs are stored first. */
static void append_return(porter *p, function *f, il_instruction il, uint32_t index)
{
    il_instruction plain = {.opcode = IL_OP_RET, .line = il.line};
    if (f != p->functions || p->program->compute) {
        append(p, f, il, index);
        return;
    }
    bool conditional = il_source_count(il.opcode) > 0;
    il.opcode = il.opcode == IL_OP_RET_LOGICALZ ? IL_OP_IF_LOGICALZ : IL_OP_IF_LOGICALNZ;
    if (conditional)
        append(p, f, il, index);
    for (uint32_t i = 0; i < p->program->bindings.count; i++) {
        const il_binding *binding = &p->program->bindings.items[i];
        if (binding->kind != IL_BINDING_OUTPUT || !binding->written)
            continue;
        il_instruction store = {.opcode = IL_OP_MOV, .line = il.line, .target = i};
        store.sources[0] = whole((il_operand){.file = IL_FILE_OUTPUT, .number = i});
        append(p, f, store, conditional ? NO_STATEMENT : index);
        f->statements.items[f->statements.count - 1].stores_output = true;
        index = NO_STATEMENT;
    }
    append(p, f, plain, conditional ? NO_STATEMENT : index);
    plain.opcode = IL_OP_ENDIF;
    if (conditional)
        append(p, f, plain, NO_STATEMENT);
}

static uint32_t jump_target(const statement *all, uint32_t construct, bool leaves)
{
    while (flow_of(&all[construct]) != FLOW_LOOP &&
           !(leaves && flow_of(&all[construct]) == FLOW_SWITCH))
        construct = all[construct].construct;
    return construct;
}

/* Links the parts of the construct that starts at `first`, or of the whole function. Returns its
 * last part. */
static uint32_t link_construct(function *f, uint32_t first)
{
    statement *all = f->statements.items;
    uint32_t part = first;
    for (uint32_t i = first + 1; i < f->statements.count; i++) {
        statement *s = &all[i];
        s->construct = first;
        s->block_end = part; /* for now, the statement that opens the braces */
        flow_kind kind = flow_of(s);
        if (kind == FLOW_IF || kind == FLOW_LOOP || kind == FLOW_SWITCH) {
            i = s->end = link_construct(f, i);
        } else if (kind == FLOW_BREAK || kind == FLOW_CONTINUE) {
            s->il.target = jump_target(all, first, kind == FLOW_BREAK);
            all[s->il.target].is_continued |= kind == FLOW_CONTINUE;
        } else if (kind != FLOW_NONE && kind < FLOW_BREAK) {
            part = all[part].il.target = i;
            if (kind != FLOW_ELSE && kind != FLOW_CASE)
                break;
        }
    }
    return part;
}

static void list_function(porter *p, uint32_t number)
{
    const il_function *body = &p->program->functions.items[number];
    function *f = &p->functions[number];
    uint32_t line = 1, depth = 0, i = body->first;
    for (; i < body->end; i++) {
        statement s = {.il = p->program->instructions.items[i]};
        flow_kind kind = flow_of(&s);
        line = s.il.line;
        depth += il_opens_block(s.il.opcode);
        depth -= kind == FLOW_END_IF || kind == FLOW_END_LOOP || kind == FLOW_END_SWITCH;
        if (kind == FLOW_RETURN && !depth && !is_conditional(&s))
            break;
        if (flow_of(&s) == FLOW_RETURN)
            append_return(p, f, s.il, i);
        else
            append(p, f, s.il, i);
        f->discards |= flow_of(&s) == FLOW_DISCARD;
        if (flow_of(&s) != FLOW_CALL)
            continue;
        const function *callee = &p->functions[s.il.target];
        if (!callee->statements.count)
            list_function(p, s.il.target);
        f->discards |= callee->discards;
    }
    append_return(p, f, (il_instruction){.opcode = IL_OP_RET, .line = line},
                  i < body->end ? i : NO_STATEMENT);
    link_construct(f, NO_STATEMENT);
    for (i = 0; i < f->statements.count; i++) {
        uint32_t *end = &f->statements.items[i].block_end;
        *end = *end == NO_STATEMENT ? f->statements.count : f->statements.items[*end].il.target;
    }
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers
    LIST_APPEND(p->memory, p->order, f);
}

void port_list_statements(porter *p)
{
    p->functions = ARENA_NEW(p->memory, function, p->program->functions.count);
    list_function(p, 0);
}
