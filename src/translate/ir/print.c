/* The IR as text, one live node to a line. docs/architecture.md shows how to read it. */
#include "translate/ir/analysis.h"
#include "translate/ir/memory.h"
#include "translate/parameters.h"

#include <inttypes.h>

enum {
    LINE_COLUMN = 72
};

static const char *const type_names[IR_TYPE_COUNT] = {"void", "bool",  "u32",   "u64",  "f32",
                                                      "f64",  "u32x2", "u32x4", "u64x2"};

static int print_value(const ir *b, ir_value value, FILE *stream)
{
    if (!ir_is_constant(b, value))
        return fprintf(stream, "%%%u", value);
    uint64_t bits = ir_constant_bits(b, value);
    switch (ir_type_of(b, value)) {
    case IR_BOOL: return fprintf(stream, bits ? "true" : "false");
    case IR_F32: return fprintf(stream, "%.9g", (double)float_from_bits((uint32_t)bits));
    case IR_F64: return fprintf(stream, "%.17g", double_from_bits(bits));
    default: return fprintf(stream, bits < 65536 ? "%" PRIu64 : "0x%" PRIx64, bits);
    }
}

static int print_access(const ir_node *node, FILE *stream)
{
    static const char *const spaces[] = {"lds",     "workgroup", "x",         "icb",
                                         "binding", "element",   "counter",   "gds",
                                         "runtime", "address",   "descriptor"};
    static const char *const atomics[] = {
        "add",         "smin",      "smax",      "umin",     "umax",
        "and",         "or",        "xor",       "exchange", "compare_exchange",
        "reverse_sub", "increment", "decrement", "mask_or"};
    ir_access access = ir_access_of(node);
    int width = node->op == IR_ATOMIC ? fprintf(stream, " %s", atomics[access.atomic]) : 0;
    width += fprintf(stream, " %s%u/%u.", spaces[access.space], access.number, access.unit);
    for (unsigned i = 0; i < IR_COMPONENTS; i++)
        width += access.components >> i & 1 ? fprintf(stream, "%c", "xyzw"[i]) : 0;
    return width + fprintf(stream, "%s%s", access.checked ? " checked" : "",
                           access.coherent ? " coherent" : "");
}

static int print_detail(const ir *b, const ir_node *node, FILE *stream)
{
    static const char *const orderings[] = {"lds", "group", "device"};
    kernel_parameter parameter = parameter_unpack(node->detail);
    switch (node->op) {
    case IR_PARAMETER:
        return fprintf(stream, " %s(%u, %u)", parameter_kinds[parameter.kind].name,
                       parameter.binding, parameter.index);
    case IR_SET:
    case IR_PHI: {
        const char *name = b->variables.items[node->detail].name;
        return fprintf(stream, " $%u%s%s", node->detail, name ? ":" : "", name ? name : "");
    }
    case IR_SWAP: return fprintf(stream, " ^%u", node->detail);
    case IR_GROUP_ID:
    case IR_GROUP_COUNT:
    case IR_PART: return fprintf(stream, " %c", "xyzw"[node->detail]);
    case IR_FENCE:
    case IR_BARRIER:
    case IR_RENDEZVOUS: return fprintf(stream, " %s", orderings[node->detail]);
    default:
        return ir_accesses_memory(node) || node->op == IR_IN_RANGE ? print_access(node, stream) : 0;
    }
}

static void print_node(const ir *b, ir_value value, int depth, FILE *stream)
{
    const ir_node *node = ir_node_at(b, value);
    int width = fprintf(stream, "%*s", 2 * depth, "");
    if (node->type != IR_VOID)
        width += fprintf(stream, "%%%u: %s = ", value, type_names[node->type]);
    width += fprintf(stream, "%s", ir_ops[node->op].name);
    width += print_detail(b, node, stream);
    const char *separator = " ";
    for (unsigned i = 0; i < ir_value_arguments(node); i++) {
        if (!node->arguments[i])
            continue;
        width += fprintf(stream, "%s", separator);
        width += print_value(b, node->arguments[i], stream);
        separator = ", ";
    }
    if (node->line)
        fprintf(stream, "%*s; line %u", MAX(LINE_COLUMN - width, 1), "", node->line);
    fputc('\n', stream);
}

void ir_print(const ir *b, FILE *stream)
{
    int depth = 0;
    for (ir_walk at = {0}; ir_step(b, &at);) {
        ir_op op = at.node->op;
        if (op == IR_CONSTANT || (op == IR_ELSE && at.node[1].op == IR_END_IF))
            continue;
        depth -= ir_closes_block(op);
        print_node(b, at.value, depth, stream);
        depth += op == IR_IF || op == IR_ELSE || op == IR_LOOP;
    }
}
