/* The steps of a port, and what is refused before them. */
#include "base/error.h"
#include "tool/port/porter.h"
#include "translate/lower/recursion.h"

enum {
    CUDA_MAX_ROWS = 65535,
    CUDA_MAX_BLOCK_DEPTH = 64,
};

_Noreturn void port_refuse(porter *p, const il_instruction *instruction, const char *reason)
{
    error_set("line %u: '%s' cannot be ported: %s", instruction->line,
              il_opcodes[instruction->opcode].mnemonic, reason);
    longjmp(p->refused, 1);
}

static const char *file_obstacle(porter *p, il_file file, uint32_t number)
{
    p->shares_registers |= file == IL_FILE_SHARED;
    if (file == IL_FILE_SHARED && !p->program->compute)
        return "sr# depends on how a Radeon spreads pixels over its SIMDs";
    if (file == IL_FILE_TIMER && !p->cuda)
        return "OpenCL has no clock for Tmr";
    if (file == IL_FILE_GLOBAL && p->views[number].tiled && p->views[number].aliased &&
        formats[p->views[number].format].size != sizeof(il_vector))
        return "g[] sees small elements in tiled order, which another name sees row by row";
    return NULL;
}

static const char *obstacle(porter *p, const statement *s)
{
    const il_instruction *il = &s->il;
    if (il->opcode == IL_OP_INIT_SHARED_REGISTERS)
        return file_obstacle(p, IL_FILE_SHARED, 0);
    if (il->flags & IL_FLAG_EXCHANGE && group_threads(p) % IL_COMPONENTS)
        return "_neighborExch needs groups of a multiple of 4 threads";
    const char *found = NULL;
    for (unsigned i = 0; !found && i <= source_count(s); i++) {
        const il_operand *operand = i ? &il->sources[i - 1] : &il->destination;
        found = file_obstacle(p, operand->file, operand->number);
        found = found ? found : file_obstacle(p, operand->index.file, 0);
    }
    return found;
}

static void refuse_obstacles(porter *p)
{
    for (uint32_t i = 0; i < p->order.count; i++) {
        const function *f = p->order.items[i];
        for (uint32_t j = 0; j < f->statements.count; j++) {
            const char *reason = obstacle(p, &f->statements.items[j]);
            if (reason)
                port_refuse(p, &f->statements.items[j].il, reason);
        }
    }
}

static bool choose_grid(porter *p, ported_kernel *kernel)
{
    const kernel_launch *launch = p->request->launch;
    *kernel = (ported_kernel){.group_size = {32, 4, 1}, .group_count = {1, 1, 1}};
    uint32_t *count = kernel->group_count;
    if (p->program->compute) {
        memcpy(kernel->group_size, launch->group_size, sizeof kernel->group_size);
        memcpy(count, launch->group_count, sizeof kernel->group_count);
    }
    for (unsigned axis = 0; !p->program->compute && axis < 2; axis++)
        count[axis] = (uint32_t)divide_up(launch->extent[axis], kernel->group_size[axis]);
    bool too_tall = p->cuda && MAX(count[1], count[2]) > CUDA_MAX_ROWS;
    p->keeps_lds = launch->kept_lds_stride && p->program->lds_bytes;
    p->walks_groups = p->program->compute && (p->shares_registers || p->keeps_lds || too_tall);
    uint64_t total = (uint64_t)count[0] * count[1] * count[2];
    if (p->walks_groups) {
        count[0] = p->shares_registers ? launch->simd_count : (uint32_t)total;
        count[1] = count[2] = 1;
    }
    if (p->walks_groups ? total > INT32_MAX : too_tall)
        return error_set("the launch cannot be ported: it has too many groups");
    return !p->cuda || kernel->group_size[2] <= CUDA_MAX_BLOCK_DEPTH ||
           error_set("the launch cannot be ported: CUDA's blocks have at most %d threads along z",
                     CUDA_MAX_BLOCK_DEPTH);
}

bool port_kernel(arena *memory, const port_request *request, ported_kernel *kernel)
{
    porter *p = ARENA_NEW(memory, porter, 1);
    p->memory = memory;
    p->request = request;
    p->program = remove_recursion(request->program, memory);
    p->views = request->launch->views;
    p->cuda = request->language == PORT_TO_CUDA;
    if (setjmp(p->refused))
        return false;
    port_list_statements(p);
    refuse_obstacles(p);
    if (!choose_grid(p, kernel))
        return false;
    port_find_variables(p);
    port_choose_types(p);
    port_place_barriers(p);
    port_collect_comments(p);
    print_functions(p, kernel);
    kernel->types = ARENA_NEW(memory, port_type, p->program->bindings.count + 1);
    for (uint32_t i = 0; i < p->program->bindings.count; i++)
        kernel->types[i] = p->binding_types[i].type;
    return true;
}
