/* Instructions that AMD added for Southern Islands, after its guide to IL. Images use them, but
 * they have no documented text, so each becomes a call of a macro. They mean what the machine
 * instructions of the same names do. */
#include "translate/amd/decoder.h"

enum {
    /* A macro's number is this plus the opcode. Those in tokens have only 14 bits. */
    FIRST_MACRO = 100000
};

/* Adding 2^52 leaves a whole number below 2^32 in the low word of a double, and back. */
#define WHOLE_TO_WORD                       \
    "dcl_literal l1, 0, 0x43300000, 0, 0\n" \
    "dfrac r1.xy, r0.xy\n"                  \
    "dadd r0.xy, r0.xy, r1.xy_neg(y)\n"     \
    "dadd r0.xy, r0.xy, l1.xy\n"

static const struct {
    uint16_t opcode;
    const char *name;
    const char *sources; /* il_type */
    const char *body;
} instructions[] = {
    {443, "dtoi", "d",
     "dcl_literal l0, 0, 0xc1e00000, 0xffc00000, 0x41dfffff\n"
     "dmax r2.xy, in0.xy, l0.xy\n"
     "dmin r2.xy, r2.xy, l0.zw\n"
     "dmov r0.xy, r2.xy_abs\n" WHOLE_TO_WORD "ilt r2, r2.y, r2.0\n"
     "inegate r1, r0.x\n"
     "cmov_logical r0, r2, r1, r0.x\n"
     "deq r1, in0.xy, in0.xy\n"
     "iand out0, r0, r1\n"},
    {444, "dtou", "d",
     "dcl_literal l0, 0, 0, 0xffe00000, 0x41efffff\n"
     "dmax r0.xy, in0.xy, l0.xy\n"
     "dmin r0.xy, r0.xy, l0.zw\n" WHOLE_TO_WORD "dlt r1, l0.xy, in0.xy\n"
     "iand out0, r0.x, r1\n"},
    {445, "itod", "i",
     "dcl_literal l0, 0x80000000, 0x43300000, 0, 0\n"
     "ixor r0, in0.x000, l0\n"
     "dadd out0, r0.xy, l0.xy_neg(y)\n"},
    {446, "utod", "i",
     "dcl_literal l0, 0, 0x43300000, 0, 0\n"
     "ixor r0, in0.x000, l0\n"
     "dadd out0, r0.xy, l0.xy_neg(y)\n"},
    /* Bits 0 to 9 of b.x ask for a signalling and a quiet NaN, then from -infinity, through normal,
     * denormal and zero on each side, to +infinity. */
    {459, "dclass", "di",
     "dcl_literal l0, 0x7fffffff, 0x00100000, 0x7ff00000, 0x7ff80000\n"
     "dcl_literal l1, 1, 6, 11, 0x7ff00001\n"
     "iand r0, in0.y, l0.x\n"
     "umin r1, in0.x, l1.x\n"
     "ior r0, r0, r1\n"
     "mov r1, l0\n"
     "mov r1.x, l1.x\n"
     "uge r1, r0, r1\n"
     "isub r2, l1.y, r1.x\n"
     "isub r2, r2, r1.y\n"
     "isub r2, r2, r1.z\n"
     "isub r3, l1.z, r2\n"
     "ilt r4, in0.y, in0.0\n"
     "cmov_logical r2, r4, r3, r2\n"
     "uge r3, r0, l1.w\n"
     "iand r4, r1.w, l1.x\n"
     "cmov_logical r2, r3, r4, r2\n"
     "ibit_extract out0, l1.x, r2, in1.x\n"},
    /* 53 bits of 2/pi: segment b.x of those that matter when multiplying by a. x65536 holds the
     * first 1200 bits, as 64-bit words. */
    {479, "dtrig_preop", "di",
     "dcl_indexed_temp_array x65536[10]\n"
     "dcl_literal l0, 0x4e441529, 0xa2f9836e, 0xf534ddc0, 0xfc2757d1\nmov x65536[0], l0\n"
     "dcl_literal l0, 0x3c439041, 0xdb629599, 0xdebbc561, 0xfe5163ab\nmov x65536[1], l0\n"
     "dcl_literal l0, 0x424dd2e0, 0xb7246e3a, 0x09d1921c, 0x06492eea\nmov x65536[2], l0\n"
     "dcl_literal l0, 0xb129a73e, 0xfe1deb1c, 0x2ebb4484, 0xe88235f5\nmov x65536[3], l0\n"
     "dcl_literal l0, 0xb45f7e41, 0xe99c7026, 0x835339f4, 0x3991d639\nmov x65536[4], l0\n"
     "dcl_literal l0, 0xbdf9283b, 0x9c845f8b, 0xde05980f, 0x1ff897ff\nmov x65536[5], l0\n"
     "dcl_literal l0, 0x5a0a6d1f, 0xef2f118b, 0x27cb09b7, 0x6d367ecf\nmov x65536[6], l0\n"
     "dcl_literal l0, 0x9e5fea2d, 0x4f463f66, 0xebe5f17b, 0x7527bac7\nmov x65536[7], l0\n"
     "dcl_literal l0, 0x8a5292ea, 0x3d0739f7, 0x1f8d5d08, 0x6bfb5fb1\nmov x65536[8], l0\n"
     "dcl_literal l0, 0xfc7b0000, 0x56033046, 0, 0\nmov x65536[9], l0\n"
     "dcl_literal l1, 11, 20, 1077, 1968\n"
     "dcl_literal l2, 31, 53, 7, 64\n"
     "dcl_literal l3, 1, 128, 32, 0x43300000\n"
     "ubit_extract r0, l1.x, l1.y, in0.y ; the exponent\n"
     "isub r1, r0, l1.z\n"
     "imax r1, r1, r1.0\n"
     "iand r2, in1.x, l2.x\n"
     "imad r1, r2, l2.y, r1 ; the bits to skip\n"
     "ushr r2, r1, l2.z\n"
     "iand r3, r1, l2.w\n"
     "mov r4, x65536[r2.x]\n"
     "mov r5, x65536[r2.x+1]\n"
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
     "dldexp out0, r4, r0\n"},
    {550, "dabs", "d", "dmov out0, in0.xy_abs\n"},
};

static void write_call(amd_decoder *decoder, size_t index)
{
    const char *sources = instructions[index].sources;
    amd_write(decoder, "mcall(%u)", FIRST_MACRO + decoder->opcode);
    amd_copy_destination(decoder, " (");
    for (unsigned i = 0; sources[i]; i++) {
        amd_operand source = amd_read_operand(decoder);
        if (!amd_source_moves_intact(&source, (il_type)sources[i]))
            amd_fail(decoder, "'%s' is not supported with this source modifier",
                     instructions[index].name);
        amd_write(decoder, i ? ", " : "), (");
        amd_write_source(decoder, &source);
    }
    amd_write(decoder, ") ; %s", instructions[index].name);
    decoder->late_used |= 1U << index;
}

bool amd_decode_late_instruction(amd_decoder *decoder)
{
    for (size_t i = 0; i < COUNT_OF(instructions); i++) {
        if (instructions[i].opcode == decoder->opcode) {
            write_call(decoder, i);
            return true;
        }
    }
    return false;
}

void amd_write_late_macros(amd_decoder *decoder)
{
    for (size_t i = 0; i < COUNT_OF(instructions); i++)
        if (decoder->late_used >> i & 1)
            amd_write(decoder, "mdef(%d)_out(1)_in(%zu) ; %s\n%smend\n",
                      FIRST_MACRO + instructions[i].opcode, strlen(instructions[i].sources),
                      instructions[i].name, instructions[i].body);
}
