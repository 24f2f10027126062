/* Those with tokens from 443 up were added for Southern Islands, after AMD's guide to IL. They mean
 * what the machine instructions of the same names do. */
#include "translate/il/pseudo.h"

/* Adding 2^52 leaves a whole number below 2^32 in the low word of a double, and back. */
#define WHOLE_TO_WORD                       \
    "dcl_literal l1, 0, 0x43300000, 0, 0\n" \
    "dfrac r1.xy, r0.xy\n"                  \
    "dadd r0.xy, r0.xy, r1.xy_neg(y)\n"     \
    "dadd r0.xy, r0.xy, l1.xy\n"

/* Element n of the first 1200 bits of 2/pi, as 64-bit words. r4 gets element r2.x, and r5 the next.
 */
#define TWO_OVER_PI(n, words)           \
    "dcl_literal l0, " words "\n"       \
    "dcl_literal l4, " #n ", 0, 1, 0\n" \
    "iadd r6, r2.x, l4.yzyy\n"          \
    "ieq r6, r6, l4.x\n"                \
    "cmov_logical r4, r6.x, l0, r4\n"   \
    "cmov_logical r5, r6.y, l0, r5\n"

const il_pseudo il_pseudos[IL_PSEUDO_COUNT] = {
    {"dtoi", "i:d", "To a signed integer, toward zero and saturating; NaN gives 0",
     IL_GENERATION_R600, 443,
     "dcl_literal l0, 0, 0xc1e00000, 0xffc00000, 0x41dfffff\n"
     "dmax r2.xy, r8.xy, l0.xy\n"
     "dmin r2.xy, r2.xy, l0.zw\n"
     "dmov r0.xy, r2.xy_abs\n" WHOLE_TO_WORD "ilt r2, r2.y, r2.0\n"
     "inegate r1, r0.x\n"
     "cmov_logical r0, r2, r1, r0.x\n"
     "deq r1, r8.xy, r8.xy\n"
     "iand r0, r0, r1\n"},
    {"dtou", "i:d", "To an unsigned integer, likewise", IL_GENERATION_R600, 444,
     "dcl_literal l0, 0, 0, 0xffe00000, 0x41efffff\n"
     "dmax r0.xy, r8.xy, l0.xy\n"
     "dmin r0.xy, r0.xy, l0.zw\n" WHOLE_TO_WORD "dlt r1, l0.xy, r8.xy\n"
     "iand r0, r0.x, r1\n"},
    {"itod", "d:i", "From the signed integer a.x", IL_GENERATION_R600, 445,
     "dcl_literal l0, 0x80000000, 0x43300000, 0, 0\n"
     "ixor r0, r8.x000, l0\n"
     "dadd r0, r0.xy, l0.xy_neg(y)\n"},
    {"utod", "d:i", "From the unsigned integer a.x", IL_GENERATION_R600, 446,
     "dcl_literal l0, 0, 0x43300000, 0, 0\n"
     "ixor r0, r8.x000, l0\n"
     "dadd r0, r0.xy, l0.xy_neg(y)\n"},
    /* Bits 0 to 9 of b.x ask for a signalling and a quiet NaN, then from -infinity, through normal,
     * denormal and zero on each side, to +infinity. */
    {"dclass", "i:di", "All ones if b.x has the bit for the class of a, as v_cmp_class_f64",
     IL_GENERATION_EVERGREEN, 459,
     "dcl_literal l0, 0x7fffffff, 0x00100000, 0x7ff00000, 0x7ff80000\n"
     "dcl_literal l1, 1, 6, 11, 0x7ff00001\n"
     "iand r0, r8.y, l0.x\n"
     "umin r1, r8.x, l1.x\n"
     "ior r0, r0, r1\n"
     "mov r1, l0\n"
     "mov r1.x, l1.x\n"
     "uge r1, r0, r1\n"
     "isub r2, l1.y, r1.x\n"
     "isub r2, r2, r1.y\n"
     "isub r2, r2, r1.z\n"
     "isub r3, l1.z, r2\n"
     "ilt r4, r8.y, r8.0\n"
     "cmov_logical r2, r4, r3, r2\n"
     "uge r3, r0, l1.w\n"
     "iand r4, r1.w, l1.x\n"
     "cmov_logical r2, r3, r4, r2\n"
     "ibit_extract r0, l1.x, r2, r9.x\n"},
    /* 53 bits of 2/pi: segment b.x of those that matter when multiplying by a. */
    {"dtrig_preop", "d:di", "Segment b.x of 2 / pi for reducing a, as v_trig_preop_f64",
     IL_GENERATION_EVERGREEN, 479,
     "dcl_literal l1, 11, 20, 1077, 1968\n"
     "dcl_literal l2, 31, 53, 7, 64\n"
     "dcl_literal l3, 1, 128, 32, 0x43300000\n"
     "ubit_extract r0, l1.x, l1.y, r8.y\n"
     "isub r1, r0, l1.z\n"
     "imax r1, r1, r1.0\n"
     "iand r2, r9.x, l2.x\n"
     "imad r1, r2, l2.y, r1\n"
     "ushr r2, r1, l2.z\n"
     "iand r3, r1, l2.w\n"
     "mov r4, r4.0\n"
     "mov r5, r5.0\n"
     /* clang-format off */
     TWO_OVER_PI(0, "0x4e441529, 0xa2f9836e, 0xf534ddc0, 0xfc2757d1")
     TWO_OVER_PI(1, "0x3c439041, 0xdb629599, 0xdebbc561, 0xfe5163ab")
     TWO_OVER_PI(2, "0x424dd2e0, 0xb7246e3a, 0x09d1921c, 0x06492eea")
     TWO_OVER_PI(3, "0xb129a73e, 0xfe1deb1c, 0x2ebb4484, 0xe88235f5")
     TWO_OVER_PI(4, "0xb45f7e41, 0xe99c7026, 0x835339f4, 0x3991d639")
     TWO_OVER_PI(5, "0xbdf9283b, 0x9c845f8b, 0xde05980f, 0x1ff897ff")
     TWO_OVER_PI(6, "0x5a0a6d1f, 0xef2f118b, 0x27cb09b7, 0x6d367ecf")
     TWO_OVER_PI(7, "0x9e5fea2d, 0x4f463f66, 0xebe5f17b, 0x7527bac7")
     TWO_OVER_PI(8, "0x8a5292ea, 0x3d0739f7, 0x1f8d5d08, 0x6bfb5fb1")
     TWO_OVER_PI(9, "0xfc7b0000, 0x56033046, 0, 0")
     /* clang-format on */
     "cmov_logical r5, r3, r5.xyxy, r4.zwzw\n"
     "cmov_logical r4, r3, r4.zwzw, r4.xyxy\n"
     "i64shl r4, r4, r1\n"
     "u64shr r5, r5, l3.x\n"
     "inot r3, r1\n"
     "u64shr r5, r5, r3\n"
     "ior r4, r4, r5\n"
     "u64shr r4, r4, l1.x\n"
     "mov r4, r4.x0y0\n"
     "mov r4._y_w, l3.w\n"
     "mov r5, l3.0w0w\n"
     "dadd r4.xy, r4.xy, r5_neg(y)\n"
     "dadd r4.zw, r4.zw, r5_neg(y)\n"
     "dldexp r4.zw, r4.zw, l3.z\n"
     "dadd r4, r4.xy, r4.zw\n"
     "ige r0, r0, l1.w\n"
     "iand r0, r0, l3.y\n"
     "isub r0, r0, r1\n"
     "isub r0, r0, l2.y\n"
     "dldexp r0, r4, r0\n"},
    {"dabs", "d:d", "The absolute value", IL_GENERATION_R600, 550, "dmov r0, r8.xy_abs\n"},
    {"dsub", "d:dd", "a - b", IL_GENERATION_R600, 0, "dadd r0, r8, r9_neg(y)\n"},
    {"transpose", "b:b",
     "The 4 x 4 matrix in four consecutive r# from a, transposed into four from the destination",
     IL_GENERATION_R600, 98, NULL},
};
