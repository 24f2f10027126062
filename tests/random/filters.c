/* Short loops over the texels around a thread's own, and sums of its coordinates and constants:
 * what specialize, unroll_fully, tile and the builder's folding act on, and their near misses. The
 * registers are:
 *
 *   r0      the sum           r2, r3    what is loaded
 *   r20     scratch           r22       the thread's x and y as floats, and as integers in z and w
 *   r21     a tap's place     r24, r25  a loop for each axis. x: its counter; y: its limit
 *
 * cb0[0] has the radius as an integer, as a float, and as a float that is no multiple of 1/2. */
#include "judge.h"
#include "sweeps.h"

enum {
    TAP_STEPS = 26, /* the most instructions in an iteration */
    OTHER_STEPS = 70,
};

typedef enum exit_place {
    EXIT_FIRST,
    EXIT_AFTER_WORK,
    EXIT_LAST,
    EXIT_IN_ARM, /* the work is in the other */
    EXIT_PLACES
} exit_place;

typedef struct axis_loop {
    unsigned axis, counter;
    bool floats, from_thread, falls;
    exit_place exit;
} axis_loop;

static void add_launch(generator *self)
{
    static const uint32_t domains[][2] = {{64, 64}, {112, 64}, {64, 112}, {40, 32}, {33, 130}};
    const uint32_t *domain = domains[random_below(self, COUNT_OF(domains))];
    test_launch launch = {.compute = self->compute};
    for (unsigned axis = 0; axis < 2; axis++) {
        launch.group_size[axis] = launch.group_count[axis] = self->compute ? 8 : 0;
        launch.extent[axis] = self->compute ? 0 : domain[axis] + random_below(self, 7);
        launch.origin[axis] = self->compute ? 0 : random_below(self, 3);
    }
    self->threads = self->compute ? 64 * 64 : (launch.extent[0] + 7) * (launch.extent[1] + 7);
    begin_sweep(self, launch);
}

/* Sets r20.x to whether the loop goes on. */
static void emit_test(generator *self, axis_loop loop)
{
    unsigned r = loop.counter;
    if (!loop.floats && loop.falls)
        emit(self, "{ige r20.x, r%u.x, r%u.y|ilt r20.x, r%u.y, r%u.x}", r, r, r, r);
    else if (!loop.floats)
        emit(self, "{ige r20.x, r%u.y, r%u.x|ilt r20.x, r%u.x, r%u.y}", r, r, r, r);
    else if (loop.falls)
        emit(self, "{ge r20.x, r%u.x, r%u.y|lt r20.x, r%u.y, r%u.x}", r, r, r, r);
    else
        emit(self, "{ge r20.x, r%u.y, r%u.x|lt r20.x, r%u.x, r%u.y}", r, r, r, r);
}

static void emit_exit(generator *self, axis_loop loop, exit_place here)
{
    if (loop.exit != here)
        return;
    emit_test(self, loop);
    emit(self, "{break_logicalz r20.x|if_logicalz r20.x\nadd r0, r0, r2\nbreak\nendif}");
}

/* Sets the tap's coordinate along the loop's axis. */
static void emit_coordinate(generator *self, axis_loop loop)
{
    char own = "xy"[loop.axis], whole = "zw"[loop.axis];
    unsigned r = loop.counter;
    if (loop.floats && random_chance(self, 20))
        emit(self, "{mul|mul_ieee} r20.x, r%u.x, {#2.0|#-1.0|#0.5|#0.0|#0.3}", r);
    else
        emit(self, "mov r20.x, r%u.x", r);
    if (!loop.from_thread)
        emit(self, loop.floats ? "add r20.x, r22.%c, r20.x" : "iadd r20.x, r22.%c, r20.x",
             loop.floats ? own : whole);
    if (loop.floats)
        emit(self, "{mov r21.%c, r20.x|flr r21.%c, r20.x|{min|max} r21.%c, r20.x, {#0.0|#20.0}}",
             own, own, own);
    else
        emit(self, "{||{imax|imin|umin} r20.x, r20.x, {#0|#20}\n}{itof|itof|utof} r21.%c, r20.x",
             own);
}

static axis_loop open_axis(generator *self, unsigned axis, unsigned radius)
{
    axis_loop loop = {axis,
                      24 + axis,
                      random_chance(self, 50),
                      random_chance(self, 25),
                      random_chance(self, 20),
                      random_below(self, EXIT_PLACES)};
    unsigned r = loop.counter;
    char low = loop.falls ? 'y' : 'x', high = loop.falls ? 'x' : 'y';
    if (loop.floats) {
        emit(self, "mov r20.x, {#%u.0|#%u.0|cb0[0].y|cb0[0].y|cb0[0].z}", radius, radius);
        emit(self, "mov r20.y, %s", !loop.from_thread ? "#0.0" : axis ? "r22.y" : "r22.x");
        emit(self, "sub r%u.%c, r20.y, r20.x\nadd r%u.%c, r20.y, r20.x", r, low, r, high);
    } else {
        emit(self, "mov r20.x, {#%u|cb0[0].x}", radius);
        emit(self, "mov r20.y, %s", !loop.from_thread ? "#0" : axis ? "r22.w" : "r22.z");
        emit(self, "iadd r%u.%c, r20.y, r20.x\ninegate r20.x, r20.x\niadd r%u.%c, r20.y, r20.x", r,
             high, r, low);
    }
    emit(self, "whileloop");
    emit_exit(self, loop, EXIT_FIRST);
    if (loop.exit == EXIT_IN_ARM) {
        emit_test(self, loop);
        emit(self, "if_logicalnz r20.x");
    }
    emit_coordinate(self, loop);
    return loop;
}

static void close_axis(generator *self, axis_loop loop)
{
    const char *sign = loop.falls ? "-" : "";
    emit_exit(self, loop, EXIT_AFTER_WORK);
    emit(self,
         loop.floats ? "add r%u.x, r%u.x, #%s{1.0|1.0|1.0|2.0|1.5|1.1}"
                     : "iadd r%u.x, r%u.x, #%s{1|1|1|2}",
         loop.counter, loop.counter, sign);
    emit_exit(self, loop, EXIT_LAST);
    emit(self, loop.exit == EXIT_IN_ARM ? "else\nbreak\nendif\nendloop" : "endloop");
}

static void emit_tap(generator *self)
{
    bool guarded = random_chance(self, 15);
    if (guarded)
        emit(self, "ifc_relop({ge|lt|ne}) r21.{x|y}, {#0.0|#30.0|r22.x|r22.y}");
    if (random_chance(self, 20))
        emit(self, "{ftoi|ftou} r20.xy, r21.xy\nload_resource(0) r2, r20.xy");
    else
        emit(self, "sample_resource(0)_sampler(0){||_aoffimmi(<0..2>,-<0..2>,0)|_aoffimmi(0,0.5,0)}"
                   " r2, r21.xy");
    if (guarded)
        emit(self, "endif");
    emit(
        self,
        "{sample_resource(1)_sampler(0){|_aoffimmi(0,1,0)} r3, r21.{xy|xy|xx|yy|yx}|"
        "sub r3.xy, r21.xy, r22.xy\nsample_resource(1)_sampler(0) r3, r3.xy_abs|mov r3, cb0[0].y}");
    emit(self, "{mad|mad_ieee} r0, r2, r3$s, r0");
    if (random_chance(self, 8))
        emit(self, "ifc_relop(gt) r2.x, #13.0\nadd r0, r0, r21.y\nendif");
}

/* A coordinate plus a constant, or only the constant. */
static void emit_offset(generator *self, char component, bool floats)
{
    if (floats)
        emit(self,
             "{add|sub} r20.%c, {r22.x|r22.y|r22.y|r21.y|#0.0|#-0.0|#3.0}, "
             "{#0.0|#-0.0|#0.5|#1.0|#3.0|#3.5|#0.25|#16384.0|#8388608.0}",
             component);
    else
        emit(self, "iadd r20.%c, {r22.z|r22.w|r22.w|#0}, {#0|#1|#-1|#-3|#40|#-16384|#0x7fffffe0}",
             component);
}

static void emit_relation(generator *self)
{
    bool floats = random_chance(self, 55);
    emit_offset(self, 'x', floats);
    emit_offset(self, 'y', floats);
    if (floats)
        emit(self, "{{lt|ge|eq|ne|min|max|min_ieee|max_ieee|mul} r20.x, r20.x, r20.y|"
                   "{||flr r20.x, r20.x\n}{ftoi|ftou|flr} r20.x, r20.x}");
    else
        emit(self,
             "{{ilt|ige|ult|uge|ieq|imin|imax} r20.x, r20.x, r20.y|"
             "{itof|utof} r20.x, r20.x\nadd r20.x, r20.x, {#0.5|#-1.5}\n{ftoi|ftou} r20.x, r20.x}");
    /* Every bit but the sign of a zero, which fast math may lose. */
    emit(self, "ieq r20.y, r20.x, #0x80000000\ncmov_logical r20.x, r20.y, #0, r20.x\n"
               "umod r20.x, r20.x, #61\nutof r20.x, r20.x\nadd r0, r0, r20.x");
}

void write_filter(generator *self)
{
    self->compute = random_chance(self, 15);
    self->components = random_chance(self, 70) ? 1 : IL_COMPONENTS;
    add_launch(self);
    line_list declarations = self->lines;
    self->lines = (line_list){0};
    emit_sweep_ids(self);
    emit(self, "mov r21.xy, r22.xy");

    unsigned loops = random_chance(self, 10) ? 0 : 1 + random_below(self, 2), radius = 0;
    unsigned taps =
        (SEED_STEPS / (self->threads / IL_WAVEFRONT_SIZE + 2) - OTHER_STEPS) / TAP_STEPS;
    /* An exit after the work lets one more iteration begin. */
    while (loops && radius < 17 && (2 * radius + 4) * (loops == 2 ? 2 * radius + 3 : 1) <= taps)
        radius++;
    radius -= random_chance(self, 30) ? random_below(self, radius + 1) : 0;
    axis_loop open[2];
    unsigned first_axis = random_below(self, 2);
    for (unsigned i = 0; i < loops; i++)
        open[i] = open_axis(self, first_axis ^ i, radius);
    for (unsigned i = loops ? 1 : 1 + random_below(self, taps); i > 0; i--)
        emit_tap(self);
    while (loops--) {
        close_axis(self, open[loops]);
        emit(self,
             open[loops].floats ? "add r0, r0, r%u.x" : "itof r20.x, r%u.x\nadd r0, r0, r20.x",
             open[loops].counter);
    }
    for (unsigned i = random_below(self, 4); i > 0; i--)
        emit_relation(self);
    emit(self, "mov %s, r0\nend", self->compute ? "g[vAbsTidFlat.x]" : "o0");
    const uint32_t radii[IL_COMPONENTS] = {radius, float_bits((float)radius),
                                           float_bits((float)radius - 0.25F)};
    test_add_words(self->memory, add_resource(self, "cb0", FORMAT_UINT_4, 1, 0), radii,
                   IL_COMPONENTS);
    finish_kernel(self, declarations);
}
