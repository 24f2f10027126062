/* What a call works on, for those who watch it. */
#include "cal_api/observe.h"

void *call_object(const api_call *call, argument_kind kind)
{
    uintptr_t found = 0;
    for (size_t i = 0; calls[call->id].arguments[i].name; i++)
        if (calls[call->id].arguments[i].kind == kind)
            found = call->resolved[i];
    return (void *)found;
}

const CALprogramGrid *call_grids(const api_call *call, uint32_t *count)
{
    const CALprogramGridArray *array = call_object(call, ARGUMENT_GRID_ARRAY);
    const CALprogramGrid *grids = array ? array->gridArray : call_object(call, ARGUMENT_GRID);
    *count = grids && array ? array->num : grids != NULL;
    if (*count > API_MAX_ARRAY_GRIDS)
        *count = 0;
    return grids;
}

uint32_t call_kernel_count(const api_call *call)
{
    uint32_t count;
    call_grids(call, &count);
    return call_object(call, ARGUMENT_DOMAIN) ? 1 : count;
}

api_module *call_kernel(const api_call *call, uint32_t index)
{
    uint32_t count;
    const CALprogramGrid *grids = call_grids(call, &count);
    const api_context *context = call_object(call, ARGUMENT_CONTEXT);
    return count ? handle_find(HANDLE_FUNC, grids[index].func, context->handle, "func")
                 : call_object(call, ARGUMENT_FUNC);
}

static void visit_mem(const api_call *call, CALmem handle, bool written,
                      void visit(api_resource *resource, bool written))
{
    const api_context *context = call_object(call, ARGUMENT_CONTEXT);
    const api_mem *mem = handle_find(HANDLE_MEM, handle, context->handle, "mem");
    if (mem)
        visit(mem->resource, written);
}

void call_visit_resources(const api_call *call, void visit(api_resource *resource, bool written))
{
    for (uint32_t i = 0, count = call_kernel_count(call); i < count; i++) {
        const api_module *module = call_kernel(call, i);
        for (uint32_t j = 0; module && j < module->program->bindings.count; j++) {
            const il_binding *binding = &module->program->bindings.items[j];
            if (module->names[j].mem && (binding->read || binding->written))
                visit_mem(call, module->names[j].mem, binding->written, visit);
        }
    }
    /* A copy's first mem is its source. */
    const struct call_argument *arguments = calls[call->id].arguments;
    for (size_t i = 0, seen = 0; call_copies(call->id) && arguments[i].name; i++)
        if (arguments[i].kind == ARGUMENT_MEM)
            visit(((const api_mem *)call->resolved[i])->resource, seen++ != 0);
    if (call->id == CALL_calSyncAtomicCounter && call->values[2] < API_APPEND_COUNTERS) {
        const api_context *context = call_object(call, ARGUMENT_CONTEXT);
        visit_mem(call, context->append_mems[call->values[2]],
                  call->values[3] == CalAtomicCounterSyncRead, visit);
    }
}
