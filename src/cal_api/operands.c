/* What a call works on, for the observers. */
#include "cal_api/entry.h"
#include "cal_api/objects.h"

static api_module *find_module(const api_call *call, uint32_t index)
{
    uint32_t count;
    const CALprogramGrid *grids = call_grids(call, &count);
    const api_context *context = call_object(call, ARGUMENT_CONTEXT);
    return count ? handle_find(HANDLE_FUNC, grids[index].func, context->handle, "func")
                 : call_object(call, ARGUMENT_FUNC);
}

static void visit_mem(const api_call *call, CALmem handle, bool written, resource_visitor *visit)
{
    const api_context *context = call_object(call, ARGUMENT_CONTEXT);
    const api_mem *mem = handle_find(HANDLE_MEM, handle, context->handle, "mem");
    if (mem)
        visit(&mem->resource->observed, written);
}

static void visit_resources(const api_call *call, resource_visitor *visit)
{
    for (uint32_t i = 0, count = call_kernel_count(call); i < count; i++) {
        const api_module *module = find_module(call, i);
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
            visit(&((const api_mem *)call->resolved[i])->resource->observed, seen++ != 0);
    if (call->id == CALL_calSyncAtomicCounter && call->values[2] < API_APPEND_COUNTERS) {
        const api_context *context = call_object(call, ARGUMENT_CONTEXT);
        visit_mem(call, context->append_mems[call->values[2]],
                  call->values[3] == CalAtomicCounterSyncRead, visit);
    }
}

call_operands operands_of(const api_call *call)
{
    api_context *context = call_object(call, ARGUMENT_CONTEXT);
    if (!context)
        context = call_object(call, ARGUMENT_QUEUE);
    api_resource *resource = call_copies(call->id) ? ((const api_mem *)call->resolved[2])->resource
                                                   : call_object(call, ARGUMENT_RESOURCE);
    return (call_operands){
        .context = context ? &context->observed : NULL,
        .resource = resource ? &resource->observed : NULL,
        .visit_resources = visit_resources,
    };
}
