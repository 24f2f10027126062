/* The modules, names and resources that a replay's calls have made, by this run's handles. CAL has
 * no queries for what is bound where, so this follows the calls. */
#pragma once

#include "base/hash.h"
#include "calls/calls.h"
#include "translate/image.h"

/* A kernel's write through one binding. `kernel` is NULL if there was none. */
typedef struct replay_write {
    const struct replay_kernel *kernel;
    uint32_t binding;
    uint64_t launch; /* counting from 1 */
} replay_write;

typedef struct replay_kernel {
    uint64_t hash;
    const char *text;
    uint32_t size;
    il_generation generation;
    il_program *program;
} replay_kernel;

typedef struct replay_resource {
    CALresource handle;
    uint32_t width, height, pitch;
    uint8_t format;
    bool local, tiled;
    const uint8_t *mapping; /* NULL unless it is mapped */
    replay_write writer;    /* the last; a copy passes it on */
    replay_write source;    /* of the writer's input, if it had just one that a kernel wrote */
} replay_resource;

typedef struct replay_module {
    CALmodule handle;
    const replay_kernel *kernel;
    replay_resource **bound; /* for each binding; NULL where nothing is */
} replay_module;

typedef struct replay_objects {
    arena *memory;
    CALtarget target; /* these three are the options of the session */
    uint32_t simd_count;
    bool exact;
    uint64_t launches;
    LIST(struct replay_object) all;
    hash_map places; /* from a handle to 1 + its place in `all` */
    LIST(replay_kernel *) kernels;
    hash_map kernel_places; /* likewise, from a hash */
} replay_objects;

/* The kernel that an image holds for the target, after any CALVK_REPLACE, or NULL. */
const replay_kernel *objects_add_kernel(replay_objects *self, const void *image, size_t size);
void objects_add_module(replay_objects *self, CALmodule handle, const replay_kernel *kernel);
void objects_add_resource(replay_objects *self, replay_resource resource);
/* Follows any other call that has succeeded. */
void objects_follow(replay_objects *self, const api_call *call);
/* Frees what is not in the arena. */
void objects_free(replay_objects *self);

/* These return NULL, or 0, for a handle that is no such thing. */
const replay_module *objects_launched_module(const replay_objects *self, const api_call *call,
                                             uint32_t index);
replay_resource *objects_resource(const replay_objects *self, CALresource handle);
CALdevice objects_device(const replay_objects *self, CALcontext context);
