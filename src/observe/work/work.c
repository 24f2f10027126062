#include "observe/work/work.h"

#include "base/error.h"
#include "interpret/interpret.h"
#include "observe/work/slice.h"

#include <math.h>
#include <stdio.h>

enum {
    SAMPLE_VISITS = 1 << 20, /* no group starts after threads have run this many instructions */
    GROUP_STEPS = 100000,    /* instructions of wavefronts */
    THREAD_STEPS = 8000000,
    MOST_SAMPLED_GROUPS = 64,
};

typedef struct counter {
    arena memory;
    jmp_buf out_of_memory;
    const il_program *program;
    work_needs needs;
    const uint8_t *slice; /* of the control flow */
    bool varies;          /* threads may take different paths */
    bool depends_on_others;
} counter;

static void note_binding(counter *self, uint32_t number)
{
    const il_binding *binding = &self->program->bindings.items[number];
    self->needs.contents[number] = true;
    self->needs.data |= binding->kind != IL_BINDING_CONSTANT;
    self->needs.whole_kernel |= binding->written;
}

static void note_register(counter *self, il_file file, uint32_t number)
{
    if (file == IL_FILE_CONSTANT || file == IL_FILE_GLOBAL)
        note_binding(self, number);
    self->needs.whole_kernel |= file == IL_FILE_ARRAY || file == IL_FILE_OUTPUT;
    self->depends_on_others |= file == IL_FILE_SHARED || file == IL_FILE_TIMER;
    self->varies |= file >= IL_FILE_POSITION;
}

static void note_instruction(counter *self, const il_instruction *instruction)
{
    il_opcode opcode = instruction->opcode;
    const il_opcode_info *info = &il_opcodes[opcode];
    for (unsigned i = 0; i <= il_source_count(opcode); i++) {
        const il_operand *operand = i ? &instruction->sources[i - 1] : &instruction->destination;
        note_register(self, operand->file, operand->number);
        note_register(self, operand->index.file, operand->index.number);
    }
    if (info->family == IL_FAMILY_TEXTURE || info->family == IL_FAMILY_UAV)
        note_binding(self, instruction->target);
    self->needs.whole_kernel |= info->family == IL_FAMILY_LDS || opcode == IL_OP_LDS_READ_VEC;
    self->depends_on_others |= info->family == IL_FAMILY_GDS || opcode == IL_OP_APPEND_BUF_ALLOC ||
                               opcode == IL_OP_APPEND_BUF_CONSUME ||
                               opcode == IL_OP_INIT_SHARED_REGISTERS ||
                               (info->family == IL_FAMILY_UAV && info->access >= IL_ACCESS_ADD &&
                                il_result_type(opcode) != IL_TYPE_NONE);
}

static bool analyse(counter *self)
{
    const il_program *program = self->program;
    self->slice = slice_find(&self->memory, program, false);
    for (uint32_t i = 0; i < program->instructions.count; i++)
        if (self->slice[i])
            note_instruction(self, &program->instructions.items[i]);
    for (uint32_t i = 0; self->needs.whole_kernel && i < program->instructions.count; i++)
        note_instruction(self, &program->instructions.items[i]);
    self->varies |= self->needs.whole_kernel;
    return !self->depends_on_others ||
           error_set("its branches may depend on other groups, or on the clock");
}

/* For one component of the result, or for all of it where that is one value. */
static unsigned flops_of(il_opcode opcode)
{
    switch (opcode) {
    case IL_OP_ADD:
    case IL_OP_SUB:
    case IL_OP_MUL:
    case IL_OP_DIV:
    case IL_OP_MOD:
    case IL_OP_RCP_VEC:
    case IL_OP_RSQ_VEC:
    case IL_OP_SQRT_VEC:
    case IL_OP_EXP_VEC:
    case IL_OP_LOG_VEC:
    case IL_OP_SIN_VEC:
    case IL_OP_COS_VEC:
    case IL_OP_TAN_VEC:
    case IL_OP_DADD:
    case IL_OP_DMUL:
    case IL_OP_DDIV:
    case IL_OP_DRCP:
    case IL_OP_DRSQ:
    case IL_OP_DSQRT:
    case IL_OP_EXPP:
    case IL_OP_LOGP: return 1;
    case IL_OP_MAD:
    case IL_OP_FMA:
    case IL_OP_DMAD:
    case IL_OP_SINCOS: return 2;
    case IL_OP_DP2: return 3;
    case IL_OP_DP2ADD:
    case IL_OP_LRP: return 4;
    case IL_OP_DP3:
    case IL_OP_FACEFORWARD: return 5;
    case IL_OP_LEN: return 6;
    case IL_OP_DP4: return 7;
    case IL_OP_CRS:
    case IL_OP_DIST:
    case IL_OP_NRM: return 9;
    case IL_OP_REFLECT: return 16;
    default: return il_opcodes[opcode].family == IL_FAMILY_SCALAR;
    }
}

static bool works_on_integers(il_opcode opcode)
{
    return il_opcodes[opcode].family != IL_FAMILY_FLOW &&
           il_opcodes[opcode].family < IL_FAMILY_TEXTURE &&
           strchr("il", (int)il_result_type(opcode)) &&
           strchr("il", (int)il_source_type(opcode, 0));
}

static unsigned bit_count(unsigned bits)
{
    return (unsigned)__builtin_popcount(bits & ((1U << IL_COMPONENTS) - 1));
}

static unsigned global_source_bytes(const il_instruction *instruction, unsigned components)
{
    unsigned used = il_components_used(instruction), bytes = 0;
    if (il_opcodes[instruction->opcode].family == IL_FAMILY_COMPONENTWISE)
        used &= components;
    for (unsigned i = 0; i < il_source_count(instruction->opcode); i++) {
        unsigned selected = 0;
        for (unsigned component = 0; component < IL_COMPONENTS; component++)
            selected |= (used >> component & 1) << instruction->sources[i].select[component];
        bytes += instruction->sources[i].file == IL_FILE_GLOBAL ? 4 * bit_count(selected) : 0;
    }
    return bytes;
}

static unsigned resource_bytes(const il_instruction *instruction, unsigned components,
                               const kernel_view *views)
{
    il_opcode opcode = instruction->opcode;
    const il_opcode_info *info = &il_opcodes[opcode];
    if ((info->family != IL_FAMILY_TEXTURE && info->family != IL_FAMILY_UAV) ||
        opcode == IL_OP_RESINFO || opcode == IL_OP_BUFINFO)
        return 0;
    unsigned element = formats[views[instruction->target].format].size;
    if (info->family == IL_FAMILY_TEXTURE) {
        bool takes_four = info->suffixes == IL_SUFFIXES_FETCH4 ||
                          (il_uses_sampler(opcode) && views[instruction->sampler].sampler.linear);
        return takes_four ? 4 * element : element;
    }
    if (info->access != IL_ACCESS_LOAD_VECTOR && info->access != IL_ACCESS_STORE_VECTOR)
        return instruction->size;
    return instruction->addressing >= IL_ADDRESS_TYPED_1D ? element : 4 * bit_count(components);
}

static void add_instruction(const il_instruction *instruction, unsigned components,
                            const kernel_view *views, double visits, launch_work *work)
{
    il_opcode opcode = instruction->opcode;
    unsigned computed = bit_count(components & il_result_components(&instruction->destination));
    double results = visits * (il_opcodes[opcode].family == IL_FAMILY_COMPONENTWISE ? computed : 1);
    work->flops += results * flops_of(opcode);
    work->integer_operations += works_on_integers(opcode) ? results : 0;
    unsigned stored =
        instruction->destination.file == IL_FILE_GLOBAL ? 4 * bit_count(components) : 0;
    work->bytes += visits * (stored + global_source_bytes(instruction, components) +
                             resource_bytes(instruction, components, views));
}

static uint64_t threads_in_group(const il_program *program, const kernel_launch *launch,
                                 uint64_t group)
{
    const uint32_t *size = launch->group_size;
    if (program->compute)
        return (uint64_t)size[0] * size[1] * size[2];
    uint64_t threads = 0;
    for (uint32_t i = 0, id[3]; i < IL_WAVEFRONT_SIZE; i++)
        threads += interpret_locate_thread(program, launch, group, i, id);
    return threads;
}

/* Adds to the visits, and returns the number of threads that have run, or 0 on failure. Steps of
 * the golden ratio spread any number of groups evenly, and keep out of step with the rows of the
 * grid. */
static uint64_t run_sample(const il_program *program, const kernel_launch *launch,
                           uint32_t most_groups, bool one_thread_each, uint64_t *visits)
{
    interpret_options options = {.step_limit = one_thread_each ? THREAD_STEPS : GROUP_STEPS,
                                 .visits = visits};
    memset(visits, 0, program->instructions.count * sizeof *visits);
    uint64_t groups = interpret_group_count(program, launch), threads = 0, seen = 0;
    bool few = groups <= MOST_SAMPLED_GROUPS;
    for (uint32_t i = 0; i < MIN(groups, most_groups); i++) {
        double fraction = fmod(0.5 + i * 0.6180339887498949, 1);
        uint64_t group = (uint64_t)(fraction * (double)groups);
        while (few && seen >> group & 1)
            group = (group + 1) % groups;
        seen |= few ? 1ULL << group : 0;
        uint64_t size = threads_in_group(program, launch, group);
        options.first_group = group;
        options.end_group = group + 1;
        /* A group's first thread may have a job of its own, but of its pixels only that one is sure
         * to exist. */
        if (one_thread_each)
            options.only_thread = 1 + (program->compute ? (uint32_t)(fraction * (double)size) : 0);
        if (!interpret_run(program, launch, &options))
            return 0;
        threads += one_thread_each ? 1 : size;
        uint64_t total = 0;
        for (uint32_t j = 0; j < program->instructions.count; j++)
            total += visits[j];
        if (total > SAMPLE_VISITS)
            break;
    }
    return threads;
}

static bool count(counter *self, const kernel_launch *launch, launch_work *work)
{
    const il_program *program = self->program;
    uint32_t length = program->instructions.count;
    uint32_t *places = ARENA_NEW(&self->memory, uint32_t, length);
    const uint8_t *slice = self->slice;
    if (self->needs.whole_kernel)
        slice = memset(ARENA_NEW(&self->memory, uint8_t, length + 1), SLICE_MEMBER, length);
    il_program part = slice_extract(&self->memory, program, slice, places);
    uint64_t *visits = ARENA_NEW(&self->memory, uint64_t, length + 1);
    uint32_t most_groups = self->varies ? MOST_SAMPLED_GROUPS : 1;
    uint64_t sampled_threads = run_sample(&part, launch, most_groups, !self->varies, visits);
    /* In a slice, threads do not need each other. */
    if (!sampled_threads && self->varies && !self->needs.whole_kernel)
        sampled_threads = run_sample(&part, launch, most_groups, true, visits);
    if (!sampled_threads)
        return error_set("a group runs too long to be counted");

    double threads = (double)work_thread_count(launch);
    work->estimated = self->varies && sampled_threads < work_thread_count(launch);
    const uint8_t *live = slice_find(&self->memory, program, true);
    for (uint32_t i = 0; i < length; i++)
        if (live[i])
            add_instruction(&program->instructions.items[i], live[i], launch->views,
                            (double)visits[places[i]] * threads / (double)sampled_threads, work);
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        const il_binding *binding = &program->bindings.items[i];
        if (binding->kind == IL_BINDING_OUTPUT && binding->written)
            work->bytes += threads * formats[launch->views[i].format].size;
    }
    return true;
}

/* With no launch, only the needs are found. */
static bool run(counter *self, const kernel_launch *launch, launch_work *work)
{
    self->memory.out_of_memory = &self->out_of_memory;
    if (setjmp(self->out_of_memory))
        return error_set("there is no memory to count with");
    return analyse(self) && (!launch || count(self, launch, work));
}

bool work_find_needs(const il_program *program, work_needs *needs)
{
    counter self = {.program = program};
    bool found = run(&self, NULL, NULL);
    *needs = self.needs;
    arena_free(&self.memory);
    return found;
}

bool work_count(const il_program *program, const kernel_launch *launch, launch_work *work)
{
    counter self = {.program = program};
    *work = (launch_work){0};
    bool counted = !work_thread_count(launch) || run(&self, launch, work);
    arena_free(&self.memory);
    return counted;
}

uint64_t work_thread_count(const kernel_launch *launch)
{
    uint64_t threads = 1;
    for (size_t axis = 0; axis < 3; axis++)
        threads *= (uint64_t)launch->group_size[axis] * launch->group_count[axis];
    return threads + (uint64_t)launch->extent[0] * launch->extent[1];
}

void work_describe_shape(const kernel_launch *launch, char *text, size_t size)
{
    const uint32_t *groups = launch->group_count, *threads = launch->group_size;
    if (threads[0])
        snprintf(text, size, "%ux%ux%u groups of %ux%ux%u", groups[0], groups[1], groups[2],
                 threads[0], threads[1], threads[2]);
    else
        snprintf(text, size, "%ux%u pixels", launch->extent[0], launch->extent[1]);
}
