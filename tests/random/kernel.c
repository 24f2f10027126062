/* A whole test: kernels that set up their values, run random statements and store the values. */
#include "generator.h"

#include "base/hash.h"

#include <inttypes.h>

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
    if (random_chance(self, type == CLASS_INTEGER && !is_large(self) ? 8 : 25)) {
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
    } else if (self->has_textures && random_chance(self, is_large(self) ? 50 : 15)) {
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
    /* A grid array starts with zeros in LDS and GDS, and its second kernel finds the first's. */
    if (self->grid_array)
        return;
    if (self->lds == LDS_RAW)
        emit(self, "ishl r20.x, vTidInGrpFlat, #4\nlds_store_vec_id(0) mem, r20.x, #0, r24");
    else if (self->lds == LDS_OWNED)
        emit(self, "lds_write_vec mem, r24\nlds_write_vec_lOffset(4) mem, r0");
    if (self->weights[STATEMENT_GDS])
        emit(self, "imad r20.x, r23.x, #4, #%d\ngds_store_id(0) r20.x, r24", SHARED_GDS_BYTES);
}

/* Stores the first `count` components of a register. */
static void emit_result(generator *self, unsigned slot, unsigned number, unsigned count)
{
    if (self->has_global && (!self->has_uavs || random_chance(self, 50)))
        emit(self, "mov g[r23.y + %u].%.*s, r%u", slot, (int)count, "xyzw", number);
    else
        emit(self, "iadd r20.x, r23.z, #%u\nuav_raw_store_id(0) mem.%.*s, r20.x, r%u", 16 * slot,
             (int)count, "xyzw", number);
}

/* Whole elements in any order, which threads may trade. Near misses leave a gap, store a part or
 * store twice. */
static void emit_burst(generator *self)
{
    unsigned count = 2 + random_below(self, SCRATCH_SLOTS - 1), order[SCRATCH_SLOTS] = {0};
    for (unsigned i = 0; i < count; i++) {
        unsigned other = random_below(self, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (unsigned i = 0; i < count; i++) {
        unsigned slot = RESULT_SLOTS + (random_chance(self, 4) ? order[0] : order[i]);
        bool guarded = random_chance(self, 15);
        emit(self, "iadd r21, r24$s, r0.x\niand r20.y, r24$s, #3");
        if (guarded)
            emit(self, "if_logicalnz r20.y");
        emit_result(self, slot, 21, random_chance(self, 5) ? 2 : IL_COMPONENTS);
        if (guarded)
            emit(self, "endif");
    }
}

/* Narrow values share a store. The second kernel of a grid array leaves the first's alone. */
static void emit_packed_results(generator *self)
{
    unsigned slot = is_first_kernel(self) ? 0 : RESULT_SLOTS / 2;
    unsigned filled = 0;
    for (value_class type = 0; type < CLASS_INEXACT + (unsigned)self->wrote_inexact; type++) {
        unsigned width = type == CLASS_DOUBLE ? 2 : self->components;
        for (unsigned word = 0; word < self->count[type] * width; word++) {
            emit(self, "mov r21.%c, r%u.%c", "xyzw"[filled], self -> first[type] + word / width,
                 "xyzw"[word % width]);
            filled = (filled + 1) % IL_COMPONENTS;
            if (!filled)
                emit_result(self, slot++, 21, IL_COMPONENTS);
        }
    }
    if (filled)
        emit_result(self, slot, 21, filled);
}

static void emit_results(generator *self)
{
    if (self->lds == LDS_RAW)
        emit(self, "ishl r20.x, vTidInGrpFlat, #4\nlds_load_vec_id(0) r20, r20.x, #0");
    else if (self->lds == LDS_OWNED)
        emit(self, "lds_read_vec r20, vTidInGrpFlat.x0");
    if (self->lds)
        emit(self, "{|ixor r0, r0, r20|ixor r0, r0, r20}");
    if (self->weights[STATEMENT_GDS])
        emit(self, "imad r20.x, r23.x, #4, #%d\ngds_load_id(0) r20.x, r20.x\nixor r0.x, r0, r20",
             SHARED_GDS_BYTES);
    emit(self, "ixor r0.x, r0, r19");

    for (unsigned number = 0; number < self->outputs; number++)
        emit(self, is_large(self) ? "mov o%u{|||$m}, r%u" : "mov o%u.xy, r%u", number, number);
    if (!self->has_global && !self->has_uavs)
        return;
    if (!self->grid_array && !self->weights[STATEMENT_EXCHANGE] && random_chance(self, 15))
        emit_burst(self);
    if (!is_large(self)) {
        emit_packed_results(self);
        return;
    }
    for (unsigned number = 0; number < self->first[CLASS_INEXACT] + self->count[CLASS_INEXACT];
         number++)
        emit_result(self, number, number, IL_COMPONENTS);
}

static void emit_main(generator *self)
{
    self->scope = (scope){.uniform = true, .returns = JUMP_FREELY};
    emit_start(self);
    self->statements_left = 4 + (int)random_below(self, is_large(self) ? 20 : 14);
    if (self->grid_array)
        self->statements_left /= 2;
    emit_statements(self, 1, 1);
    while (self->statements_left > 0)
        emit_statements(self, 1, 1);
    while (self->products_left > 0)
        emit_products(self);
    emit_results(self);
    emit(self, "endmain");
}

static void emit_functions(generator *self)
{
    for (unsigned number = 1; number <= self->functions; number++) {
        bool uniform = self->uniform_function[number];
        self->scope = (scope){.function = number,
                              .loop_depth = number,
                              .uniform = uniform,
                              .returns = uniform ? JUMP_TOGETHER : JUMP_FREELY};
        self->statements_left = 4;
        emit(self, "func %u", number);
        emit_statements(self, 2, 4);
        emit(self, "ret{|\nendfunc}");
    }
    /* Its r0 is its own. */
    if (self->functions)
        emit(self, "mdef(1)_out(1)_in(2)\n{iadd|ixor} r0, in0, in1$s\nimul out0, r0, in0\nmend");
}

void finish_kernel(generator *self, line_list declarations)
{
    line_list literals = {0};
    for (unsigned i = 0; i < self->literals.count; i++)
        LIST_APPEND(self->memory, literals,
                    arena_format(self->memory, "dcl_literal l%u, %s", i, self->literals.items[i]));
    const char *text =
        arena_format(self->memory, "%s%s%s", join_lines(self->memory, declarations),
                     join_lines(self->memory, literals), join_lines(self->memory, self->lines));
    LIST_APPEND(self->memory, self->test->kernels, text);
}

static void add_kernel(generator *self, line_list declarations)
{
    self->lines = self->literals = (line_list){0};
    self->loops = 0;
    emit_main(self);
    emit_functions(self);
    emit(self, "end");
    finish_kernel(self, declarations);
}

enum {
    FIRST_SWEEP_SEED = 1000000000,
    FIRST_FILTER_SEED = 2000000000,
    FIRST_IDIOM_SEED = 2100000000,
    SWEEP_PERIOD = 51, /* odd, so that sweeps get both kinds of math */
};

test_case generate_case(arena *memory, uint64_t seed)
{
    test_case test = {.name = arena_format(memory, "random seed %" PRIu64, seed),
                      .math = seed % 2 ? TEST_MATH_DEFAULT : TEST_MATH_EXACT};
    generator self = {.memory = memory, .state = hash_bytes(&seed, sizeof seed), .test = &test};
    if (seed >= FIRST_FILTER_SEED) {
        seed >= FIRST_IDIOM_SEED ? write_idioms(&self) : write_filter(&self);
        return test;
    }
    if (seed % SWEEP_PERIOD == 0 || seed >= FIRST_SWEEP_SEED) {
        write_sweep(&self);
        return test;
    }
    choose_kind(&self);
    const uint32_t *size = test.launches.items->group_size;
    if (self.compute)
        emit(&self, "il_cs_2_0\ndcl_num_thread_per_group %u, %u, %u", size[0], size[1], size[2]);
    else
        emit(&self, "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) vWinCoord0.xy__");
    add_resources(&self);
    line_list declarations = self.lines;
    add_kernel(&self, declarations);
    if (self.grid_array)
        add_kernel(&self, declarations);
    return test;
}
