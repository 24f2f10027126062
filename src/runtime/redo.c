/* Launches a kernel whose redo is still being compiled. The first shader goes ahead, and the call
 * waits only until that has ended with no thread marked, or else until the redo is ready. */
#include "runtime/context.h"

/* The redo must find the marks of one box, and the constants as the first shader had them. */
static bool can_go_ahead(const launch_draft *draft, const il_program *program)
{
    for (uint32_t i = 0; i < program->bindings.count; i++)
        if (draft->views[i].memory.host && draft->views[i].aliased)
            return false;
    for (int axis = 0; axis < 3; axis++)
        if (draft->groups[axis] > draft->box[axis])
            return false;
    return true;
}

static bool may_have_marks(stream *self, const pipeline *kernel, const gpu_resource *size)
{
    stream_point point = size->write.point;
    stream_flush(self, point.batch);
    while (!stream_sleep(self, point.batch, BACKGROUND_POLL_NANOSECONDS))
        if (!kernel->redo_is_pending)
            return true;
    point_wait(point);
    return *(const uint32_t *)size->host != 0;
}

static bool dispatch_first(stream *self, launch_draft *draft, const pipeline *kernel,
                           operation part, gpu_resource *size)
{
    memset(size->host, 0, (size_t)size->size);
    draft->launch.redo_size.address = size->placements[0].range.address;
    draft->accesses[draft->access_count++] = (resource_access){size, ACCESS_WRITE};
    part.access_count++;
    part.ticket.continued = true;
    bool queued = dispatch_draft(self, draft, kernel, part, DISPATCH_FIRST);
    draft->access_count--;
    return queued;
}

static bool dispatch_rest(stream *self, launch_draft *draft, const pipeline *kernel, operation part,
                          const gpu_resource *size)
{
    part.ticket.sample = (pace_sample){0};
    part.compiles = false;
    if (!may_have_marks(self, kernel, size))
        return stream_mark(self, &part.ticket);
    /* The redo must not make sound what the first shader has spoilt. */
    for (uint32_t i = 0; i < draft->access_count; i++)
        draft->accesses[i].flags &= ~(uint32_t)ACCESS_REPLACE;
    return pipeline_await_redo(self->device, kernel) &&
           dispatch_draft(self, draft, kernel, part, DISPATCH_REDO);
}

bool redo_dispatch(stream *self, launch_draft *draft, const pipeline *kernel, operation part)
{
    if (!kernel->redo_is_pending || !can_go_ahead(draft, part.module->program))
        return pipeline_await_redo(self->device, kernel) &&
               dispatch_draft(self, draft, kernel, part, DISPATCH_ALL);
    gpu_resource *size = resource_create(self->device, MEMORY_HOST, 3 * sizeof(uint32_t));
    if (!size)
        return false;
    bool started = dispatch_first(self, draft, kernel, part, size);
    bool queued = started && dispatch_rest(self, draft, kernel, part, size);
    if (started && !queued) {
        dispatch_spoil_outputs(self, draft);
        draft->redo_marks->failure = "marks were left set";
    }
    resource_release(size);
    return queued;
}
