/* Loops. A body is a sequence of any statements, with one step of the counter and one test of it
 * at random places among them. That alone makes the loop end, whatever other exits it has. */
#include "generator.h"

bool counter_is_monotonic(const open_loop *loop)
{
    return loop->kind < COUNTER_EQUAL;
}

unsigned counter_register(const generator *self)
{
    const open_loop *loop = self->scope.loop;
    return loop && loop->kind != COUNTER_FLOAT && loop->kind < COUNTER_HIDDEN ? loop->counter : 23;
}

/* Sets a component of the loop's register to a number from 0 to 4. */
static void emit_small_number(generator *self, const open_loop *loop, char component)
{
    const open_loop *outer = self->scope.loop;
    bool follows_outer = outer && (outer->uniform || !loop->uniform) && random_chance(self, 30);
    if (follows_outer)
        emit(self, "iand r%u.%c, r%u.x, #3", loop->counter, component, outer->counter);
    else if (loop->uniform || random_chance(self, 50))
        emit(self, "{mov r%u.%c, #<%d..4>|iand r%u.%c, {cb0[<0..7>]$s|%s}, #3}", loop->counter,
             component, component == 'y', loop->counter, component,
             self->compute ? "vThreadGrpIdFlat" : "cb0[0].x");
    else
        emit(self, "{iand r%u.%c, {$i|r24$s|r23.x}, #3|umin r%u.%c, {$i|r23.x}, #4}", loop->counter,
             component, loop->counter, component);
}

static void emit_counter_start(generator *self, const open_loop *loop)
{
    unsigned r = loop->counter;
    emit_small_number(self, loop, 'y');
    if (loop->uniform || random_chance(self, 85))
        emit(self, "mov r%u.z, #{1|1|1|2|3}", r);
    else
        emit(self, "iand r%u.z, {$i|r23.x}, #1\niadd r%u.z, r%u.z, #1", r, r, r);
    const char *any = loop->uniform ? "{cb0[<0..7>]$s|#<0..99>}" : "{$i|$i|r23.x|cb0[<0..7>]$s}";
    switch (loop->kind) {
    case COUNTER_UP:
    case COUNTER_FLOAT:
        if (random_chance(self, 50))
            emit(self, "mov r%u.x, %s", r, loop->uniform ? "#0" : "{#0|#0|r23.x}");
        else
            emit_small_number(self, loop, 'x');
        if (loop->kind == COUNTER_FLOAT)
            emit(self, "itof r%u.xyz, r%u{||\nadd r%u.x, r%u.x, #{0.5|-1.0}}", r, r, r, r);
        break;
    case COUNTER_RELATIVE:
    case COUNTER_EQUAL:
        emit(self, "mov r%u.x, %s\niadd r%u.y, r%u.y, r%u.x", r, any, r, r, r);
        if (loop->kind == COUNTER_EQUAL)
            emit(self, "iadd r%u.y, r%u.y, #1", r, r);
        break;
    case COUNTER_SHIFT: emit(self, "iand r%u.x, %s, #{7|15|26}", r, any); break;
    case COUNTER_DOWN:
        emit(self, "mov r%u.x, r%u.y\nushr r%u.w, r%u.y, #1\ninegate r%u.w, r%u.w", r, r, r, r, r,
             r);
        break;
    default: emit(self, "mov r%u.x, r%u.y", r, r); break;
    }
}

void emit_step(generator *self)
{
    unsigned r = self->scope.loop->counter;
    switch (self->scope.loop->kind) {
    case COUNTER_DOWN:
        emit(self, "{isub r%u.x, r%u.x, r%u.z|iadd r%u.x, r%u.x, #-1}", r, r, r, r, r);
        break;
    case COUNTER_SHIFT: emit(self, "ushr r%u.x, r%u.x, r%u.z", r, r, r); break;
    case COUNTER_FLOAT: emit(self, "add r%u.x, r%u.x, r%u.z", r, r, r); break;
    case COUNTER_EQUAL: emit(self, "iadd r%u.x, r%u.x, #1", r, r); break;
    default: emit(self, "iadd r%u.x, r%u.x, r%u.z", r, r, r); break;
    }
}

void emit_loop_test(generator *self, char component, bool inverted)
{
    unsigned r = self->scope.loop->counter;
    const char *order = inverted ? "lt" : "ge", *equality = inverted ? "ine" : "ieq";
    switch (self->scope.loop->kind) {
    case COUNTER_UP:
        emit(self, "{{i|u}%s r20.%c, r%u.x, r%u.y|{i|u}%s r20.%c, r%u.y, r%u.x}", order, component,
             r, r, inverted ? "ge" : "lt", component, r, r);
        break;
    case COUNTER_RELATIVE:
        emit(self, "isub r20.z, r%u.x, r%u.y\ni%s r20.%c, r20.z, #0", r, r, order, component);
        break;
    case COUNTER_DOWN:
        emit(self, "i%s r20.%c, {#0|#-1|r%u.w}, r%u.x", order, component, r, r);
        break;
    case COUNTER_SHIFT: emit(self, "%s r20.%c, r%u.x, #0", equality, component, r); break;
    case COUNTER_FLOAT: emit(self, "%s r20.%c, r%u.x, r%u.y", order, component, r, r); break;
    default: emit(self, "%s r20.%c, r%u.x, r%u.y", equality, component, r, r); break;
    }
}

/* A function may also leave its loop by returning. */
static const char *choose_exit(generator *self)
{
    const scope *here = &self->scope;
    bool may_return = here->function && (here->uniform || here->returns == JUMP_FREELY);
    return may_return && random_chance(self, 40) ? "ret" : "break";
}

static void emit_counter_exit(generator *self)
{
    open_loop *loop = self->scope.loop;
    if (loop->kind == COUNTER_FLOAT && random_chance(self, 50)) {
        emit(self, "breakc_relop({ge|gt}) r%u.x, r%u.y", loop->counter, loop->counter);
    } else if (loop->kind == COUNTER_SHIFT && random_chance(self, 50)) {
        emit(self, "break_logicalz r%u.x", loop->counter);
    } else {
        bool inverted = random_chance(self, 40);
        emit_loop_test(self, 'x', inverted);
        emit_jump_on(self, choose_exit(self), inverted, loop->uniform);
    }
    loop->tested = true;
}

static void emit_counted_body(generator *self, unsigned sums)
{
    bool steps_first = random_chance(self, 50);
    unsigned filled_place = random_below(self, 3);
    for (unsigned place = 0; place < 3; place++) {
        /* With many live values, a GPU fetches each iteration's texels in the one before. */
        if (sums && place == 1)
            emit_texel_sums(self, sums);
        if (place == filled_place || random_chance(self, sums ? 15 : 50))
            emit_statements(self, place == filled_place && !sums, 3);
        if (place == steps_first) {
            emit_counter_exit(self);
        } else if (place < 2) {
            emit_step(self);
            self->scope.loop->stepped = true;
        }
    }
}

static void emit_body(generator *self, unsigned sums)
{
    open_loop *loop = self->scope.loop;
    if (loop->kind < COUNTER_HIDDEN) {
        emit_counted_body(self, sums);
        return;
    }
    loop->stepped = loop->tested = loop->kind == COUNTER_HIDDEN;
    emit_statements(self, 1, 4);
    if (loop->kind == COUNTER_NONE)
        emit(self, "%s", choose_exit(self));
}

void emit_loop(generator *self)
{
    scope outer = self->scope;
    open_loop loop = {.counter = FIRST_LOOP_REGISTER + self->loops};
    if (random_chance(self, 70))
        loop.kind = (counter_kind)random_below(self, COUNTER_KIND_COUNT);
    loop.uniform =
        outer.uniform && random_chance(self, self->weights[STATEMENT_EXCHANGE] ? 60 : 20);
    bool heavy = self->has_heavy_loops && !outer.loop_depth && loop.kind < COUNTER_HIDDEN;
    unsigned sums = heavy ? 6 + random_below(self, 3) : 0;
    emit_counter_start(self, &loop);
    self->loops++;
    if (loop.kind == COUNTER_HIDDEN)
        emit(self, "loop{|_rep} r%u.y", loop.counter);
    else
        emit(self, "whileloop");

    self->scope.depth++;
    self->scope.loop_depth++;
    self->scope.loop = &loop;
    self->scope.uniform = loop.uniform;
    self->scope.breaks = self->scope.continues = loop.uniform ? JUMP_TOGETHER : JUMP_FREELY;
    emit_body(self, sums);
    self->scope = outer;

    emit(self, "endloop{|\nimad r19.x, r19.x, #33, {r%u.x|$i}}", loop.counter);
    for (unsigned sum = FIRST_SUM_REGISTER; sum < FIRST_SUM_REGISTER + sums; sum++) {
        unsigned value = random_register(self, CLASS_FLOAT);
        emit(self, "add r%u, r%u, r%u", value, value, sum);
    }
}
