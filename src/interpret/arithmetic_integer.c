#include "interpret/arithmetic.h"
#include "interpret/exact.h"

#define NOT_FOUND UINT32_MAX

static uint32_t upper_half(int64_t product)
{
    return (uint32_t)((uint64_t)product >> 32);
}

static int64_t signed_product24(uint32_t a, uint32_t b)
{
    return (int64_t)sign_extend(a, 24) * sign_extend(b, 24);
}

static int64_t unsigned_product24(uint32_t a, uint32_t b)
{
    return (int64_t)(a & 0xffffff) * (b & 0xffffff);
}

static uint32_t leading_zeros(uint32_t a)
{
    return a ? (uint32_t)__builtin_clz(a) : NOT_FOUND;
}

static uint32_t reverse_bits(uint32_t a)
{
    uint32_t result = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        result |= (a >> bit & 1) << (31 - bit);
    return result;
}

static uint32_t field_mask(uint32_t width, uint32_t offset)
{
    return ((1U << (width & 31)) - 1) << (offset & 31);
}

static uint32_t select_bits(uint32_t mask, uint32_t where_set, uint32_t where_clear)
{
    return (mask & where_set) | (~mask & where_clear);
}

static uint32_t extract_signed(uint32_t width, uint32_t offset, uint32_t value)
{
    return width ? (uint32_t)sign_extend(value >> offset, MIN(width, 32 - offset)) : 0;
}

static uint32_t sum_byte_differences(uint32_t a, uint32_t b)
{
    uint32_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint32_t left = a >> shift & 255;
        uint32_t right = b >> shift & 255;
        sum += MAX(left, right) - MIN(left, right);
    }
    return sum;
}

static uint32_t average_bytes(uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        result |= ((a >> shift & 255) + (b >> shift & 255) + (c >> shift & 1)) >> 1 << shift;
    return result;
}

uint32_t arithmetic_integer(il_opcode opcode, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    int32_t x = (int32_t)a;
    int32_t y = (int32_t)b;
    uint64_t joined = (uint64_t)a << 32 | b;

    switch (opcode) {
    case IL_OP_INOT: return ~a;
    case IL_OP_INEGATE: return 0 - a;
    case IL_OP_IAND:
    case IL_OP_AND: return a & b;
    case IL_OP_IOR: return a | b;
    case IL_OP_IXOR: return a ^ b;
    case IL_OP_IADD: return a + b;
    case IL_OP_ISUB: return a - b;
    case IL_OP_IMIN: return (uint32_t)MIN(x, y);
    case IL_OP_IMAX: return (uint32_t)MAX(x, y);
    case IL_OP_UMIN: return MIN(a, b);
    case IL_OP_UMAX: return MAX(a, b);
    case IL_OP_IMUL:
    case IL_OP_UMUL: return a * b;
    case IL_OP_IMAD:
    case IL_OP_UMAD: return a * b + c;
    case IL_OP_IMUL_HIGH: return upper_half((int64_t)x * y);
    case IL_OP_UMUL_HIGH: return (uint32_t)((uint64_t)a * b >> 32);
    case IL_OP_IMUL24: return (uint32_t)signed_product24(a, b);
    case IL_OP_UMUL24: return (uint32_t)unsigned_product24(a, b);
    case IL_OP_IMAD24: return (uint32_t)signed_product24(a, b) + c;
    case IL_OP_UMAD24: return (uint32_t)unsigned_product24(a, b) + c;
    case IL_OP_IMUL24_HIGH: return upper_half(signed_product24(a, b));
    case IL_OP_UMUL24_HIGH: return upper_half(unsigned_product24(a, b));
    case IL_OP_UDIV: return b ? a / b : UINT32_MAX;
    case IL_OP_UMOD: return b ? a % b : UINT32_MAX;
    case IL_OP_ISHL: return a << (b & 31);
    case IL_OP_ISHR: return (uint32_t)(x >> (b & 31));
    case IL_OP_USHR: return a >> (b & 31);
    case IL_OP_ICARRY: return a + b < a;
    case IL_OP_IBORROW: return a < b;
    case IL_OP_IEQ: return all_ones_if(a == b);
    case IL_OP_INE: return all_ones_if(a != b);
    case IL_OP_ILT: return all_ones_if(x < y);
    case IL_OP_IGE: return all_ones_if(x >= y);
    case IL_OP_ULT: return all_ones_if(a < b);
    case IL_OP_UGE: return all_ones_if(a >= b);

    case IL_OP_ICBITS: return (uint32_t)__builtin_popcount(a);
    case IL_OP_FFB_LO: return a ? (uint32_t)__builtin_ctz(a) : NOT_FOUND;
    case IL_OP_FFB_HI: return leading_zeros(a);
    case IL_OP_FFB_SHI: return leading_zeros(x < 0 ? ~a : a);
    case IL_OP_UBIT_REVERSE: return reverse_bits(a);
    case IL_OP_BFM: return field_mask(a, b);
    case IL_OP_BFI: return select_bits(a, b, c);
    case IL_OP_IBIT_EXTRACT: return extract_signed(a & 31, b & 31, c);
    case IL_OP_UBIT_EXTRACT: return (c & field_mask(a, b)) >> (b & 31);
    case IL_OP_UBIT_INSERT: return select_bits(field_mask(a, b), c << (b & 31), d);
    case IL_OP_BITALIGN: return (uint32_t)(joined >> (c & 31));
    case IL_OP_BYTEALIGN: return (uint32_t)(joined >> 8 * (c & 3));

    case IL_OP_SAD: return sum_byte_differences(a, b) + c;
    case IL_OP_SADHI: return (sum_byte_differences(a, b) << 16) + c;
    default: return average_bytes(a, b, c); /* u4lerp */
    }
}
