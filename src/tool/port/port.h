/* Prints an IL kernel as CUDA or OpenCL source. docs/porting.md describes the result. */
#pragma once

#include "translate/launch.h"

typedef enum port_language {
    PORT_TO_CUDA,
    PORT_TO_OPENCL,
} port_language;

typedef enum port_type {
    PORT_UINT,
    PORT_FLOAT,
    PORT_DOUBLE,
    PORT_UINT64,
    PORT_TYPE_COUNT
} port_type;

/* What the host passes for a parameter of the kernel. Those before ELEMENTS are pointers. */
typedef enum port_parameter_kind {
    PORT_PARAMETER_MEMORY,
    PORT_PARAMETER_COUNTER,
    /* These three start as zeros, and the kernels of a grid array share them. */
    PORT_PARAMETER_GDS,
    PORT_PARAMETER_SHARED_REGISTERS,
    PORT_PARAMETER_KEPT_LDS,
    PORT_PARAMETER_ELEMENTS, /* of 16 bytes */
    PORT_PARAMETER_WORDS,
    PORT_PARAMETER_SHAPE,
    PORT_PARAMETER_DOMAIN,
    PORT_PARAMETER_CORNERS,
    PORT_PARAMETER_GRID, /* of the IL, where the port launches other groups */
} port_parameter_kind;

typedef struct port_parameter {
    port_parameter_kind kind;
    uint32_t number; /* of the binding or the interpolant */
    const char *name;
} port_parameter;

typedef struct port_request {
    const il_program *program;
    const char *text; /* that it was parsed from, for the comments */
    size_t size;
    /* The port is made for its formats, samplers, aliases and size of group. */
    const kernel_launch *launch;
    port_language language;
    const char *name; /* a C identifier */
} port_request;

typedef struct ported_kernel {
    const char *source; /* includes il.h */
    const char *prototype;
    LIST(port_parameter) parameters;
    uint32_t group_size[3], group_count[3]; /* for the request's launch */
    port_type *types; /* for each binding: what the kernel takes its words for */
} ported_kernel;

/* Sets the error and returns false for a kernel that cannot be ported faithfully. */
bool port_kernel(arena *memory, const port_request *request, ported_kernel *kernel);

/* support.c: il.h, with only the helpers that the sources name. */
const char *port_header(arena *memory, port_language language, const char *const *sources,
                        size_t count);
/* A file of the folder `support`, without its ".in". */
const char *port_support_file(const char *name);

/* arguments.c: from a launch of the IL to a launch of its port */
enum {
    PORT_MAX_ARGUMENT_WORDS = 12
};

static inline bool port_is_pointer(port_parameter_kind kind)
{
    return kind < PORT_PARAMETER_ELEMENTS;
}

/* The value of a parameter that is no pointer. Returns the number of words. */
unsigned port_argument(const port_parameter *parameter, const kernel_launch *launch,
                       uint32_t words[PORT_MAX_ARGUMENT_WORDS]);
/* The bytes of GDS, of the shared registers, or of kept LDS. */
uint64_t port_state_size(port_parameter_kind kind, const kernel_launch *launch);
/* The bytes that a binding's buffer needs, which for a cb# may be more than was bound. */
uint64_t port_buffer_size(const il_binding *binding, const kernel_view *view);
/* Copies a resource whose rows lie one after another to the order in which its port wants it, or
 * back. The two differ only for a g[] that sees tiles and is not aliased. */
void port_order_elements(const kernel_view *view, uint8_t *to, const uint8_t *from, bool back);
