/* A whole test: its kind and launch, and a kernel that sets up its values, runs random statements
 * and stores the values. */
#include "generator.h"

#include "base/hash.h"

#include <inttypes.h>

enum {
    MANY_PRODUCTS = 64 /* from here on, fast math multiplies plainly and repairs afterwards */
};

static void choose_launch(generator *self)
{
    static const uint32_t shapes[][3] = {{64, 1, 1}, {64, 1, 1}, {128, 1, 1}, {8, 8, 1},
                                         {16, 8, 1}, {4, 4, 4},  {192, 1, 1}, {96, 1, 1},
                                         {7, 3, 1},  {1, 1, 1}};
    test_launch launch = {.compute = self->compute};
    if (self->compute) {
        const uint32_t *shape = shapes[random_below(self, COUNT_OF(shapes))];
        self->group_threads = shape[0] * shape[1] * shape[2];
        for (unsigned axis = 0; axis < 3; axis++) {
            launch.group_size[axis] = shape[axis];
            launch.group_count[axis] = 1;
        }
        unsigned axis = random_below(self, 4) % 3;
        launch.group_count[axis] += random_below(self, self->group_threads > 64 ? 2 : 3);
    }
    for (unsigned axis = 0; axis < 2 && !self->compute; axis++) {
        launch.origin[axis] = random_chance(self, 30) ? random_below(self, 6) : 0;
        launch.extent[axis] = 1 + random_below(self, axis ? 12 : 20);
    }
    LIST_APPEND(self->memory, self->test->launches, launch);
}

static void choose_registers(generator *self)
{
    static const unsigned most[][CLASS_COUNT] = {{5, 5, 3, 2}, {3, 3, 1, 1}};
    unsigned next = 0;
    for (value_class type = 0; type < CLASS_COUNT; type++) {
        self->first[type] = next;
        self->count[type] = 1 + random_below(self, most[self->storage == STORAGE_OUTPUTS][type]);
        next += self->count[type];
    }
    if (!self->compute)
        self->outputs = self->storage == STORAGE_OUTPUTS ? next : 1 + random_below(self, 2);
}

/* Each kernel does without some kinds of statement, so that the rest meet more often. */
static void choose_weights(generator *self)
{
    unsigned *weights = self->weights;
    for (statement_kind kind = 0; kind < STATEMENT_COUNT; kind++)
        weights[kind] = random_chance(self, 60) ? 1 + random_below(self, 3) : 0;
    weights[STATEMENT_INTEGER] = 3 * weights[STATEMENT_INTEGER] + 1;
    weights[STATEMENT_FLOAT] *= 4;
    weights[STATEMENT_PAIR] *= 2;
    weights[STATEMENT_JUMP] = MIN(weights[STATEMENT_JUMP], 1);
    weights[STATEMENT_GLOBAL] *= self->storage == STORAGE_GLOBAL ? 2 : 0;
    weights[STATEMENT_UAV] *= self->storage == STORAGE_UAV ? 3 : 0;
    weights[STATEMENT_LDS] = self->lds ? 4 + 4 * weights[STATEMENT_LDS] : 0;
    weights[STATEMENT_EXCHANGE] *= self->compute;
    weights[STATEMENT_OUTPUT] = !self->compute && weights[STATEMENT_OUTPUT];
    weights[STATEMENT_PRODUCTS] = 10;
    if (random_chance(self, self->test->math == TEST_MATH_EXACT ? 5 : 40))
        self->products_left = MANY_PRODUCTS + (int)random_below(self, MANY_PRODUCTS / 2);
    if (self->has_heavy_loops)
        weights[STATEMENT_LOOP] = 4;
    if (weights[STATEMENT_CALL])
        self->functions = 1 + random_below(self, 2);
}

static void choose_kind(generator *self)
{
    static const unsigned special_percents[] = {0, 1, 4, 15};
    static const char *const atomics[] = {"add", "sub", "min", "umax", "and", "or", "xor"};
    self->compute = random_chance(self, 55);
    self->storage = random_chance(self, 65) ? STORAGE_GLOBAL : STORAGE_UAV;
    if (!self->compute && random_chance(self, 55))
        self->storage = STORAGE_OUTPUTS;
    if (self->compute && random_chance(self, 50))
        self->lds = random_chance(self, 75) ? LDS_RAW : LDS_OWNED;
    self->special_percent = special_percents[random_below(self, COUNT_OF(special_percents))];
    self->modifier_percent = 15 * random_below(self, 3);
    self->shared_atomic = atomics[random_below(self, COUNT_OF(atomics))];
    self->reads_global = random_chance(self, 60);
    self->has_heavy_loops = random_chance(self, 12);
    choose_launch(self);
    choose_registers(self);
    choose_weights(self);
}

static void emit_thread_numbers(generator *self)
{
    const test_launch *launch = self->test->launches.items;
    if (self->compute) {
        emit(self, "mov r23.x, vAbsTidFlat\nitof r22, vAbsTid.xy");
    } else {
        emit(self, "mov r22, vWinCoord0.xy\nftoi r20, vWinCoord0.xy\nimad r23.x, r20.y, #%u, r20.x",
             launch->extent[0]);
        emit(self, "isub r23.x, r23.x, #%u",
             launch->origin[1] * launch->extent[0] + launch->origin[0]);
    }
    emit(self, "imul r23.y, r23.x, #%d\nishl r23.z, r23.y, #4", THREAD_SLOTS);
    if (self->lds == LDS_RAW)
        emit(self, "ushr r23.w, vTidInGrpFlat, #6\nimul r23.w, r23.w, #%d", WAVEFRONT_LDS_BYTES);
    const char *factors = "0x9e3779b1, 0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f";
    emit(self, "imad r24, r23.x, l%u, #<1..99999>\nushr r20, r24, #15\nixor r24, r24, r20",
         declare_literal(self, factors));
}

static void emit_first_value(generator *self, value_class type, unsigned number)
{
    if (random_chance(self, 25)) {
        /* A table is the quickest way to different specials in different threads. */
        emit(self, "ubit_extract r20.x, #3, #<0..28>, r24$s\nmov r%u, cb%u[r20.x]", number, type);
    } else if (type == CLASS_INTEGER) {
        emit(self,
             "{imad r%u, r24.{xyzw|yzwx|wzyx}, #<1..99999>, cb0[<0..7>]|"
             "iadd r%u, %s, cb0[<0..7>]|mov r%u, cb0[<0..7>]}",
             number, number, self->compute ? "{vAbsTid|vTidInGrp|vThreadGrpId}" : "vObjIndex0.x",
             number);
    } else if (type == CLASS_DOUBLE) {
        emit(self,
             "ibit_extract r20.x, #9, #<0..20>, r24$s\nitof r20.x, r20.x\nf2d r20.xy, r20.x\n"
             "mov r%u, cb2[<0..7>]\nd{mul|add} r%u.{xy|zw}, r%u, r20",
             number, number, number);
    } else if (random_chance(self, 50)) {
        emit(self,
             "ubit_extract r20, #3, #<0..28>, r24\nitof r20, r20\n"
             "sample_resource(1)_sampler(1) r%u, r20",
             number);
    } else {
        emit(self,
             "ibit_extract r20, #{3|6}, #<0..24>, r24\nitof r20, r20\n"
             "{mul_ieee r%u, r20, #{0.25|0.1}|add r%u, r20, cb1[<0..7>]}",
             number, number);
    }
}

static void emit_start(generator *self)
{
    emit_thread_numbers(self);
    for (value_class type = 0; type < CLASS_INEXACT; type++) {
        for (unsigned i = 0; i < self->count[type]; i++)
            emit_first_value(self, type, self->first[type] + i);
    }
    if (self->products_left) {
        emit_first_value(self, CLASS_FLOAT, 25);
        /* Some threads meet zero times infinity or NaN, whatever the data holds. */
        emit(self, "iand r20, r24$s, #{3|31|255}\n"
                   "{|cmov_logical r25$m, r20, r25, #0x{7f800000|ff800000|7fc00000}|"
                   "cmov_logical r21, r20, $f, #0x{7f800000|7fc00000}\nmul $F, r21, {#0.0|r25}}");
    }
    if (self->lds == LDS_RAW)
        emit(self, "ishl r20.x, vTidInGrpFlat, #4\nlds_store_vec_id(0) mem, r20.x, #0, r24");
    else if (self->lds == LDS_OWNED)
        emit(self, "lds_write_vec mem, r24\nlds_write_vec_lOffset(4) mem, r0");
}

static void emit_results(generator *self)
{
    for (unsigned number = 0; number < self->outputs; number++)
        emit(self, "mov o%u{|||$m}, r%u", number, number);
    for (unsigned number = 0; number < self->first[CLASS_INEXACT] + self->count[CLASS_INEXACT];
         number++) {
        if (self->storage == STORAGE_GLOBAL)
            emit(self, "mov g[r23.y + %u], r%u", number, number);
        else if (self->storage == STORAGE_UAV)
            emit(self, "iadd r20.x, r23.z, #%u\nuav_raw_store_id(0) mem, r20.x, r%u", 16 * number,
                 number);
    }
}

static void emit_main(generator *self)
{
    self->scope = (scope){.uniform = true};
    emit_start(self);
    self->statements_left = 4 + (int)random_below(self, 20);
    emit_statements(self, UINT32_MAX);
    while (self->products_left > 0)
        emit_products(self);
    if (self->lds) {
        emit(self, self->lds == LDS_RAW
                       ? "ishl r20.x, vTidInGrpFlat, #4\nlds_load_vec_id(0) r20, r20.x, #0"
                       : "lds_read_vec r20, vTidInGrpFlat.x0");
        emit(self, "{|ixor r0, r0, r20|ixor r0, r0, r20}");
    }
    emit_results(self);
    emit(self, "endmain");
}

static void emit_functions(generator *self)
{
    for (unsigned number = 1; number <= self->functions; number++) {
        self->scope = (scope){.function = number};
        self->statements_left = 4;
        emit(self, "func %u", number);
        emit_statements(self, 4);
        emit(self, "ret{|\nendfunc}");
    }
    /* Its r0 is its own. */
    if (self->functions)
        emit(self, "mdef(1)_out(1)_in(2)\n{iadd|ixor} r0, in0, in1$s\nimul out0, r0, in0\nmend");
}

test_case generate_case(arena *memory, uint64_t seed)
{
    test_case test = {.name = arena_format(memory, "random seed %" PRIu64, seed),
                      .math = seed % 2 ? TEST_MATH_DEFAULT : TEST_MATH_EXACT};
    generator self = {.memory = memory, .state = hash_bytes(&seed, sizeof seed), .test = &test};
    choose_kind(&self);
    const uint32_t *size = test.launches.items->group_size;
    if (self.compute)
        emit(&self, "il_cs_2_0\ndcl_num_thread_per_group %u, %u, %u", size[0], size[1], size[2]);
    else
        emit(&self, "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) vWinCoord0.xy__");
    add_resources(&self);
    line_list lines = self.lines;

    self.lines = (line_list){0};
    emit_main(&self);
    emit_functions(&self);
    emit(&self, "end");
    for (unsigned i = 0; i < self.literals.count; i++)
        LIST_APPEND(memory, lines,
                    arena_format(memory, "dcl_literal l%u, %s", i, self.literals.items[i]));
    for (unsigned i = 0; i < self.lines.count; i++)
        LIST_APPEND(memory, lines, self.lines.items[i]);
    LIST_APPEND(memory, test.kernels, join_lines(memory, lines));
    return test;
}
