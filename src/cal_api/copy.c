/* Copies between resources. */
#include "cal_api/objects.h"

static bool check_shapes(const gpu_layout *from, const gpu_layout *to)
{
    if (formats[from->format].size != formats[to->format].size)
        return error_set("the source's elements have %u bytes (%s) and the destination's %u (%s): "
                         "a copy converts nothing, so give both one format",
                         formats[from->format].size, formats[from->format].name,
                         formats[to->format].size, formats[to->format].name);
    if (from->width > to->width || from->height > to->height)
        return error_set("the source of %u x %u elements does not fit the destination of %u x %u: "
                         "a copy takes the whole source",
                         from->width, from->height, to->width, to->height);
    return true;
}

CALresult copy_within_context(CALevent *event, api_context *context, api_mem *source,
                              api_mem *destination, CALuint flags)
{
    (void)flags; /* every copy is ordered with the work that it depends on */
    gpu_resource *from = source->resource->gpu;
    gpu_resource *to = destination->resource->gpu;
    if (!check_shapes(gpu_resource_layout(from), gpu_resource_layout(to)))
        return CAL_RESULT_INVALID_PARAMETER;
    gpu_event issued;
    if (!gpu_context_copy(context->gpu, from, to, &issued))
        return CAL_RESULT_ERROR;
    *event = event_handle(issued);
    return CAL_RESULT_OK;
}

CALresult copy_between_contexts(CALevent *event, api_context *source_context, api_mem *source,
                                api_context *context, api_mem *destination, CALuint flags)
{
    (void)source_context;
    if (flags)
        return FAIL(INVALID_PARAMETER, "flags is 0x%x, but none is defined: pass 0", flags);
    return copy_within_context(event, context, source, destination, 0);
}
