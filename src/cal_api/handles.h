/* The 32-bit handles that programs hold. Any number is safe to look up, and a lookup takes no lock.
 * A handle is not given out again until about four million others have been. */
#pragma once

#include "calls/calls.h"

enum {
    HANDLE_MAX_COUNT = 1 << 20
};

typedef void handle_destructor(void *object);

/* `owner` is the context of the kinds that have one, and otherwise 0. `destroy` may be NULL.
 * The handle is stored in the object's `own` before anyone can look it up, and in `result`.
 * On failure, sets the error and destroys the object. */
bool handle_create(handle_kind kind, CALcontext owner, void *object, handle_destructor *destroy,
                   CALuint *own, CALuint *result);
/* Makes the handle stale. Its object is destroyed once no one holds it. */
void handle_retire(CALuint handle);
void handle_retire_all(handle_kind kind);
/* Retires what a context owns. Call it while the context is being destroyed. */
void handle_retire_owned(CALcontext owner);

/* Gives the object of a device, resource or context, which lives until it is released. For a bad
 * handle, sets the error, which names the argument, and returns NULL. */
void *handle_hold(handle_kind kind, CALuint handle, const char *argument);
void handle_release(CALuint handle);
/* The same for the kinds that a context owns. Its lock, which the caller has, keeps them alive. */
void *handle_find(handle_kind kind, CALuint handle, CALcontext owner, const char *argument);
