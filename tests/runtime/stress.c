/* Threads issue random launches, copies, maps and frees, over several contexts and all devices, on
 * resources that they share. A model does the same work at once, and every map is compared with it.
 *
 * Usage: stress SEED THREADS OPERATIONS [ITERATIONS]
 * ITERATIONS makes kernels slower, which a fast GPU needs for its queues to race. */
#include "support.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_THREADS = 16,
    MAX_DEVICES = 2,
    CONTEXTS = 2, /* for each thread and device */
    GROUP_SLOTS = 6,
    SMALL_ROWS = 4,
    MAX_OPERANDS = 3,
};

/* g[i] = cb0[i mod 256] + g[i] after the iterations of a generator. */
static const char stir_format[] = "il_cs_2_0\n"
                                  "dcl_num_thread_per_group 64\n"
                                  "dcl_cb cb0[256]\n"
                                  "dcl_literal l0, 255, 1664525, 1013904223, %u\n"
                                  "dcl_literal l1, -1, 0, 0, 0\n"
                                  "mov r0, g[vAbsTidFlat.x]\n"
                                  "mov r1.x, l0.w\n"
                                  "whileloop\n"
                                  "break_logicalz r1.x\n"
                                  "imad r0, r0, l0.yyyy, l0.zzzz\n"
                                  "iadd r1.x, r1.x, l1.x\n"
                                  "endloop\n"
                                  "iand r1.x, vAbsTidFlat.x, l0.x\n"
                                  "iadd g[vAbsTidFlat.x], r0, cb0[r1.x]\n"
                                  "end\n";

/* A resource and its model. The lock makes the order of its uses the same in both. */
typedef struct slot {
    pthread_mutex_t lock;
    buffer buffer;
    unsigned device;
    void *memory; /* that it wraps */
    uint32_t *model;
} slot;

typedef struct queue {
    CALcontext context;
    kernel triple, stir;
    CALevent last;
} queue;

typedef struct worker {
    pthread_t thread;
    uint64_t random;
    queue queues[MAX_DEVICES][CONTEXTS];
    unsigned compared;
} worker;

static CALdevice devices[MAX_DEVICES];
static CALuint device_count;
static slot slots[MAX_DEVICES][2][GROUP_SLOTS]; /* small and large */
static char stir_source[sizeof stir_format + 16];
static uint32_t stir_factor = 1, stir_term; /* all its iterations as one */
static unsigned long operations;

#define MUST(condition) must(condition, #condition)

static void must(bool succeeded, const char *what)
{
    if (succeeded)
        return;
    fprintf(stderr, "%s failed: %s\n", what, calGetErrorString());
    _Exit(1);
}

static uint32_t below(worker *self, uint32_t limit)
{
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((self->random >> 32) * limit >> 32);
}

static uint32_t words_of(const slot *each)
{
    return each->buffer.rows * ROW_WORDS;
}

static void create_resource(worker *self, slot *created)
{
    CALuint rows = created->buffer.rows;
    CALdevice *device = &devices[created->device];
    memset(created->model, 0, rows * ROW_BYTES);
    created->memory = NULL;
    uint32_t kind = below(self, 8);
    if (kind < 4) {
        MUST(buffer_local(&created->buffer, *device, rows));
    } else if (kind < 6) {
        MUST(kind == 4 ? buffer_remote(&created->buffer, device, 1, rows)
                       : buffer_remote(&created->buffer, devices, device_count, rows));
    } else {
        /* The first can be imported, and the second must be copied. */
        MUST((created->memory = calloc(rows + 1, ROW_BYTES)) != NULL);
        char *start = (char *)created->memory + (kind == 6 ? 16 : 4);
        MUST(buffer_wrap(&created->buffer, *device, start, rows));
    }
}

static void free_resource(slot *freed)
{
    MUST(OK(calResFree(freed->buffer.resource)));
    free(freed->memory);
}

static void open_queue(queue *opened, unsigned device)
{
    MUST(OK(calCtxCreate(&opened->context, devices[device])));
    MUST(kernel_load(&opened->triple, opened->context, triple_source));
    MUST(kernel_load(&opened->stir, opened->context, stir_source));
    opened->last = 0;
}

/* Compares, and then overwrites up to this many words. */
static void visit(worker *self, slot *visited, uint32_t written)
{
    uint32_t *words;
    MUST(buffer_map(visited->buffer, &words));
    for (uint32_t i = 0; i < words_of(visited); i++) {
        if (words[i] == visited->model[i])
            continue;
        fprintf(stderr, "word %u differs from the model: 0x%08x, expected 0x%08x\n", i, words[i],
                visited->model[i]);
        _Exit(1);
    }
    for (uint32_t i = 0; i < written && i < words_of(visited); i++)
        words[i] = visited->model[i] = below(self, UINT32_MAX);
    MUST(OK(calResUnmap(visited->buffer.resource)));
    self->compared++;
}

static void triple(worker *self, queue *on, slot *input, slot *constants, slot *output)
{
    CALuint rows = output->buffer.rows;
    CALuint first = below(self, 2) ? 0 : below(self, rows);
    MUST(kernel_bind(&on->triple, "i0", input->buffer));
    MUST(kernel_bind(&on->triple, "cb0", constants->buffer));
    MUST(kernel_bind(&on->triple, "o0", output->buffer));
    MUST(kernel_run_pixels(&on->triple, (CALdomain){0, first, WIDTH, rows - first}, &on->last));
    for (uint32_t i = first * ROW_WORDS; i < words_of(output); i++)
        output->model[i] = 3 * input->model[i] + constants->model[i % 4];
}

/* Once, or several times as a grid array. */
static void stir(worker *self, queue *on, slot *constants, slot *state)
{
    CALprogramGrid grid = kernel_grid(&on->stir, state->buffer.rows);
    CALprogramGrid grids[] = {grid, grid, grid};
    CALprogramGridArray array = {grids, 1 + below(self, 3), 0};
    MUST(kernel_bind(&on->stir, "cb0", constants->buffer));
    MUST(kernel_bind(&on->stir, "g[]", state->buffer));
    MUST(OK(calCtxRunProgramGridArray(&on->last, on->context, &array)));
    MUST(kernel_unbind(&on->stir));
    for (CALuint launch = 0; launch < array.num; launch++) {
        for (uint32_t i = 0; i < words_of(state); i++)
            state->model[i] =
                state->model[i] * stir_factor + stir_term + constants->model[i % 1024];
    }
}

static void copy(worker *self, queue *on, slot *source, slot *destination)
{
    CALcontext other = self->queues[source->device][0].context;
    CALmem from, to;
    if (source->device == destination->device) {
        MUST(buffer_copy(on->context, source->buffer, destination->buffer, &on->last));
    } else {
        MUST(OK(calCtxGetMem(&from, other, source->buffer.resource)));
        MUST(OK(calCtxGetMem(&to, on->context, destination->buffer.resource)));
        MUST(OK(extensions.copy_peer(&on->last, other, from, on->context, to, 0)));
        MUST(OK(calCtxReleaseMem(other, from)) && OK(calCtxReleaseMem(on->context, to)));
    }
    memmove(destination->model, source->model, words_of(source) * sizeof(uint32_t));
}

static int compare_addresses(const void *first, const void *second)
{
    const slot *x = *(slot *const *)first, *y = *(slot *const *)second;
    return (x > y) - (x < y);
}

static void for_distinct(slot *const *operands, int (*action)(pthread_mutex_t *))
{
    slot *sorted[MAX_OPERANDS];
    memcpy(sorted, operands, sizeof sorted);
    qsort(sorted, MAX_OPERANDS, sizeof(slot *), compare_addresses);
    for (int i = 0; i < MAX_OPERANDS; i++) {
        if (!i || sorted[i] != sorted[i - 1])
            action(&sorted[i]->lock);
    }
}

static void use_resources(worker *self, queue *on, unsigned device)
{
    uint32_t action = below(self, 100);
    uint32_t large = below(self, 4) == 0;
    bool copies = action < 20;
    uint32_t target = below(self, GROUP_SLOTS);
    /* The constants are never the target: a kernel must not write its own. */
    uint32_t constant = (target + 1 + below(self, GROUP_SLOTS - 1)) % GROUP_SLOTS;
    slot *output = &slots[device][large][target];
    slot *constants = &slots[device][0][constant];
    slot *input = &slots[copies && below(self, 4) == 0 ? below(self, device_count) : device][large]
                        [below(self, GROUP_SLOTS)];
    slot *const operands[MAX_OPERANDS] = {input, constants, output};
    for_distinct(operands, pthread_mutex_lock);
    if (copies) {
        copy(self, on, input, output);
    } else if (action < 50) {
        triple(self, on, input, constants, output);
    } else if (action < 75) {
        stir(self, on, constants, output);
    } else if (action < 95) {
        visit(self, output, action < 85 ? 0 : 1 + below(self, 2000));
    } else {
        free_resource(output);
        create_resource(self, output);
    }
    for_distinct(operands, pthread_mutex_unlock);
}

static void act(worker *self)
{
    unsigned device = below(self, device_count);
    queue *on = &self->queues[device][below(self, CONTEXTS)];
    uint32_t action = below(self, 200);
    if (action < 180) {
        use_resources(self, on, device);
    } else if (action < 188) {
        MUST(OK(calCtxFlush(on->context)));
    } else if (action < 195) {
        CALresult result = calCtxIsEventDone(on->context, on->last);
        MUST(OK(result) || result == CAL_RESULT_PENDING);
    } else if (action < 199) {
        MUST(action % 2 ? event_wait(on->context, on->last) : event_poll(on->context, on->last));
    } else {
        MUST(OK(calCtxDestroy(on->context)));
        open_queue(on, device);
    }
}

static void *work(void *argument)
{
    worker *self = argument;
    for (unsigned device = 0; device < device_count; device++) {
        for (int i = 0; i < CONTEXTS; i++)
            open_queue(&self->queues[device][i], device);
    }
    for (unsigned long i = 0; i < operations; i++)
        act(self);
    return NULL;
}

static void open_devices(worker *self)
{
    MUST(start() && OK(calDeviceGetCount(&device_count)));
    device_count = device_count < MAX_DEVICES ? device_count : MAX_DEVICES;
    for (CALuint device = 0; device < device_count; device++)
        MUST(OK(calDeviceOpen(&devices[device], device)));
    for (unsigned i = 0; i < device_count * 2 * GROUP_SLOTS; i++) {
        unsigned device = i / (2 * GROUP_SLOTS), large = i % 2;
        slot *each = &slots[device][large][i / 2 % GROUP_SLOTS];
        pthread_mutex_init(&each->lock, NULL);
        each->device = device;
        each->buffer.rows = large ? LARGE_ROWS : SMALL_ROWS;
        MUST((each->model = calloc(each->buffer.rows, ROW_BYTES)) != NULL);
        create_resource(self, each);
    }
}

int main(int argc, char **argv)
{
    unsigned long thread_count = argc > 3 ? strtoul(argv[2], NULL, 0) : 0;
    if (thread_count < 1 || thread_count > MAX_THREADS) {
        fputs("usage: stress SEED THREADS OPERATIONS [ITERATIONS]\n", stderr);
        return 2;
    }
    operations = strtoul(argv[3], NULL, 0);
    unsigned iterations = argc > 4 ? (unsigned)strtoul(argv[4], NULL, 0) : 2;
    snprintf(stir_source, sizeof stir_source, stir_format, iterations);
    while (iterations--) {
        stir_factor *= 1664525U;
        stir_term = stir_term * 1664525U + 1013904223U;
    }

    static worker workers[MAX_THREADS];
    worker own = {.random = strtoull(argv[1], NULL, 0)};
    open_devices(&own);
    for (worker *each = workers; each < workers + thread_count; each++) {
        each->random = below(&own, UINT32_MAX);
        MUST(pthread_create(&each->thread, NULL, work, each) == 0);
    }
    for (worker *each = workers; each < workers + thread_count; each++) {
        pthread_join(each->thread, NULL);
        own.compared += each->compared;
    }
    for (unsigned i = 0; i < device_count * 2 * GROUP_SLOTS; i++) {
        slot *each = &slots[i / (2 * GROUP_SLOTS)][i % 2][i / 2 % GROUP_SLOTS];
        visit(&own, each, 0);
        free_resource(each);
        free(each->model);
    }
    MUST(OK(calShutdown()));
    printf("%lu operations on %u devices; %u maps matched the model\n", thread_count * operations,
           device_count, own.compared);
    return 0;
}
