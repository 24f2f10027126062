/* Data, and the operands that read and write it. */
#include "generator.h"

#include <math.h>

#define PICK(self, choices) (choices)[random_below(self, COUNT_OF(choices))]

static uint32_t random_integer(generator *self)
{
    static const uint32_t edges[] = {0,          1,          31,         32,        33,
                                     63,         64,         0xff,       0x800000,  0xffffff,
                                     0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff};
    switch (random_below(self, 4)) {
    case 0: return PICK(self, edges);
    case 1: return random_below(self, 48) - 8;
    default: return random_word(self);
    }
}

static double random_real(generator *self, int fraction_bits)
{
    if (random_chance(self, 8))
        return 0;
    if (random_chance(self, 50))
        return ((double)random_below(self, 33) - 16) / 4;
    double fraction = ldexp((int32_t)random_word(self), -31);
    fraction += ldexp(random_word(self), -fraction_bits - 10);
    return ldexp(fraction, (int)random_below(self, 6) - 1);
}

static uint32_t random_float(generator *self)
{
    /* Zeros and infinities often, for their product. Then NaNs, the ends of the denormal and normal
     * floats, and the limits of rounding and of conversions. */
    static const uint32_t specials[] = {
        0,          0x80000000, 0x7f800000, 0xff800000, 0,          0x80000000, 0x7f800000,
        0xff800000, 0x7fc00000, 0xffffffff, 0x7f800001, 1,          0x807fffff, 0x00800000,
        0x7f7fffff, 0xff7fffff, 0x3effffff, 0x3f7fffff, 0x4b000001, 0x4f000000, 0xcf000000,
        0x4f800000, 0x477fe000, 0x477ff000, 0x33000000, 0x1e3ce508, 0x60ad78ec};
    if (random_chance(self, self->special_percent))
        return PICK(self, specials);
    return float_bits((float)random_real(self, 23));
}

static uint64_t random_double(generator *self)
{
    static const uint64_t specials[] = {0x8000000000000000, 0x7ff0000000000000, 0xfff0000000000000,
                                        0x7ff8000000000000, 0x7ff0000000000001, 0x0000000000000001,
                                        0x800fffffffffffff, 0x0010000000000000, 0x7fefffffffffffff,
                                        0x4330000000000001, 0x47efffffffffffff, 0x3800000000000000};
    if (random_chance(self, self->special_percent))
        return PICK(self, specials);
    return double_bits(random_real(self, 52));
}

il_vector random_vector(generator *self, value_class type)
{
    il_vector vector;
    for (unsigned i = 0; i < IL_COMPONENTS; i++) {
        if (type == CLASS_DOUBLE) {
            uint64_t bits = random_double(self);
            memcpy(&vector.components[i++], &bits, sizeof bits);
        } else {
            vector.components[i] =
                type == CLASS_INTEGER ? random_integer(self) : random_float(self);
        }
    }
    return vector;
}

unsigned random_register(generator *self, value_class type)
{
    return self->first[type] + random_below(self, self->count[type]);
}

void choose_moved(generator *self)
{
    self->moved = self->count[CLASS_FLOAT] && random_chance(self, 50) ? CLASS_FLOAT : CLASS_INTEGER;
}

unsigned declare_literal(generator *self, const char *words)
{
    for (unsigned number = 0; number < self->literals.count; number++) {
        if (!strcmp(self->literals.items[number], words))
            return number;
    }
    LIST_APPEND(self->memory, self->literals, words);
    return self->literals.count - 1;
}

/* Now and then the register is of another class, whose bits are read as they are. */
static const char *random_place(generator *self, value_class type)
{
    unsigned kind = random_below(self, 100);
    if (kind < 12 || !self->count[type]) {
        il_vector vector = random_vector(self, type);
        const uint32_t *words = vector.components;
        const char *text = arena_format(self->memory, "0x%x, 0x%x, 0x%x, 0x%x", words[0], words[1],
                                        words[2], words[3]);
        return arena_format(self->memory, "l%u", declare_literal(self, text));
    }
    if (kind < 20 && type != CLASS_INEXACT)
        return arena_format(self->memory, "cb%u[%u]", type, random_below(self, TABLE_ELEMENTS));
    if (kind < 30 && type == CLASS_INTEGER && self->loops && !is_large(self))
        return arena_format(self->memory, "r%u",
                            FIRST_LOOP_REGISTER + random_below(self, self->loops));
    value_class other = (value_class)random_below(self, CLASS_INEXACT);
    if (kind >= 98 && self->count[other])
        type = other;
    return arena_format(self->memory, "r%u", random_register(self, type));
}

static const char *random_swizzle(generator *self)
{
    if (self->components > 1 && random_chance(self, 45))
        return "";
    char letters[IL_COMPONENTS + 1] = "";
    unsigned count = is_large(self) && random_chance(self, 60)
                         ? IL_COMPONENTS
                         : 1 + random_below(self, self->components);
    for (unsigned i = 0; i < count; i++) {
        const char *letter = random_chance(self, 3) ? &"01"[random_below(self, 2)]
                                                    : &"xyzw"[random_below(self, self->components)];
        letters[i] = *letter;
    }
    return arena_format(self->memory, ".%s", letters);
}

static const char *random_mask(generator *self, bool constants)
{
    if (is_large(self) && random_chance(self, 35))
        return "";
    char letters[] = "____";
    for (unsigned count = 1 + random_below(self, 3); count--;) {
        unsigned at = random_below(self, self->components);
        letters[at] = constants && random_chance(self, 2) ? "01"[at % 2] : "xyzw"[at];
    }
    return arena_format(self->memory, ".%s", letters);
}

static const char *random_source(generator *self, value_class type, const char *const *modifiers,
                                 unsigned modifier_count)
{
    static const char *const halves[] = {"", ".xy", ".zw", ".zwxy"};
    const char *place = random_place(self, type);
    const char *swizzle = type != CLASS_DOUBLE ? random_swizzle(self)
                          : is_large(self)     ? PICK(self, halves)
                                               : ".xy";
    const char *modifier = random_chance(self, self->modifier_percent)
                               ? modifiers[random_below(self, modifier_count)]
                               : "";
    return arena_format(self->memory, "%s%s%s", place, swizzle, modifier);
}

static const char *random_destination(generator *self, value_class type)
{
    static const char *const halves[] = {".xy", ".zw", ".xy__", ""};
    unsigned number = self->count[type] ? random_register(self, type) : 21;
    const char *mask = type != CLASS_DOUBLE ? random_mask(self, true)
                       : is_large(self)     ? PICK(self, halves)
                                            : ".xy";
    self->wrote_inexact |= type == CLASS_INEXACT;
    return arena_format(self->memory, "r%u%s", number, mask);
}

const char *random_operand(generator *self, char letter)
{
    /* Integers take the first two, doubles the first four and floats all. */
    static const char *const modifiers[] = {
        "_neg(xyzw)", "_neg(y)",     "_abs",        "_abs_neg(xyzw)",
        "_neg(xzw)",  "_neg(xyzw)",  "_abs",        "_invert",
        "_bias",      "_x2",         "_bx2",        "_sign",
        "_sat",       "_divcomp(y)", "_divcomp(w)", "_invert_bx2_abs_neg(xz)"};
    static const unsigned usable[CLASS_COUNT] = {2, COUNT_OF(modifiers), 4, COUNT_OF(modifiers)};
    switch (letter) {
    case 'i':
    case 'l': return random_source(self, CLASS_INTEGER, modifiers, usable[CLASS_INTEGER]);
    case 'f': return random_source(self, CLASS_FLOAT, modifiers, usable[CLASS_FLOAT]);
    case 'd': return random_source(self, CLASS_DOUBLE, modifiers, usable[CLASS_DOUBLE]);
    case 'b': return random_source(self, self->moved, modifiers, usable[self->moved]);
    case 'I':
    case 'L': return random_destination(self, CLASS_INTEGER);
    case 'F': return random_destination(self, CLASS_FLOAT);
    case 'D': return random_destination(self, CLASS_DOUBLE);
    case 'B': return random_destination(self, self->moved);
    case 'N': return random_destination(self, CLASS_INEXACT);
    case 'm': return random_mask(self, false);
    default: return random_swizzle(self);
    }
}
