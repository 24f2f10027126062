#include "cal_api/handles.h"

#include "base/error.h"
#include "base/thread.h"

#include <stdatomic.h>

/* A handle is a generation, which is never 0, above the index of a slot. */
enum {
    INDEX_BITS = 20,
    GENERATION_COUNT = (1 << (32 - INDEX_BITS)) - 1,
    RESTING_SLOTS = 1024, /* a freed slot waits behind this many others */
    KIND_SHIFT = 28,
    HOLDERS_MASK = (1 << KIND_SHIFT) - 1,
};

typedef struct slot {
    /* The live handle or 0 in the high half; below it the kind, and the number of holders. A live
     * handle counts as one of them. */
    _Atomic uint64_t state;
    _Atomic CALcontext owner;
    uint32_t generation;
    uint32_t next_free;
    /* A context's slot and those that it owns form a circle. Any other is a circle of one. */
    uint32_t next, previous;
    void *object;
    handle_destructor *destroy;
} slot;

/* Only the pages of slots that have been used take memory. */
static slot slots[HANDLE_MAX_COUNT];

static struct {
    mutex lock;
    _Atomic uint32_t used;
    uint32_t first_free, last_free, free_count;
} table;

static const struct {
    const char *type, *source, *end;
} kinds[] = {
    [HANDLE_DEVICE] = {"CALdevice", "calDeviceOpen", "calDeviceClose"},
    [HANDLE_RESOURCE] = {"CALresource", "calResAlloc", "calResFree"},
    [HANDLE_CONTEXT] = {"CALcontext", "calCtxCreate", "calCtxDestroy"},
    [HANDLE_MEM] = {"CALmem", "calCtxGetMem", "calCtxReleaseMem"},
    [HANDLE_MODULE] = {"CALmodule", "calModuleLoad", "calModuleUnload"},
    [HANDLE_FUNC] = {"CALfunc", "calModuleGetEntry", "calModuleUnload"},
    [HANDLE_NAME] = {"CALname", "calModuleGetName", "calModuleUnload"},
    [HANDLE_COUNTER] = {"CALcounter", "calCtxCreateCounter", "calCtxDestroyCounter"},
};

static uint32_t index_of(CALuint handle)
{
    return handle % HANDLE_MAX_COUNT;
}

static CALuint handle_in(uint64_t state)
{
    return (CALuint)(state >> 32);
}

static handle_kind kind_in(uint64_t state)
{
    return (handle_kind)((uint32_t)state >> KIND_SHIFT);
}

/* The table is locked. */
static void link_slot(uint32_t index, CALcontext owner)
{
    slots[index].previous = owner ? index_of(owner) : index;
    slots[index].next = owner ? slots[index_of(owner)].next : index;
    slots[slots[index].previous].next = slots[slots[index].next].previous = index;
}

static bool take_slot(uint32_t *index, CALcontext owner)
{
    bool taken = true;
    mutex_lock(&table.lock);
    if (table.free_count <= RESTING_SLOTS && table.used < HANDLE_MAX_COUNT) {
        *index = table.used++;
    } else if (table.free_count) {
        *index = table.first_free;
        table.first_free = slots[*index].next_free;
        table.free_count--;
    } else {
        taken = false;
    }
    if (taken)
        link_slot(*index, owner);
    mutex_unlock(&table.lock);
    return taken;
}

static void return_slot(uint32_t index)
{
    mutex_lock(&table.lock);
    slots[slots[index].previous].next = slots[index].next;
    slots[slots[index].next].previous = slots[index].previous;
    if (table.free_count++)
        slots[table.last_free].next_free = index;
    else
        table.first_free = index;
    table.last_free = index;
    mutex_unlock(&table.lock);
}

bool handle_create(handle_kind kind, CALcontext owner, void *object, handle_destructor *destroy,
                   CALuint *own, CALuint *result)
{
    uint32_t index;
    if (!take_slot(&index, owner)) {
        if (destroy)
            destroy(object);
        return error_set(
            "the program holds %d handles, which is the limit: release those it has finished "
            "with",
            HANDLE_MAX_COUNT);
    }
    slot *taken = &slots[index];
    taken->generation = taken->generation % GENERATION_COUNT + 1;
    taken->object = object;
    taken->destroy = destroy;
    taken->owner = owner;
    CALuint handle = taken->generation << INDEX_BITS | index;
    *own = *result = handle;
    taken->state = (uint64_t)handle << 32 | (uint32_t)kind << KIND_SHIFT | 1;
    return true;
}

void handle_release(CALuint handle)
{
    slot *held = &slots[index_of(handle)];
    if ((atomic_fetch_sub(&held->state, 1) & HOLDERS_MASK) > 1)
        return;
    if (held->destroy)
        held->destroy(held->object);
    held->object = NULL;
    return_slot(index_of(handle));
}

void handle_retire(CALuint handle)
{
    _Atomic uint64_t *shared = &slots[index_of(handle)].state;
    for (uint64_t state = *shared; handle && handle_in(state) == handle;) {
        if (atomic_compare_exchange_weak(shared, &state, (uint32_t)state)) {
            handle_release(handle);
            return;
        }
    }
}

void handle_retire_all(handle_kind kind)
{
    for (uint32_t i = 0, used = table.used; i < used; i++) {
        uint64_t state = slots[i].state;
        if (handle_in(state) && kind_in(state) == kind)
            handle_retire(handle_in(state));
    }
}

/* No other thread can reach the circle, and nothing holds its handles, so each leaves at once. */
void handle_retire_owned(CALcontext owner)
{
    for (uint32_t own = index_of(owner); slots[own].next != own;)
        handle_retire(handle_in(slots[slots[own].next].state));
}

static bool check(handle_kind kind, CALuint handle, uint64_t state, const char *argument)
{
    if (!handle)
        return error_set("%s is a null handle: pass a %s from %s, and check that it succeeded",
                         argument, kinds[kind].type, kinds[kind].source);
    if (handle_in(state) != handle)
        return error_set("%s is a stale or invalid handle (0x%x): a %s comes from %s, and ends "
                         "with %s%s or calShutdown",
                         argument, handle, kinds[kind].type, kinds[kind].source, kinds[kind].end,
                         kind >= HANDLE_MEM ? ", calCtxDestroy" : "");
    if (kind_in(state) != kind)
        return error_set("%s is the wrong kind of handle, a %s: pass a %s from %s", argument,
                         kinds[kind_in(state)].type, kinds[kind].type, kinds[kind].source);
    return true;
}

void *handle_hold(handle_kind kind, CALuint handle, const char *argument)
{
    slot *wanted = &slots[index_of(handle)];
    for (uint64_t state = wanted->state; check(kind, handle, state, argument);)
        if (atomic_compare_exchange_weak(&wanted->state, &state, state + 1))
            return wanted->object;
    return NULL;
}

void *handle_find(handle_kind kind, CALuint handle, CALcontext owner, const char *argument)
{
    slot *wanted = &slots[index_of(handle)];
    if (!check(kind, handle, wanted->state, argument))
        return NULL;
    if (wanted->owner == owner)
        return wanted->object;
    error_set("%s is another context's handle: each context needs its own %s from %s", argument,
              kinds[kind].type, kinds[kind].source);
    return NULL;
}
