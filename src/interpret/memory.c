/* Every access to resources, LDS and GDS. Out of range, reads give 0 and writes are dropped. */
#include "interpret/arithmetic.h"
#include "interpret/element.h"
#include "interpret/exact.h"
#include "interpret/machine.h"

/* Beyond every memory, with room to add the offset of a component. */
#define NO_ADDRESS (UINT64_MAX / 2 + 1)

/* The bytes that an instruction's addresses reach: `size` of them from `start` in `host`. */
typedef struct window {
    interpret_space space;
    uint32_t binding;
    uint8_t *host;
    uint64_t start, size;
    bool typed; /* only the element `place` is reached */
    uint32_t place[2];
} window;

void memory_observe(thread_state *thread, interpret_access access, unsigned component)
{
    const machine *vm = thread->machine;
    if (!vm->options.observer)
        return;
    if (thread->uncertain_address && access.action != INTERPRET_READ)
        track_uncertain_path(thread);
    error_bound *carried = &thread->carried.components[component];
    access.uncertain_address = thread->uncertain_address || thread->uncertain_path;
    access.value.bound = access.uncertain_address ? UNBOUNDED : *carried;
    access.group = vm->group;
    access.thread_in_group = thread->flat_id;
    access.barriers = vm->barriers;
    access.memory_fences = vm->wavefronts[thread->flat_id / IL_WAVEFRONT_SIZE].memory_fences;
    access.step = vm->steps;
    error_bound found = vm->options.observer->access(vm->options.context, &access);
    if (access.action == INTERPRET_ATOMIC)
        *carried = found;
    else if (access.action == INTERPRET_READ && found.kind != BOUND_CERTAIN)
        *carried = access.size == 4 ? found : UNBOUNDED;
}

static window binding_window(const machine *vm, uint32_t binding)
{
    const kernel_view *view = &vm->launch->views[binding];
    return (window){.binding = binding, .host = view->memory.host, .size = view->size};
}

/* For addresses made from coordinates, which have been checked already. */
static window element_window(const machine *vm, uint32_t binding, uint32_t x, uint32_t y)
{
    return (window){.binding = binding,
                    .host = vm->launch->views[binding].memory.host,
                    .size = NO_ADDRESS,
                    .typed = true,
                    .place = {x, y}};
}

/* Returns where the bytes lie, or NULL if they are out of range. They belong to `component`. */
static uint8_t *reach(thread_state *thread, const window *memory, interpret_action action,
                      uint64_t address, uint32_t size, unsigned component, uint32_t value)
{
    uint8_t *bytes = address + size <= memory->size ? memory->host + memory->start + address : NULL;
    if (thread->machine->options.observer) {
        interpret_access access = {.instruction = thread->machine->instruction,
                                   .space = memory->space,
                                   .action = action,
                                   .binding = memory->binding,
                                   .bytes = bytes,
                                   .size = size,
                                   .offset = address,
                                   .limit = memory->size,
                                   .start = memory->start,
                                   .typed = memory->typed,
                                   .place = {memory->place[0], memory->place[1]},
                                   .value.bits = value};
        memory_observe(thread, access, component);
    }
    return bytes;
}

static uint32_t load(thread_state *thread, const window *memory, uint64_t address, uint32_t size,
                     unsigned component)
{
    uint32_t value = 0;
    const uint8_t *bytes = reach(thread, memory, INTERPRET_READ, address, size, component, 0);
    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

static void change(thread_state *thread, uint8_t *bytes, uint32_t value, uint32_t size)
{
    thread->machine->shared_changes += memcmp(bytes, &value, size) != 0;
    memcpy(bytes, &value, size);
}

static void store(thread_state *thread, const window *memory, uint64_t address, uint32_t size,
                  unsigned component, uint32_t value)
{
    uint8_t *bytes = reach(thread, memory, INTERPRET_WRITE, address, size, component, value);
    if (bytes)
        change(thread, bytes, value, size);
}

static il_vector load_vector(thread_state *thread, const window *memory, uint64_t address,
                             unsigned components)
{
    il_vector value = {{0}};
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        if (components >> component & 1)
            value.components[component] =
                load(thread, memory, address + 4 * component, 4, component);
    }
    return value;
}

static void store_vector(thread_state *thread, const window *memory, uint64_t address,
                         unsigned components, il_vector value)
{
    for (unsigned component = 0; component < IL_COMPONENTS; component++) {
        if (components >> component & 1)
            store(thread, memory, address + 4 * component, 4, component,
                  value.components[component]);
    }
}

/* Stores the components that the instruction's `mem` operand names. */
static void store_masked(thread_state *thread, const window *memory, uint64_t address,
                         il_vector value)
{
    unsigned components = operand_apply_mask(&thread->machine->instruction->destination, &value);
    store_vector(thread, memory, address, components, value);
}

/* Where the byte that comes at `address` in tiled order lies. */
static uint64_t untile(const kernel_view *view, uint64_t address)
{
    if (address >= view->size)
        return address;
    uint32_t size = formats[view->format].size;
    uint64_t tile = address / size / IL_WAVEFRONT_SIZE;
    uint32_t inside = (uint32_t)(address / size % IL_WAVEFRONT_SIZE);
    uint32_t tiles_in_row = view->pitch / KERNEL_TILE_SIDE;
    uint64_t x = tile % tiles_in_row * KERNEL_TILE_SIDE + z_order_coordinate(inside);
    uint64_t y = tile / tiles_in_row * KERNEL_TILE_SIDE + z_order_coordinate(inside / 2);
    return (y * view->pitch + x) * size + address % size;
}

static bool sees_tiles(const machine *vm, uint32_t binding)
{
    return vm->launch->views[binding].tiled &&
           vm->program->bindings.items[binding].kind == IL_BINDING_GLOBAL;
}

il_vector memory_load_indexed(thread_state *thread, uint32_t binding, uint32_t element,
                              unsigned components)
{
    window memory = binding_window(thread->machine, binding);
    uint64_t address = (uint64_t)element * sizeof(il_vector);
    if (!sees_tiles(thread->machine, binding))
        return load_vector(thread, &memory, address, components);

    const kernel_view *view = &thread->machine->launch->views[binding];
    uint32_t piece = MIN(formats[view->format].size, 4U);
    il_vector value = {{0}};
    for (uint32_t at = 0; at < sizeof value; at += piece) {
        if (components >> at / 4 & 1)
            value.components[at / 4] |=
                load(thread, &memory, untile(view, address + at), piece, at / 4) << 8 * (at % 4);
    }
    return value;
}

void memory_store_indexed(thread_state *thread, uint32_t binding, uint32_t element,
                          unsigned components, il_vector value)
{
    window memory = binding_window(thread->machine, binding);
    uint64_t address = (uint64_t)element * sizeof(il_vector);
    if (!sees_tiles(thread->machine, binding)) {
        store_vector(thread, &memory, address, components, value);
        return;
    }
    const kernel_view *view = &thread->machine->launch->views[binding];
    uint32_t piece = MIN(formats[view->format].size, 4U);
    for (uint32_t at = 0; at < sizeof value; at += piece) {
        if (components >> at / 4 & 1)
            store(thread, &memory, untile(view, address + at), piece, at / 4,
                  value.components[at / 4] >> 8 * (at % 4));
    }
}

static uint64_t element_address(const kernel_view *view, uint32_t x, uint32_t y)
{
    if (x >= view->width || y >= view->height)
        return NO_ADDRESS;
    return ((uint64_t)y * view->pitch + x) * formats[view->format].size;
}

il_vector memory_load_element(thread_state *thread, uint32_t binding, uint32_t x, uint32_t y)
{
    const kernel_view *view = &thread->machine->launch->views[binding];
    const format_info *format = &formats[view->format];
    window memory = element_window(thread->machine, binding, x, y);
    uint64_t address = element_address(view, x, y);
    uint32_t words[IL_COMPONENTS] = {0};
    for (uint32_t at = 0; at < format->size; at += 4)
        words[at / 4] = load(thread, &memory, address + at, MIN(format->size, 4U), at / 4);
    bool converts = format->bits[0] != 32;
    if (converts && (thread->carried.components[0].kind || thread->carried.components[1].kind))
        thread->carried = bound_broadcast(UNBOUNDED);
    il_vector value =
        address == NO_ADDRESS ? vector_broadcast(0) : element_decode(format, (uint8_t *)words);
    if (!format_fills_components(format, &thread->machine->program->bindings.items[binding]))
        return value;
    thread->carried = bound_broadcast(thread->carried.components[0]);
    return vector_broadcast(value.components[0]);
}

/* Each dword is stored in the name of the writer of its first channel. */
static void store_element(thread_state *thread, uint32_t binding, uint32_t x, uint32_t y,
                          const output_register *element)
{
    machine *vm = thread->machine;
    const format_info *format = &formats[vm->launch->views[binding].format];
    window memory = element_window(vm, binding, x, y);
    uint64_t address = element_address(&vm->launch->views[binding], x, y);
    uint32_t words[IL_COMPONENTS] = {0};
    element_encode(format, element->value, (uint8_t *)words);
    if (is_tracked(thread) && format->bits[0] != 32)
        track_encoding(thread, format, element->value);
    for (uint32_t at = 0; at < format->size; at += 4) {
        vm->instruction = element->writers[at * format->channels / format->size];
        store(thread, &memory, address + at, MIN(format->size, 4U), at / 4, words[at / 4]);
    }
}

void memory_store_output(thread_state *thread, uint32_t binding, const output_register *output)
{
    uint64_t address =
        element_address(&thread->machine->launch->views[binding], thread->id[0], thread->id[1]);
    thread->carried = output->bounds;
    thread->uncertain_address = false;
    if (address != NO_ADDRESS)
        store_element(thread, binding, thread->id[0], thread->id[1], output);
}

static uint32_t combine(il_access access, uint32_t old, uint32_t b, uint32_t c)
{
    switch (access) {
    case IL_ACCESS_ADD: return old + b;
    case IL_ACCESS_SUB: return old - b;
    case IL_ACCESS_RSUB: return b - old;
    case IL_ACCESS_MIN: return (int32_t)old < (int32_t)b ? old : b;
    case IL_ACCESS_MAX: return (int32_t)old > (int32_t)b ? old : b;
    case IL_ACCESS_UMIN: return MIN(old, b);
    case IL_ACCESS_UMAX: return MAX(old, b);
    case IL_ACCESS_AND: return old & b;
    case IL_ACCESS_OR: return old | b;
    case IL_ACCESS_XOR: return old ^ b;
    case IL_ACCESS_INC: return old >= b ? 0 : old + 1;
    case IL_ACCESS_DEC: return old == 0 || old > b ? b : old - 1;
    case IL_ACCESS_MSKOR: return (old & ~b) | c;
    case IL_ACCESS_CMP_B_XCHG: return old == b ? c : old;
    case IL_ACCESS_CMP_C_XCHG: return old == c ? b : old;
    default: return b; /* IL_ACCESS_XCHG */
    }
}

/* Returns the old value. */
static uint32_t update(thread_state *thread, const window *memory, uint64_t address)
{
    uint32_t old = 0;
    uint8_t *bytes = reach(thread, memory, INTERPRET_ATOMIC, address, sizeof old, 0, 0);
    if (bytes) {
        memcpy(&old, bytes, sizeof old);
        uint32_t value = combine(il_opcodes[thread->machine->instruction->opcode].access, old,
                                 thread->in[1].components[0], thread->in[2].components[0]);
        change(thread, bytes, value, sizeof value);
    }
    return old;
}

static il_vector access_element(thread_state *thread, il_access access)
{
    const il_instruction *instruction = thread->machine->instruction;
    const kernel_view *view = &thread->machine->launch->views[instruction->target];
    uint32_t x = thread->in[0].components[0];
    uint32_t y = instruction->addressing == IL_ADDRESS_TYPED_2D ? thread->in[0].components[1] : 0;
    if (access == IL_ACCESS_LOAD_VECTOR)
        return memory_load_element(thread, instruction->target, x, y);
    uint64_t address = element_address(view, x, y);
    if (access == IL_ACCESS_STORE_VECTOR) {
        output_register element = {.value = thread->in[1],
                                   .writers = {instruction, instruction, instruction, instruction}};
        store_element(thread, instruction->target, x, y, &element);
        return vector_broadcast(0);
    }
    /* Of an element narrower than a dword, an atomic takes the dword that holds it. */
    window memory = element_window(thread->machine, instruction->target, x, y);
    return vector_broadcast(update(thread, &memory, address - address % 4));
}

static window target_window(const machine *vm)
{
    il_family family = il_opcodes[vm->instruction->opcode].family;
    if (family == IL_FAMILY_UAV)
        return binding_window(vm, vm->instruction->target);
    const il_region *region = &vm->program->regions.items[vm->instruction->target];
    bool local = family == IL_FAMILY_LDS;
    return (window){.space = local ? INTERPRET_SPACE_LDS : INTERPRET_SPACE_GDS,
                    .host = local ? vm->lds : vm->launch->gds.host,
                    .start = region->offset,
                    .size = region->size};
}

static uint64_t byte_address(const il_instruction *instruction, const il_vector *in)
{
    uint64_t address = in[0].components[0];
    if (instruction->addressing == IL_ADDRESS_STRUCTURED) {
        bool offset_apart =
            instruction->opcode == IL_OP_LDS_LOAD_VEC || instruction->opcode == IL_OP_LDS_STORE_VEC;
        address = address * instruction->stride +
                  (offset_apart ? in[1].components[0] : in[0].components[1]);
    }
    return address > UINT32_MAX ? NO_ADDRESS : address - address % instruction->size;
}

il_vector memory_execute(thread_state *thread)
{
    const il_instruction *instruction = thread->machine->instruction;
    il_access access = il_opcodes[instruction->opcode].access;
    if (instruction->addressing >= IL_ADDRESS_TYPED_1D)
        return access_element(thread, access);

    window memory = target_window(thread->machine);
    uint64_t address = byte_address(instruction, thread->in);
    uint32_t size = instruction->size;
    il_vector data = thread->in[il_source_count(instruction->opcode) - 1];
    uint32_t word = 0;
    switch (access) {
    case IL_ACCESS_LOAD_VECTOR:
        return load_vector(thread, &memory, address,
                           il_result_components(&instruction->destination));
    case IL_ACCESS_LOAD: word = load(thread, &memory, address, size, 0); break;
    case IL_ACCESS_LOAD_SIGNED:
        word = (uint32_t)sign_extend(load(thread, &memory, address, size, 0), 8 * size);
        break;
    case IL_ACCESS_STORE: store(thread, &memory, address, size, 0, data.components[0]); break;
    case IL_ACCESS_STORE_VECTOR: store_masked(thread, &memory, address, data); break;
    default: word = update(thread, &memory, address); break;
    }
    return vector_broadcast(word);
}

static window owned_lds_window(const machine *vm)
{
    return (window){
        .space = INTERPRET_SPACE_LDS, .host = vm->lds, .size = vm->program->lds_thread_bytes};
}

static uint64_t owned_lds_address(const machine *vm, uint32_t owner, uint32_t dword)
{
    return 4 * ((uint64_t)owner * vm->program->lds_thread_dwords + dword);
}

il_vector memory_read_owned_lds(thread_state *thread)
{
    const machine *vm = thread->machine;
    window memory = owned_lds_window(vm);
    uint64_t address =
        owned_lds_address(vm, thread->in[0].components[0], thread->in[0].components[1]);
    bool exchanges = vm->instruction->flags & IL_FLAG_EXCHANGE;
    return load_vector(thread, &memory, address,
                       exchanges ? ALL_COMPONENTS
                                 : il_result_components(&vm->instruction->destination));
}

void memory_write_owned_lds(thread_state *thread)
{
    const machine *vm = thread->machine;
    window memory = owned_lds_window(vm);
    uint32_t owner = thread->flat_id;
    if (vm->instruction->flags & IL_FLAG_ABSOLUTE)
        owner %= IL_WAVEFRONT_SIZE;
    store_masked(thread, &memory, owned_lds_address(vm, owner, vm->instruction->value),
                 thread->in[0]);
}
