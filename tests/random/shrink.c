/* Makes a failing test smaller by trial. A change need not keep the kernel valid: the parser and
 * the interpreter turn down what is malformed, races or does not end. */
#include "judge.h"

#include "lines.h"
#include "tool/test/case.h"

typedef struct shrinker {
    arena *memory;
    test_case best;
    uint32_t kernel; /* the one being shrunk */
    line_list lines; /* of that kernel; NULL where one has gone */
    test_runner *run;
    test_verdict verdict;
    bool progressed;
} shrinker;

#define COPY_ITEMS(self, list)                                                                  \
    ((list).items = memcpy(arena_alloc((self)->memory, (list).count + 1, sizeof *(list).items), \
                           (list).items, (list).count * sizeof *(list).items))

static bool try_test(shrinker *self, test_case test)
{
    arena scratch = {.out_of_memory = self->memory->out_of_memory};
    test_case judged = test;
    bool fails = expect_prediction(&scratch, &judged, NULL) && self->run(&judged) == self->verdict;
    arena_free(&scratch);
    if (fails)
        self->best = test;
    self->progressed |= fails;
    return fails;
}

static line_list copy_lines(shrinker *self)
{
    line_list lines = self->lines;
    COPY_ITEMS(self, lines);
    return lines;
}

static bool try_lines(shrinker *self, line_list lines)
{
    test_case test = self->best;
    COPY_ITEMS(self, test.kernels);
    test.kernels.items[self->kernel] = join_lines(self->memory, lines);
    if (!strcmp(test.kernels.items[self->kernel], self->best.kernels.items[self->kernel]) ||
        !try_test(self, test))
        return false;
    self->lines = lines;
    return true;
}

static void try_without(shrinker *self, uint32_t first, uint32_t end)
{
    line_list lines = copy_lines(self);
    for (uint32_t i = first; i < MIN(end, lines.count); i++)
        lines.items[i] = NULL;
    try_lines(self, lines);
}

/* From the end, since later lines keep earlier ones in use. */
static void remove_runs(shrinker *self)
{
    for (uint32_t length = 16; length; length /= 2) {
        self->lines = split_lines(self->memory, self->best.kernels.items[self->kernel]);
        for (uint32_t end = self->lines.count; end >= length; end -= length)
            try_without(self, end - length, end);
    }
}

static bool starts_with(const char *line, const char *word)
{
    return !strncmp(line + strspn(line, " "), word, strlen(word));
}

/* Removes the block or function that opens at `first`, or else only its brackets. */
static void remove_block(shrinker *self, uint32_t first)
{
    line_list brackets = copy_lines(self);
    size_t depth = strspn(self->lines.items[first], " ");
    brackets.items[first] = NULL;
    for (uint32_t last = first + 1; last < self->lines.count; last++) {
        const char *line = self->lines.items[last];
        if (!line || strspn(line, " ") != depth)
            continue;
        brackets.items[last] = NULL;
        if (starts_with(line, "end") || starts_with(line, "mend")) {
            try_without(self, first, last + 1);
            if (self->lines.items[first])
                try_lines(self, brackets);
            return;
        }
    }
}

static void remove_blocks(shrinker *self)
{
    static const char *const openers[] = {"if", "whileloop", "loop", "switch", "mdef"};
    for (uint32_t i = 0; i < self->lines.count; i++) {
        for (size_t kind = 0; kind < COUNT_OF(openers); kind++) {
            if (self->lines.items[i] && starts_with(self->lines.items[i], openers[kind]))
                remove_block(self, i);
        }
    }
}

/* Suffixes, modifiers, swizzles and masks, from the right. */
static void remove_decorations(shrinker *self, uint32_t number)
{
    if (!self->lines.items[number] || starts_with(self->lines.items[number], "dcl_") || !number)
        return;
    for (size_t at = strlen(self->lines.items[number]); at--;) {
        const char *line = self->lines.items[number];
        if (line[at] != '_' && line[at] != '.')
            continue;
        size_t end = at + 1 + strcspn(line + at + 1, line[at] == '_' ? "_., (" : ",] ");
        if (line[end] == '(')
            end += strcspn(line + end, ")") + 1;
        line_list lines = copy_lines(self);
        lines.items[number] = arena_format(self->memory, "%.*s%s", (int)at, line, line + end);
        try_lines(self, lines);
    }
}

/* Keeps only the first launch, or only the last, with its kernel. */
static void remove_launches(shrinker *self)
{
    for (unsigned last = 0; last < 2 && self->best.launches.count > 1; last++) {
        test_case test = self->best;
        test_launch *launch = COPY_ITEMS(self, test.launches);
        *launch = launch[last ? test.launches.count - 1 : 0];
        test.kernels.items += launch->kernel;
        test.kernels.count = test.launches.count = 1;
        launch->kernel = 0;
        launch->chained = false;
        try_test(self, test);
    }
}

static void halve_launches(shrinker *self)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        for (bool smaller = true; smaller;) {
            test_case test = self->best;
            test_launch *launch = COPY_ITEMS(self, test.launches);
            for (; launch < test.launches.items + test.launches.count; launch++) {
                uint32_t *size =
                    launch->compute ? &launch->group_count[axis] : &launch->extent[axis % 2];
                *size /= 2;
                smaller &= *size != 0;
            }
            smaller = smaller && try_test(self, test);
        }
    }
}

/* Without the resource, or else without its data. */
static void remove_resource(shrinker *self, uint32_t index)
{
    test_case test = self->best;
    test_resource *resources = COPY_ITEMS(self, test.resources);
    resources[index] = resources[--test.resources.count];
    if (try_test(self, test) || !self->best.resources.items[index].data.count)
        return;
    test = self->best;
    resources = COPY_ITEMS(self, test.resources);
    resources[index].data.count = 0;
    try_test(self, test);
}

static void remove_inputs(shrinker *self)
{
    for (uint32_t index = self->best.resources.count; index--;)
        remove_resource(self, index);
    test_case test = self->best;
    test.samplers.count = 0;
    if (self->best.samplers.count)
        try_test(self, test);
}

/* Halves the expected values while some are wrong, down to one element. */
static void narrow_expectation(shrinker *self)
{
    test_case *test = &self->best;
    test_resource *all = test->resources.items;
    test_resource *resources = COPY_ITEMS(self, test->resources);
    for (uint32_t i = 0; i < test->resources.count; i++)
        resources[i].expected.count = 0;
    for (uint32_t i = 0; i < test->resources.count; i++) {
        resources[i].expected = all[i].expected;
        if (self->run(test) != self->verdict) {
            resources[i].expected.count = 0;
            continue;
        }
        while (resources[i].expected.count > 1) {
            uint32_t count = resources[i].expected.count;
            resources[i].expected.count = count / 2;
            if (self->run(test) != self->verdict) {
                resources[i].expected.items += count / 2;
                resources[i].expected.count = count - count / 2;
            }
        }
        test_span *span = resources[i].expected.items;
        uint32_t unit = formats[resources[i].format].size / test_value_size(&resources[i]);
        while (resources[i].expected.count && span->values.count >= 2 * unit) {
            uint32_t count = span->values.count;
            uint32_t half = count / unit / 2 * unit;
            span->values.count = half;
            if (self->run(test) != self->verdict) {
                span->offset += (uint64_t)half * span->values.items->size;
                span->values.items += half;
                span->values.count = count - half;
            }
        }
        return;
    }
}

test_case shrink(arena *memory, test_case test, test_runner *run, test_verdict verdict)
{
    shrinker self = {.memory = memory, .best = test, .run = run, .verdict = verdict};
    do {
        self.progressed = false;
        remove_launches(&self);
        halve_launches(&self);
        for (self.kernel = 0; self.kernel < self.best.kernels.count; self.kernel++) {
            self.lines = split_lines(memory, self.best.kernels.items[self.kernel]);
            remove_blocks(&self);
            remove_runs(&self);
            for (uint32_t i = 0; !self.progressed && i < self.lines.count; i++)
                remove_decorations(&self, i);
        }
    } while (self.progressed);
    remove_inputs(&self);
    expect_prediction(memory, &self.best, NULL);
    if (verdict == TEST_WRONG)
        narrow_expectation(&self);
    return self.best;
}
