#include "observe/work/slice.h"

enum {
    ALL_COMPONENTS = (1 << IL_COMPONENTS) - 1
};

typedef struct slicer {
    arena *memory;
    const il_program *program;
    uint8_t *slice;
    uint8_t *needed;        /* for each r#, its components */
    LIST(uint32_t) changed; /* r# whose writers have yet to hear of a new need */
} slicer;

static void need(slicer *self, il_file file, uint32_t number, unsigned components)
{
    components &= ALL_COMPONENTS;
    if (file != IL_FILE_TEMP || !(components & ~self->needed[number]))
        return;
    self->needed[number] |= (uint8_t)components;
    LIST_APPEND(self->memory, self->changed, number);
}

static void need_index(slicer *self, il_index index)
{
    need(self, index.file, index.number, 1U << index.component);
}

static void include(slicer *self, uint32_t position, unsigned components)
{
    const il_instruction *instruction = &self->program->instructions.items[position];
    unsigned used = il_components_used(instruction);
    if (il_opcodes[instruction->opcode].family == IL_FAMILY_COMPONENTWISE)
        used &= components;
    self->slice[position] |= (uint8_t)(SLICE_MEMBER | components);
    need_index(self, instruction->destination.index);
    for (unsigned i = 0; i < il_source_count(instruction->opcode); i++) {
        const il_operand *source = &instruction->sources[i];
        unsigned selected = source->modifiers & IL_MODIFIER_DIVCOMP ? ALL_COMPONENTS : 0;
        for (unsigned component = 0; component < IL_COMPONENTS; component++)
            selected |= (used >> component & 1) << source->select[component];
        need(self, source->file, source->number, selected);
        need_index(self, source->index);
    }
}

static unsigned written_components(const il_operand *destination)
{
    unsigned components = 0;
    for (unsigned component = 0; component < IL_COMPONENTS; component++)
        components |= (unsigned)(destination->select[component] != IL_SELECT_NOTHING) << component;
    return components;
}

static bool has_effect(const il_instruction *instruction)
{
    const il_opcode_info *info = &il_opcodes[instruction->opcode];
    return instruction->destination.file != IL_FILE_TEMP || info->access >= IL_ACCESS_STORE ||
           info->family == IL_FAMILY_OTHER;
}

uint8_t *slice_find(arena *memory, const il_program *program, bool with_effects)
{
    const il_instruction *instructions = program->instructions.items;
    uint32_t count = program->instructions.count;
    slicer self = {.memory = memory,
                   .program = program,
                   .slice = ARENA_NEW(memory, uint8_t, count),
                   .needed = ARENA_NEW(memory, uint8_t, program->temp_count)};
    /* Each r# has a chain of its writers, by 1 + their positions. */
    uint32_t *last_writer = ARENA_NEW(memory, uint32_t, program->temp_count);
    uint32_t *earlier_writer = ARENA_NEW(memory, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const il_operand *destination = &instructions[i].destination;
        if (destination->file == IL_FILE_TEMP) {
            earlier_writer[i] = last_writer[destination->number];
            last_writer[destination->number] = i + 1;
        }
        if (il_opcodes[instructions[i].opcode].family == IL_FAMILY_FLOW ||
            (with_effects && has_effect(&instructions[i])))
            include(&self, i, written_components(destination));
    }
    while (self.changed.count) {
        uint32_t temp = self.changed.items[--self.changed.count];
        for (uint32_t link = last_writer[temp]; link; link = earlier_writer[link - 1]) {
            unsigned components =
                self.needed[temp] & written_components(&instructions[link - 1].destination);
            if (components)
                include(&self, link - 1, components);
        }
    }
    return self.slice;
}

il_program slice_extract(arena *memory, const il_program *program, const uint8_t *slice,
                         uint32_t *places)
{
    uint32_t count = program->instructions.count;
    bool *bounds_function = ARENA_NEW(memory, bool, count + 1);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const il_function *function = &program->functions.items[i];
        bounds_function[function->first] = bounds_function[function->end] = true;
    }
    il_program part = *program;
    memset(&part.instructions, 0, sizeof part.instructions);
    memset(&part.functions, 0, sizeof part.functions);
    memset(&part.bindings, 0, sizeof part.bindings);
    for (uint32_t i = 0; i < count; i++) {
        const il_instruction *original = &program->instructions.items[i];
        if (slice[i])
            LIST_APPEND(memory, part.instructions, *original);
        else if (!i || slice[i - 1] || bounds_function[i])
            LIST_APPEND(memory, part.instructions,
                        (il_instruction){.opcode = IL_OP_NOP, .line = original->line});
        places[i] = part.instructions.count - 1;
    }
    for (uint32_t i = 0; i < part.instructions.count; i++) {
        il_instruction *kept = &part.instructions.items[i];
        if (il_opens_block(kept->opcode) || kept->opcode == IL_OP_ELSE)
            kept->target = places[kept->target];
    }
    for (uint32_t i = 0; i < program->functions.count; i++) {
        il_function function = program->functions.items[i];
        function.first = function.first < count ? places[function.first] : part.instructions.count;
        function.end = function.end < count ? places[function.end] : part.instructions.count;
        LIST_APPEND(memory, part.functions, function);
    }
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        il_binding binding = program->bindings.items[i];
        binding.written = false;
        LIST_APPEND(memory, part.bindings, binding);
    }
    return part;
}
