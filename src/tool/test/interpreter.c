/* The interpreter as a back end. Resources are laid out as the CAL API lays them out. */
#include "base/error.h"
#include "interpret/interpret.h"
#include "tool/test/backend.h"

#include <stdlib.h>

enum {
    PITCH_MULTIPLE = 64,
    VIEW_MULTIPLE = 16,
};

typedef struct host_resource {
    kernel_view view;
    _Alignas(VIEW_MULTIPLE) uint32_t counter;
} host_resource;

typedef struct host_run {
    const test_case *test;
    test_inspector inspector;
    il_program **programs;
    host_resource *resources;
    kernel_launch launch; /* what the launches share */
} host_run;

static bool allocate(uint64_t size, kernel_memory *memory)
{
    memory->host = size == (size_t)size ? calloc(MAX((size_t)size, 1), 1) : NULL;
    return memory->host || error_set("out of memory for the interpreter");
}

static test_rows rows_of(const kernel_view *view)
{
    return (test_rows){view->memory.host, (size_t)view->pitch * formats[view->format].size};
}

static bool create_resource(const test_resource *resource, host_resource *created)
{
    kernel_view *view = &created->view;
    *view = (kernel_view){
        .width = resource->width,
        .height = MAX(resource->height, 1),
        .pitch = (uint32_t)round_up(resource->width, PITCH_MULTIPLE),
        .format = resource->format,
        .tiled = resource->height > 1 && !resource->global && !resource->remote,
        .counter.host = &created->counter,
    };
    view->size = rows_of(view).pitch * round_up(view->height, view->tiled ? KERNEL_TILE_SIDE : 1);
    if (!allocate(view->size, &view->memory))
        return false;
    test_rows rows = rows_of(view);
    test_store_data(resource, &rows);
    return true;
}

static bool bind_name(const host_run *run, const il_binding *binding, kernel_view *view)
{
    const test_resource *resource = test_find_resource(run->test, binding->name);
    if (binding->kind == IL_BINDING_SAMPLER) {
        static const kernel_sampler unset = {.wrap = {KERNEL_WRAP_EDGE, KERNEL_WRAP_EDGE}};
        const kernel_sampler *sampler = test_find_sampler(run->test, binding->number);
        view->sampler = sampler ? *sampler : unset;
    } else if (resource) {
        *view = run->resources[resource - run->test->resources.items].view;
        view->tiled &= binding->kind == IL_BINDING_GLOBAL;
        view->aliased = resource->names.count > 1;
    } else if (binding->kind != IL_BINDING_SCRATCH &&
               (binding->read || binding->written || binding->counted)) {
        return error_set("the kernel uses %s, which is not bound", binding->name);
    }
    return true;
}

static bool check_shape(const il_program *program, const test_launch *launch)
{
    if (program->compute != launch->compute)
        return error_set("a %s kernel needs a '%s'", program->compute ? "compute" : "pixel",
                         program->compute ? "grid" : "domain");
    const uint32_t *size = launch->group_size;
    const uint32_t *declared = program->group_size;
    double threads = (double)size[0] * size[1] * size[2];
    if (launch->compute && declared[0] && memcmp(size, declared, sizeof program->group_size) != 0)
        return error_set("the group size differs from dcl_num_thread_per_group %u,%u,%u",
                         declared[0], declared[1], declared[2]);
    if (launch->compute && !declared[0] && (threads < 1 || threads > program->max_group_threads))
        return error_set("a group has from 1 to %u threads", program->max_group_threads);
    return true;
}

static bool run_launch(const host_run *run, const test_launch *description)
{
    const il_program *program = run->programs[description->kernel];
    if (!check_shape(program, description))
        return false;
    kernel_view views[IL_MAX_BINDINGS] = {0};
    for (uint32_t i = 0; i < program->bindings.count; i++) {
        if (!bind_name(run, &program->bindings.items[i], &views[i]))
            return false;
    }
    kernel_launch launch = run->launch;
    launch.views = views;
    launch.interpolants = description->interpolants;
    memcpy(launch.group_size, description->group_size, sizeof launch.group_size);
    memcpy(launch.group_count, description->group_count, sizeof launch.group_count);
    memcpy(launch.origin, description->origin, sizeof launch.origin);
    memcpy(launch.extent, description->extent, sizeof launch.extent);
    if (run->inspector.interpret)
        return run->inspector.interpret(run->inspector.context, program, &launch);
    return interpret_run(program, &launch, NULL);
}

/* Runs a grid array, or one launch. Shared registers and LDS start as zeros. */
static bool run_array(host_run *run, uint32_t first, uint32_t end)
{
    const test_launch *launches = run->test->launches.items;
    kernel_launch *shared = &run->launch;
    uint64_t groups = 0;
    shared->kept_lds_stride = 0;
    for (uint32_t i = first; i < end && end - first > 1; i++) {
        const uint32_t *count = launches[i].group_count;
        uint32_t bytes = run->programs[launches[i].kernel]->lds_bytes;
        groups = MAX(groups, (uint64_t)count[0] * count[1] * count[2]);
        shared->kept_lds_stride =
            MAX(shared->kept_lds_stride, (uint32_t)round_up(bytes, VIEW_MULTIPLE));
    }
    shared->kept_lds = (kernel_memory){0};
    bool ran =
        allocate((uint64_t)shared->simd_count * KERNEL_SIMD_BYTES, &shared->shared_registers) &&
        allocate(MIN(groups, UINT32_MAX) * shared->kept_lds_stride, &shared->kept_lds);
    for (uint32_t i = first; ran && i < end; i++)
        ran = run_launch(run, &launches[i]);
    free(shared->shared_registers.host);
    free(shared->kept_lds.host);
    return ran;
}

static bool run_case(host_run *run)
{
    const test_case *test = run->test;
    for (uint32_t i = 0; i < test->kernels.count; i++) {
        run->programs[i] = test_parse_kernel(test, i);
        if (!run->programs[i])
            return false;
    }
    for (uint32_t i = 0; i < test->resources.count; i++) {
        if (!create_resource(&test->resources.items[i], &run->resources[i]))
            return false;
    }
    if (!allocate(IL_MAX_GDS_BYTES, &run->launch.gds))
        return false;
    for (uint32_t i = 0; i < test->launches.count; i = test_array_end(test, i)) {
        if (!run_array(run, i, test_array_end(test, i)))
            return false;
    }
    for (uint32_t i = 0; run->inspector.inspect && i < test->resources.count; i++) {
        test_rows rows = rows_of(&run->resources[i].view);
        run->inspector.inspect(run->inspector.context, i, &rows);
    }
    return true;
}

bool test_run_on_interpreter(const test_case *test, test_math math, test_inspector inspector)
{
    host_run run = {
        .test = test,
        .inspector = inspector,
        .programs = calloc(test->kernels.count + 1, sizeof(il_program *)),
        .resources = calloc(test->resources.count + 1, sizeof(host_resource)),
        .launch = {.exact = math == TEST_MATH_EXACT, .simd_count = test_simd_count(test)},
    };
    bool ran = run.programs && run.resources ? run_case(&run)
                                             : error_set("out of memory for the interpreter");
    for (uint32_t i = 0; run.programs && i < test->kernels.count && run.programs[i]; i++)
        il_free(run.programs[i]);
    for (uint32_t i = 0; run.resources && i < test->resources.count; i++)
        free(run.resources[i].view.memory.host);
    free(run.launch.gds.host);
    free(run.programs);
    free(run.resources);
    return ran;
}
