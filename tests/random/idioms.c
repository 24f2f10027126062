/* Short chains of a few kinds of instruction, in which each takes the result of the one before.
 * Drivers' compilers match such patterns, and some get them wrong. Each register has an integer in
 * x and a float in y:
 *
 *   r1 to r3  the thread's inputs    r10  the chain's result    r11  an earlier result
 *   r12       the other operand      r13, r14  scratch */
#include "generator.h"

enum {
    THREADS = 64,
    INPUTS = 3,
    CHAINS = 24,
    MOST_KINDS = 5,
};

static const char *const steps[] = {
    "{iadd|isub} r10.x, {r10, r12|r12, r10}",
    "{inegate r10.x, r10|inot r10.x, r10|imul r10.x, r10, #-1}",
    "{imin|imax} r10.x, r10, r12",
    "{umin|umax} r10.x, r10, r12",
    "inegate r14.x, r10\n{imax|imin} r10.x, r10, r14",
    "{iand|ior|ixor} r10.x, r10, r12",
    "{iand|ior|ixor} r10.x, r10, #{1|31|0xff|0xff00|0xffff|0x7fffffff|0x80000000|-256}",
    "{ishl|ishr|ushr} r10.x, r10, #{1|2|8|16|24|31}",
    "{ishl|ishr|ushr} r10.x, {r10, r12|r12, r10}",
    "{imul|imul24|umul24|imul_high|umul_high} r10.x, r10, {r12|#3|#0x10000}",
    "{imad|umad24|imad24} r10.x, r10, r12, {r11|r10|#1}",
    "{udiv|umod} r10.x, r10, #{3|8|10|255}",
    "{ieq|ine|ilt|ige|ult|uge|icarry|iborrow} r10.x, {r10, r12|r12, r10}",
    "{ilt|ige|ult|uge} r14.x, r10, r12\ncmov_logical r10.x, r14, {r10, r12|r12, r10|r11, r10}",
    "cmov_logical r10.x, r10, {r12|#1|#-1|#1.0}, {r11|#0|#-1|#1.0}",
    ("{ilt|ult|ieq} r14.x, r10, r12\nif_logicalnz r14.x\nmov r10.x, {r12|#1.0|#-1}\n"
     "{|else\nmov r10.x, {r11|#1.0|#-1|#0}\n}endif"),
    "{ibit_extract|ubit_extract} r10.x, #{1|8|16|<0..31>}, #{0|8|16|<0..31>}, r10",
    "{bitalign|bytealign|bfi|sad|u4lerp} r10.x, r10, {r12|r10}, {r11|r12|#8}",
    "{icbits|ffb_lo|ffb_hi|ffb_shi|ubit_reverse} r10.x, r10",
    "{itof|utof} r10.y, r10.x",
    "{ftoi|ftou} r10.x, r10.y",
    "{eq|ne|lt|ge} r10.x, {r10.y|r10.y_abs|r10.y_neg(xyzw)}, r12.y",
    "{add|sub|mul_ieee|mul}{||_sat} r10.y, {r10|r10_abs|r10_neg(xyzw)}, {r12|r10}",
    "{min|max|min_ieee|max_ieee} r10.y, {r10|r10_abs|r10_neg(xyzw)}, r12",
    "{flr|round_z|round_nearest|round_plusinf|frc|sgn|mov_sat} r10.y, {r10|r10_neg(xyzw)}",
    "{lt|ge} r14.y, r10, r12\ncmov_logical r10.y, r14, {r10, r12|r12, r10|r10_neg(xyzw), r10}",
    "ifc_relop({lt|le|gt|ge|eq|ne}) r10.y, r12.y\nmov r10.y, {r12|r12|r10_neg(xyzw)}\nendif",
    "{eq|ne} r14.y, r10, r12\ncmov_logical r10.y, r14, {r10, r12|r12, r10}",
    "cmov_logical r10.y, r10.x, {r10|r12|#1.0}, {r11|#0.0|#-1.0}",
    "iand r10.y, r10.x, {#1.0|r12}",
};

/* Small integers meet each other's comparisons more often. */
static void add_inputs(generator *self, const char *name, uint32_t elements)
{
    test_resource *resource = add_resource(self, name, FORMAT_UINT_4, elements, 0);
    uint32_t *words = ARENA_NEW(self->memory, uint32_t, IL_COMPONENTS * elements);
    for (size_t i = 0; i < elements; i++) {
        words[IL_COMPONENTS * i] = random_chance(self, 50)
                                       ? random_below(self, 64) - 32
                                       : random_vector(self, CLASS_INTEGER).components[0];
        words[IL_COMPONENTS * i + 1] = random_vector(self, CLASS_FLOAT).components[0];
    }
    test_add_words(self->memory, resource, words, (size_t)IL_COMPONENTS * elements);
}

static void emit_chain(generator *self, const char *const *kinds, unsigned kind_count)
{
    bool uniform = random_chance(self, 20);
    const char *input = uniform ? "cb0[<0..2>]" : "{r<1..3>|r<1..3>|cb0[<0..2>]}";
    emit(self, "mov r10, %s\nmov r11, r10", input);
    for (unsigned count = 2 + random_below(self, 4); count > 0; count--) {
        emit(self, "mov r12.x, {%s|%s|r11|#{0|1|-1|7|32}}", input, input);
        emit(self, "mov r12.y, {%s|%s|r11|#{0.0|1.0|-1.0|0.5}}", input, input);
        emit(self, "mov r13, r10\n%s{\nmov r11, r13|}", kinds[random_below(self, kind_count)]);
    }
}

void write_idioms(generator *self)
{
    self->components = IL_COMPONENTS;
    self->special_percent = 15;
    LIST_APPEND(
        self->memory, self->test->launches,
        (test_launch){.compute = true, .group_size = {THREADS, 1, 1}, .group_count = {1, 1, 1}});
    emit(self, "il_cs_2_0\ndcl_num_thread_per_group %d\ndcl_cb cb0[%d]\ndcl_cb cb1[%d]", THREADS,
         INPUTS, INPUTS * THREADS);
    add_inputs(self, "cb0", INPUTS);
    add_inputs(self, "cb1", INPUTS * THREADS);
    add_resource(self, "g[]", FORMAT_UINT_4, THREADS, CHAINS)->global = true;
    line_list declarations = self->lines;
    self->lines = (line_list){0};

    const char *kinds[MOST_KINDS];
    unsigned kind_count = 2 + random_below(self, MOST_KINDS - 1);
    for (unsigned i = 0; i < kind_count; i++)
        kinds[i] = steps[random_below(self, COUNT_OF(steps))];
    for (unsigned i = 0; i < INPUTS; i++)
        emit(self, "mov r%u, cb1[vAbsTidFlat.x+%u]", 1 + i, i * THREADS);
    for (unsigned i = 0; i < CHAINS; i++) {
        emit_chain(self, kinds, kind_count);
        emit(self, "mov g[vAbsTidFlat.x+%u].xy, r10", i * THREADS);
    }
    emit(self, "end");
    finish_kernel(self, declarations);
}
