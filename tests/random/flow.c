/* Blocks, jumps and calls, and the choice of each statement. Every loop counts its turns in a
 * register of its own, and a function calls only later ones. */
#include "generator.h"

#define RELATION "_relop({eq|ne|lt|le|gt|ge})"

enum {
    MAX_DEPTH = 3
};

static void emit_block(generator *self, scope inner)
{
    scope outer = self->scope;
    self->scope = inner;
    self->scope.depth++;
    emit_statements(self, 1 + random_below(self, 4));
    self->scope = outer;
}

/* Leaves a truth in r20.x. Returns whether it is the same for a whole group. */
static bool emit_condition(generator *self)
{
    if (random_chance(self, 20)) {
        emit(self, "iand r20.x, {cb0[<0..7>]$s|%s}, #{1|2|3}",
             self->compute ? "vThreadGrpIdFlat" : "cb0[0]");
        return true;
    }
    emit(self, "{iand r20.x, {$i|r24$s|r23.x}, #{1|2|3|6|64}|{ilt|uge} r20.x, $i, $i|"
               "{lt|ge} r20.x, $f, $f|ult r20.x, r23.x, #<1..100>|dlt r20.x, $d, $d}");
    return false;
}

static void emit_if(generator *self)
{
    scope inner = self->scope;
    if (random_chance(self, 25)) {
        emit(self, "{ifc" RELATION " $f, $f|{ifnz|if_logicalnz} $f}");
        inner.uniform = false;
    } else {
        inner.uniform &= emit_condition(self);
        emit(self, "if_logical{z|nz} r20.x");
    }
    emit_block(self, inner);
    if (random_chance(self, 40)) {
        emit(self, "else");
        emit_block(self, inner);
    }
    emit(self, "endif");
}

static void emit_count(generator *self, const scope *loop)
{
    self->scope.depth++;
    emit(self, loop->counts_in_floats ? "add r%u.x, r%u.x, #1.0" : "iadd r%u.x, r%u.x, #1",
         loop->counter, loop->counter);
    self->scope.depth--;
}

/* With many live values, a GPU fetches each turn's texels in the turn before. */
static void emit_heavy_turn(generator *self, scope inner, unsigned sums)
{
    scope outer = self->scope;
    self->scope = inner;
    self->scope.depth++;
    emit_texel_sums(self, sums);
    self->scope = outer;
}

static void emit_loop(generator *self)
{
    scope inner = self->scope;
    unsigned counter = FIRST_LOOP_REGISTER + self->loops++;
    bool uniform = random_chance(self, 50);
    inner.uniform &= uniform;
    inner.breaks = inner.continues = !inner.uniform;
    emit(self,
         uniform ? "{mov r%u.y, #<1..4>|iand r%u.y, cb0[<0..7>]$s, #3}"
                 : "{iand r%u.y, $i, #3|umod r%u.y, r24$s, #5}",
         counter, counter);
    if (random_chance(self, 15)) {
        emit(self, "loop{|_rep} r%u.y", counter);
        emit_block(self, inner);
        emit(self, "endloop");
        return;
    }
    inner.counter = counter;
    inner.counts_in_floats = random_chance(self, 40);
    if (inner.counts_in_floats) {
        emit(self,
             "itof r%u.y, r%u.y\nmov r%u.x, #{0.0|0.0|0.5|-1.0}\nwhileloop\n"
             "    breakc_relop(ge) r%u.x, r%u.y",
             counter, counter, counter, counter, counter);
    } else {
        emit(self,
             "mov r%u.x, #0\nwhileloop\n    ige r20.x, r%u.x, r%u.y\n"
             "    {break_logicalnz r20.x|if_logicalnz r20.x\n        break\n    endif}",
             counter, counter, counter);
    }
    bool counts_first = random_chance(self, 50);
    inner.continues &= counts_first;
    if (counts_first)
        emit_count(self, &inner);
    unsigned sums = self->has_heavy_loops && !self->scope.counter ? 6 + random_below(self, 3) : 0;
    if (sums)
        emit_heavy_turn(self, inner, sums);
    if (!sums || random_chance(self, 50))
        emit_block(self, inner);
    if (!counts_first)
        emit_count(self, &inner);
    emit(self, "endloop");
    for (unsigned sum = FIRST_SUM_REGISTER; sum < FIRST_SUM_REGISTER + sums; sum++) {
        unsigned value = random_register(self, CLASS_FLOAT);
        emit(self, "add r%u, r%u, r%u", value, value, sum);
    }
}

static void emit_switch(generator *self)
{
    scope inner = self->scope;
    inner.uniform = false;
    inner.breaks = true;
    unsigned labels = 1 + random_below(self, 4);
    unsigned default_place = random_below(self, labels + 1);
    unsigned first = random_below(self, 5);
    emit(self, "umod r20.x, {$i|r24$s}, #5\nswitch r20.x");
    for (unsigned place = 0; place < labels; place++) {
        if (place == default_place)
            emit(self, "default");
        else
            emit(self, "case %u", (first + 2 * place) % 5);
        if (random_chance(self, 85))
            emit_block(self, inner);
        emit(self, "{|    break|    break}");
    }
    emit(self, "endswitch");
}

/* Few threads leave main, or little would be left to compare. */
static void emit_jump(generator *self)
{
    const scope *here = &self->scope;
    bool continues = here->continues && random_chance(self, 50);
    if (continues || (here->breaks && random_chance(self, 80))) {
        const char *jump = continues ? "continue" : "break";
        emit_condition(self);
        emit(self,
             "{%s_logical{z|nz} r20.x|%sc" RELATION " $f, $f|if_logicalz r20.x\n    %s\nendif}",
             jump, jump, jump);
        return;
    }
    emit(self, "iand r20.x, {$i|r24$s}, #%d", here->function ? 1 : 7);
    if (!self->compute && random_chance(self, 50))
        emit(self, "{discard_logicalz r20.x|itof r20.x, r20.x\nkill r20.x_bias}");
    else
        emit(self, "{ret_logicalz r20.x|if_logicalz r20.x\n    ret_dyn\nendif}");
}

static void emit_call(generator *self)
{
    if (self->scope.function == self->functions || random_chance(self, 15)) {
        emit(self, "mcall(1) ($I), ($i, $i)");
        return;
    }
    emit_condition(self);
    emit(self, "{call|call_logical{z|nz} r20.x,} <%u..%u>", self->scope.function + 1,
         self->functions);
}

static unsigned weight_here(const generator *self, statement_kind kind)
{
    bool opens = kind == STATEMENT_IF || kind == STATEMENT_LOOP || kind == STATEMENT_SWITCH;
    if ((opens && self->scope.depth + self->scope.function >= MAX_DEPTH) ||
        (kind == STATEMENT_EXCHANGE && !self->scope.uniform) ||
        (kind == STATEMENT_PRODUCTS && self->products_left <= 0))
        return 0;
    bool in_reach = kind == STATEMENT_JUMP && (self->scope.breaks || self->scope.function);
    return self->weights[kind] * (in_reach ? 4 : 1);
}

void emit_statements(generator *self, unsigned most)
{
    static void (*const emitters[STATEMENT_COUNT])(generator *) = {
        [STATEMENT_INTEGER] = emit_integer,
        [STATEMENT_FLOAT] = emit_float,
        [STATEMENT_PAIR] = emit_pair,
        [STATEMENT_ROTATE] = emit_rotate,
        [STATEMENT_PRODUCTS] = emit_products,
        [STATEMENT_TEXTURE] = emit_texture,
        [STATEMENT_ARRAY] = emit_array,
        [STATEMENT_GLOBAL] = emit_global,
        [STATEMENT_UAV] = emit_uav,
        [STATEMENT_LDS] = emit_lds,
        [STATEMENT_EXCHANGE] = emit_exchange,
        [STATEMENT_OUTPUT] = emit_output,
        [STATEMENT_IF] = emit_if,
        [STATEMENT_LOOP] = emit_loop,
        [STATEMENT_SWITCH] = emit_switch,
        [STATEMENT_JUMP] = emit_jump,
        [STATEMENT_CALL] = emit_call,
    };
    do {
        statement_kind chosen = STATEMENT_INTEGER;
        unsigned total = 0;
        for (statement_kind kind = 0; kind < STATEMENT_COUNT; kind++) {
            unsigned weight = weight_here(self, kind);
            total += weight;
            if (weight && random_below(self, total) < weight)
                chosen = kind;
        }
        self->statements_left--;
        emitters[chosen](self);
    } while (--most && self->statements_left > 0);
}
