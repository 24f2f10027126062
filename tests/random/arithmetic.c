/* Statements that compute. Single instructions come from the opcode table, so a new row there is
 * tested at once. */
#include "generator.h"

#include <ctype.h>

static statement_kind kind_of(il_opcode opcode)
{
    const il_opcode_info *info = &il_opcodes[opcode];
    if (info->family == IL_FAMILY_FLOW || info->family > IL_FAMILY_PAIR)
        return STATEMENT_COUNT;
    if (info->family == IL_FAMILY_PAIR)
        return STATEMENT_PAIR;
    return strpbrk(info->signature, "fb") ? STATEMENT_FLOAT : STATEMENT_INTEGER;
}

static bool is_inexact(const generator *self, il_opcode opcode)
{
    bool fast = self->test->math != TEST_MATH_EXACT;
    switch (opcode) {
    case IL_OP_RCP:
    case IL_OP_RCP_VEC:
    case IL_OP_RSQ:
    case IL_OP_RSQ_VEC:
    case IL_OP_SQRT:
    case IL_OP_SQRT_VEC:
    case IL_OP_DIV:
    case IL_OP_MOD:
    case IL_OP_LRP:
    case IL_OP_PIREDUCE: return fast;
    case IL_OP_DP2:
    case IL_OP_DP3:
    case IL_OP_DP4:
    case IL_OP_DP2ADD: return false;
    case IL_OP_EXP_VEC:
    case IL_OP_LOG_VEC:
    case IL_OP_SIN_VEC:
    case IL_OP_COS_VEC:
    case IL_OP_TAN_VEC:
    case IL_OP_SINCOS:
    case IL_OP_EXPP:
    case IL_OP_LOGP: return true;
    default:
        return il_opcodes[opcode].family == IL_FAMILY_SCALAR ||
               (il_opcodes[opcode].family == IL_FAMILY_VECTOR && fast);
    }
}

static const char *suffix_pattern(il_suffix_set set)
{
    switch (set) {
    case IL_SUFFIXES_IEEE: return "{||_ieee}";
    case IL_SUFFIXES_ZEROOP: return "{|_zeroop({fltmax|zero|infinity|inf_else_max})}";
    case IL_SUFFIXES_RELOP: return "_relop({eq|ne|lt|le|gt|ge})";
    case IL_SUFFIXES_CMP: return "_relop({eq|ne|lt|le|gt|ge}){|_cmpval({0.5|1.0|-1.0})}";
    case IL_SUFFIXES_NRM: return "{|_nrm4}{|_zeroop(zero)}";
    case IL_SUFFIXES_REFLECT: return "{|_normalize}";
    default: return "";
    }
}

static const char *scale_pattern(generator *self, il_type result)
{
    if (!random_chance(self, self->modifier_percent / 2))
        return "";
    if (result == IL_TYPE_DOUBLE)
        return "_{x|d}{2|4|8}";
    bool is_float = result == IL_TYPE_FLOAT || (result == IL_TYPE_BITS && self->moved);
    return is_float ? "{_{x|d}{2|4|8}{|_sat}|_sat}" : "";
}

static void emit_instruction(generator *self, statement_kind kind)
{
    il_opcode opcode;
    do
        opcode = (il_opcode)random_below(self, IL_OP_COUNT);
    while (kind_of(opcode) != kind);

    choose_moved(self);
    il_type result = il_result_type(opcode);
    bool inexact = result == IL_TYPE_FLOAT && is_inexact(self, opcode);
    const char *operands = arena_format(self->memory, "$%c", inexact ? 'N' : toupper((int)result));
    for (unsigned i = 0; i < il_source_count(opcode); i++)
        operands = arena_format(self->memory, "%s, $%c", operands, (int)il_source_type(opcode, i));
    emit(self, "%s%s%s %s", il_opcodes[opcode].mnemonic,
         suffix_pattern(il_opcodes[opcode].suffixes), scale_pattern(self, result), operands);
}

/* Those that do not read their destination leave a value that only the last visit decides. */
void emit_mark(generator *self)
{
    unsigned counter = counter_register(self);
    unsigned value = random_register(self, CLASS_INTEGER);
    emit(self,
         "{imad r19.x, r19.x, #31, {#<1..999>|$i}|iadd r%u$m, r%u, {$i|#<1..99>}|"
         "imad $I, {r%u.x|r%u.x|r23.x|cb0[<0..7>]$s}, #<2..99>, {#<1..99>|r%u.x}|"
         "mov $I, {r%u.x|#<0..99>|cb0[<0..7>]$s|$i}}",
         value, value, counter, counter, counter, counter);
}

void emit_integer(generator *self)
{
    emit_instruction(self, STATEMENT_INTEGER);
}

void emit_float(generator *self)
{
    switch (random_below(self, 8)) {
    case 0: emit(self, "{add|sub|mul{|_ieee}|min|max} $F, $f, $f"); break;
    case 1: emit(self, "{lt|ge|eq|ne} r20, $f, $f\ncmov_logical $F, r20$s, $f, $f"); break;
    case 2:
        /* An index, as Brook+ computes it. */
        emit(self, "iand r20, $i, #{63|4095|0xfffff}\nitof r20, r20\n"
                   "{div_zeroop(infinity)|mod} r20, r20, #{<1..64>|41|47}.0\n"
                   "{flr $F, r20|ftoi $I, r20}");
        break;
    default: emit_instruction(self, STATEMENT_FLOAT); break;
    }
}

void emit_pair(generator *self)
{
    emit_instruction(self, STATEMENT_PAIR);
}

/* With near misses: other sums of the counts, a signed shift, and two different values. */
void emit_rotate(generator *self)
{
    unsigned value = random_register(self, CLASS_INTEGER);
    unsigned other = random_chance(self, 85) ? value : random_register(self, CLASS_INTEGER);
    unsigned count = random_below(self, 33);
    const char *right = random_chance(self, 90) ? "ushr" : "ishr";
    switch (random_below(self, 3)) {
    case 0:
        emit(self, "{bitalign|bitalign|bytealign} $I, r%u, r%u, {$i|#%u}", value, other, count);
        return;
    case 1:
        emit(self, "ishl r20, r%u, #%u\n%s r21, r%u, #{%u|%u|%u|<0..40>}", value, count, right,
             other, 32 - count, 32 - count, 32 - count);
        break;
    default:
        emit(self, "{mov r21, $i|iand r21, $i, #31}\nishl r20, r%u, r21", value);
        emit(self, "{iadd r21, #{32|32|31}, r21_neg(xyzw)|inegate r21, r21|isub r21, #32, r21}");
        emit(self, "%s r21, r%u, r21", right, other);
        break;
    }
    emit(self, "{ior|ior|ixor|iadd} $I, {r20, r21|r21, r20}");
}

/* Plain products, and the uses of them that would not pass a NaN on. */
void emit_products(generator *self)
{
    for (unsigned count = 4 + random_below(self, 20); count--; self->products_left--) {
        unsigned sum = random_register(self, CLASS_FLOAT);
        unsigned table = random_below(self, TABLE_ELEMENTS);
        /* Small factors keep a long chain finite. */
        emit(self,
             "{mad r%u$m, $f, {#{0.5|-0.25|0.125|0.0|1.0}|cb1[%u]$s}, r%u|"
             "mad r%u$m, r%u, #{0.5|-0.5|0.75|-1.0}, $f|"
             "mad r%u$m, cb1[<0..7>]$s, {cb1[%u]$s|r25$s|r25$s}, r%u|"
             "{mad $F, r25$s, $f, $f|mul $F, $f, {r25$s|#{0.5|0.0|-1.0}}|mul $F, $f, $f}}",
             sum, table, sum, sum, sum, sum, table, sum);
    }
    if (random_chance(self, 40)) {
        emit(self, "{{min|max} $F, $f, $f|mov_sat $F, $f|{lt|ge|ne} $I, $f, $f|ftoi $I, $f|"
                   "dp{2|3|4} $F, $f, r25|f2d $D, $f|cmov $F, $f, $f|sgn $F, $f|"
                   "mul r20, $f, r25\n{cmov_logical $I, r20, $i, $i|ixor $I, r20, $i}}");
    }
}
