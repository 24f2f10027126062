#include "translate/passes/pipeline.h"

#include "base/error.h"
#include "translate/lower/lower.h"
#include "translate/passes/passes.h"

typedef enum pass_id {
    PASS_ID_lower,
#define PASS(name, condition) PASS_ID_##name,
#define REQUIRED PASS
#include "translate/passes/passes.def"
    PASS_COUNT
} pass_id;

static const struct {
    const char *name;
    pass_function *run;
    bool required;
} passes[PASS_COUNT] = {
    {"lower", NULL, true},
#define PASS(name, condition) {#name, name##_pass, false},
#define REQUIRED(name, condition) {#name, name##_pass, true},
#include "translate/passes/passes.def"
};

typedef struct pipeline {
    pass_context context;
    const kernel_options *options;
    bool disabled[PASS_COUNT];
} pipeline;

const char *pass_name(size_t index)
{
    return index < PASS_COUNT ? passes[index].name : NULL;
}

static bool is_wanted(pass_id id, const ir *b, const pass_context *context)
{
    const uint32_t *ops = b->op_counts;
    const ir_properties *shader = &b->properties;
    const kernel_variant *variant = context->variant;
    const device_facts *facts = &context->device->facts;
    const device_quirks *quirks = &context->device->quirks;
    const device_tuning *tuning = &context->device->tuning;
    switch (id) {
#define PASS(name, condition) \
    case PASS_ID_##name:      \
        return condition;
#define REQUIRED PASS
#include "translate/passes/passes.def"
    default: return false;
    }
}

static pass_id find_pass(const char *name, size_t length)
{
    pass_id id = 0;
    while (id < PASS_COUNT &&
           (strlen(passes[id].name) != length || memcmp(passes[id].name, name, length) != 0))
        id++;
    return id;
}

static bool refuse_name(const char *name, size_t length, const char *wanted, bool optional_only)
{
    error_set("'%.*s' is not %s. The passes are:", (int)MIN(length, 64U), name, wanted);
    for (pass_id id = 0; id < PASS_COUNT; id++)
        if (!optional_only || !passes[id].required)
            error_set("%s %s", error_text(), passes[id].name);
    return false;
}

static bool read_options(pipeline *self, device_profile *device)
{
    const char *next = self->options->disabled, *printed = self->options->print_after;
    while (next && *(next += strspn(next, ", "))) {
        size_t length = strcspn(next, ", ");
        pass_id id = find_pass(next, length);
        if (id < PASS_COUNT && !passes[id].required)
            self->disabled[id] = true;
        else if (!profile_disable_quirk(device, next, length))
            return refuse_name(next, length, "a quirk or a pass that CALVK_DISABLE can turn off",
                               true);
        next += length;
    }
    return !printed || !strcmp(printed, "all") ||
           find_pass(printed, strlen(printed)) < PASS_COUNT ||
           refuse_name(printed, strlen(printed), "a pass", false);
}

static void print_if_asked(const pipeline *self, pass_id id, const ir *b, bool changed)
{
    const char *wanted = self->options->print_after;
    if (!wanted || !(strcmp(wanted, passes[id].name) == 0 || (changed && !strcmp(wanted, "all"))))
        return;
    fprintf(self->options->print_stream, "; %safter %s%s\n",
            b->properties.is_redo ? "the redo, " : "", passes[id].name,
            changed ? "" : ", which changed nothing");
    ir_print(b, self->options->print_stream);
}

/* Takes what a pass has built. Only the passes see an IR as constant. */
static bool accept(const pipeline *self, pass_id id, const ir *built)
{
    ir_finish((ir *)built);
    print_if_asked(self, id, built, true);
    return !self->options->validates || ir_validate(built) ||
           error_set("calvk has a fault: invalid IR after the pass %s: %s", passes[id].name,
                     error_text());
}

static bool run_pass(pipeline *self, pass_id id, const ir **shader)
{
    const ir *from = *shader;
    if (!self->disabled[id] && is_wanted(id, from, &self->context))
        *shader = passes[id].run(from, &self->context);
    if (*shader == from) {
        print_if_asked(self, id, from, false);
        return true;
    }
    arena_free(from->memory);
    return *shader && accept(self, id, *shader);
}

static void estimate_reads(const ir *b, uint16_t bytes[IL_MAX_BINDINGS])
{
    enum {
        ASSUMED_ITERATIONS = 16
    };
    for (ir_walk at = {0}; b->op_counts[IR_LOAD_FIXED] && ir_step(b, &at);) {
        ir_access access = ir_access_of(at.node);
        if (at.node->op != IR_LOAD_FIXED ||
            (access.space != IR_SPACE_BINDING && access.space != IR_SPACE_ELEMENT))
            continue;
        unsigned size =
            access.unit == 4 ? 4U * (unsigned)__builtin_popcount(access.components) : access.unit;
        size *= at.node->loop_depth ? ASSUMED_ITERATIONS : 1;
        bytes[access.number] = (uint16_t)MIN(bytes[access.number] + size, UINT16_MAX);
    }
}

pipeline_result run_pipeline(ir_pool *pool, const il_program *program, const device_profile *device,
                             const kernel_variant *variant, const kernel_options *options,
                             uint16_t *read_bytes)
{
    device_profile chosen = *device;
    pipeline self = {.context = {program, variant, &chosen, NULL}, .options = options};
    if (!read_options(&self, &chosen))
        return (pipeline_result){0};
    const ir *first = lower_kernel(pool, program, variant, options->annotates), *redo = NULL;
    bool going = accept(&self, PASS_ID_lower, first);
    estimate_reads(first, read_bytes);
    for (pass_id id = PASS_ID_lower + 1; going && id < PASS_COUNT; id++) {
        going = run_pass(&self, id, &first);
        if (redo)
            going = going && run_pass(&self, id, &redo);
        else if ((redo = self.context.redo))
            going = going && accept(&self, id, redo);
    }
    return going ? (pipeline_result){first, redo} : (pipeline_result){0};
}
