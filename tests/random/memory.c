/* Statements that reach memory. A thread stores only in its own slots, and in its wavefront's part
 * of LDS; it reads the others' only between two barriers. Slots hold any class, so what is loaded
 * from them goes to integers, which take any bits. */
#include "generator.h"

#define SCRATCH "<16..23>"
_Static_assert(RESULT_SLOTS == 16 && THREAD_SLOTS == 24, "SCRATCH names the scratch slots");

#define ATOMIC "{add|sub|rsub|min|max|umin|umax|and|or|xor}"

/* Leaves a coordinate in r21: from the thread's place, constants and loop counters. */
static void emit_coordinate(generator *self)
{
    if (self->compute)
        emit(self, "{{itof|utof} r21, {vAbsTid|vTidInGrp|vAbsTid.yx|vThreadGrpId}|mov r21, r22|"
                   "iadd r21, vAbsTid, #<-3..3>\nitof r21, r21}");
    else
        emit(self, "{mov r21, vWinCoord0{.xy|.xy|.yx|.x0}|flr r21, vWinCoord0.xy|mov r21, r22}");
    for (unsigned terms = random_below(self, 3); terms--;) {
        if (self->scope.loop && random_chance(self, 50)) {
            emit(self,
                 "%s r20, r%u.x\n{add r21$m, r21, r20{||_neg(xyzw)}|mad r21$m, r20, #2.0, r21}",
                 self->scope.loop->kind == COUNTER_FLOAT ? "mov" : "itof",
                 self->scope.loop->counter);
        } else if (random_chance(self, 85)) {
            emit(self, "{add r21$m, r21, #<-4..4>.{0|0|5|25}|sub r21, r21, #0.5|"
                       "mul r21$m, r21, #{2.0|0.5|4.0|-1.0|0.0625|3.0}|"
                       "mad r21$m, r21, #{2.0|0.25}, #<-2..2>.{0|5}|add r21$m, r21, cb1[<0..7>]}");
        } else {
            emit(self, "{add r21$m, r21, {$f|#{|-}{8388608.0|16777216.0|2147483648.0|1e30|0.1|"
                       "0.49999997}}|add r21, r21, #16777216.0\nsub r21, r21, #16777216.0}");
        }
    }
}

/* i0 holds integers, and the others floats. */
void emit_texture(generator *self)
{
    unsigned id = random_below(self, TEXTURE_COUNT);
    self->moved = id ? CLASS_FLOAT : CLASS_INTEGER;
    unsigned kind = random_below(self, 20);
    if (kind == 0) {
        emit(self, "{resinfo_resource(%u) $F|resinfo_resource(%u)_uint $I}, #{0|0|1}", id, id);
        return;
    }
    emit_coordinate(self);
    if (kind < 4) {
        emit(self, "ftoi r21, r21\nload_resource(%u){|_aoffimmi(<-2..2>,<-2..2>,0)} $B, r21", id);
    } else if (kind < 6) {
        emit(self,
             "{fetch4_resource(%u)_sampler(%u){|_compselect({y|w})} $B, r21|"
             "fetch4po_resource(%u)_sampler(%u) $B, r21, $i}",
             id, id, id, id);
    } else {
        emit(self, "sample_resource(%u)_sampler(%u){||_aoffimmi(<-3..3>.{0|5},<-2..2>,0)} $B, r21",
             id, id);
        emit(self, "{||add r22$m, r22, #{1.0|1.0|-1.0|2.0|0.5}}");
    }
}

void emit_texel_sums(generator *self, unsigned count)
{
    for (unsigned sum = FIRST_SUM_REGISTER; sum < FIRST_SUM_REGISTER + count; sum++) {
        if (sum == FIRST_SUM_REGISTER || random_chance(self, 25)) {
            emit_coordinate(self);
            emit(self, "{sample_resource(<1..2>)_sampler(1){|_aoffimmi(<0..3>,0,0)} r21, r21|"
                       "sample_resource(1)_sampler(1) r21, r22|"
                       "ftoi r21, r21\nload_resource(2) r21, r21}");
        }
        emit(self, "{mad r%u, r21$s, cb1[<0..7>], r%u|add r%u, r%u, r21$s}", sum, sum, sum, sum);
    }
    emit(self, "{|add r22.x, r22.x, #1.0|add r22.y, r22.y, #{1.0|-1.0|4.0}}");
}

/* Some indices pass the end of each table. */
void emit_array(generator *self)
{
    self->moved = (value_class)random_below(self, CLASS_INEXACT);
    if (!self->count[self->moved])
        self->moved = CLASS_INTEGER;
    emit(self, "{iand r20, $i, #{3|7|7|15}|iand r20, $i, #7|mov r20, $i}");
    emit(self,
         "{mov x0[{r20.x|r20.y + 1|<0..7>}]$m, $b|iadd x0[r20.z]$m, x0[r20.{z|w}], $i|"
         "ixor $I, x0[{r20.x|r20.w + 2|<0..7>}]$s, $i|mov $B, cb%u[r20.x + <0..1>]|"
         "iadd $I, icb[{r20.y|<0..7>}], $i}",
         self->moved);
}

static void emit_store_run(generator *self)
{
    unsigned count = 2 + random_below(self, is_large(self) ? 5 : 2);
    unsigned slot = RESULT_SLOTS + random_below(self, SCRATCH_SLOTS - count + 1);
    bool steps = random_chance(self, 30);
    bool whole = random_chance(self, is_large(self) ? 60 : 20);
    if (steps)
        emit(self, "iadd r21.x, r23.y, #%u", slot);
    for (unsigned i = 0; i < count; i++) {
        if (steps)
            emit(self, "mov g[r21.x]%s, $b\niadd r21.x, r21.x, #1", whole ? "" : "$m");
        else
            emit(self, "mov g[r23.y + {%u|%u|%u|" SCRATCH "}]%s, $b", slot + i, slot + i, slot + i,
                 whole ? "" : "$m");
        if (self->reads_global && random_chance(self, 10))
            emit(self, "iadd $I, g[r23.y + %u], $i", slot + i);
    }
}

void emit_global(generator *self)
{
    choose_moved(self);
    if (!self->reads_global) {
        emit_store_run(self);
        return;
    }
    switch (random_below(self, 6)) {
    case 0:
        emit(self, "{mov g[r23.y + " SCRATCH "]$m, $b|%s}",
             self->moved ? "mul g[r23.y + 16]$m, $f, $f" : "imul g[r23.y + 16]$m, $i, $i");
        break;
    case 1: emit(self, "iadd $I, g[r23.y + " SCRATCH "]$s, $i"); break;
    case 2:
        emit(self, "iand r20, $i, #7\niadd r20, r20, r23.y\n"
                   "{iadd g[r20.x + 16]$m, g[r20.y + 16]$s, $i|mov $I, g[r20.z + 16]}");
        break;
    case 3:
        /* Far out of range, where a byte address would wrap. */
        emit(self, "ior r20, $i, #0x{1|4|8}0000000\niand r20, r20, #0xf00000ff\n"
                   "{mov g[r20.x + <0..3>]$m, $b|iadd $I, g[r20.y], $i}");
        break;
    default: emit_store_run(self); break;
    }
}

/* uav0 is raw, and uav8 its arena. uav1 is structured, uav2 typed, and uav3 is shared. */
void emit_uav(generator *self)
{
    choose_moved(self);
    unsigned kind = random_below(self, 6);
    if (kind < 3)
        emit(self, "{iadd r20, r23.z, #<256..368>|iand r20, $i, #63\niadd r20, r20, r23.z\n"
                   "iadd r20, r20, #256}");
    switch (kind) {
    case 0:
        emit(self, "{uav_raw_store_id(0) mem$m, r20.x, $b|uav_raw_load_id(0) $I, r20.y}");
        break;
    case 1:
        emit(self,
             "{uav_arena_{store_id(8)_size({byte|short|dword}) r20.x, $i|"
             "load_id(8)_size({byte|short|dword}) $I, r20.x}|"
             "uav_{{|u}{byte|short}_load_id(0) $I, r20.x|{byte|short}_store_id(0) r20.x, $i}}");
        break;
    case 2:
        emit(self,
             "uav_{" ATOMIC "_id(0) r20.x, $i|read_{" ATOMIC "|uinc|udec|xchg}_id(0) $I, r20.x, $i|"
             "raw_load_id(0) r21, r20.x\nuav_{cmp_id(0)|read_cmp_xchg_id(0) $I,} r20.x, $i, "
             "r21.{x|y}}");
        break;
    case 3:
        emit(self,
             "mov r20.x, r23.x\nmov r20.y, #{0|4|8|16}\nuav_{struct_store_id(1) mem$m, r20, $b|"
             "struct_load_id(1) $I, r20|read_" ATOMIC "_id(1) $I, r20, $i}");
        break;
    case 4:
        emit(self, "iand r20.x, r23.x, #15\nushr r20.y, r23.x, #4\n"
                   "uav_{store_id(2) r20, $b|load_id(2) $I, r20}");
        break;
    default:
        emit(self, "iand r20, $i, #{0|12|252}\nuav_%s_id(3) r20.x, $i", self->shared_atomic);
        break;
    }
}

static void emit_owned_lds(generator *self)
{
    emit(self,
         "{lds_write_vec{|_lOffset(4)} mem$m, $b|"
         "iand r20.x, {$i|r24}, #63\niand r21.x, vTidInGrpFlat, #0xffffffc0\n"
         "ior r20.x, r20.x, r21.x\nmov r20.y, #{0|4}\nlds_read_vec{||_neighborExch} $I, r20}");
}

/* One step of a scan or a reduction, which only lock step keeps in order. */
static void emit_scan_step(generator *self)
{
    unsigned distance = 1U << random_below(self, 6);
    bool upward = random_chance(self, 50);
    emit(self, "iand r20.x, vTidInGrpFlat, #63\n%s r20.y, r20.x, #%u\nif_logicalnz r20.y",
         upward ? "uge" : "ult", distance);
    self->scope.depth++;
    emit(self,
         "imad r20.x, r20.x, #4, r23.w\niadd r20.y, r20.x, #%s%u\nlds_load_id(0) r21.x, r20.x\n"
         "lds_load_id(0) r21.y, r20.y\niadd r21.x, r21.x, r21.y\nlds_store_id(0) r20.x, r21.x",
         upward ? "-" : "", 4 * distance);
    self->scope.depth--;
    emit(self, "endif");
}

void emit_lds(generator *self)
{
    choose_moved(self);
    if (self->lds == LDS_OWNED) {
        emit_owned_lds(self);
        return;
    }
    switch (random_below(self, 5)) {
    case 0: emit_scan_step(self); break;
    case 1:
    case 2:
        /* An odd factor gives each thread of the wavefront a place of its own. */
        emit(self, "imad r20.x, vTidInGrpFlat, #{1|1|3|63}, #<0..63>\niand r20.x, r20.x, #63\n"
                   "imad r20.x, r20.x, #{4|16}, r23.w\n"
                   "lds_{store{||_byte|_short}_id(0) r20.x, $b|store_id(0) r20.x, $b|"
                   "read_{" ATOMIC "|inc|dec|xchg}_id(0) $I, r20.x, $i|"
                   "read_{mskor|cmp_xchg}_id(0) $I, r20.x, $i, $i}");
        break;
    default:
        emit(self,
             "iand r20, {$i|r24}, #{252|1007}\niadd r20, r20, r23.w\n"
             "lds_{load{|||_{|u}{byte|short}}_id(0) $I, r20.x|load_id(0) $I, r20.y|"
             "load_vec_id(0) $I, r20.x, #0|%s_id(0) r20.x, $i}",
             self->shared_atomic);
        break;
    }
}

void emit_exchange(generator *self)
{
    emit(self, "fence_threads{|_lds|_memory_lds}\numod r20.x, {$i|r24}, #%u", self->group_threads);
    if (self->lds == LDS_RAW && random_chance(self, 80)) {
        emit(self, "ishl r20.x, r20.x, #4\nlds_load_vec_id(0) $I, r20.x, #0");
    } else if (self->lds == LDS_OWNED && random_chance(self, 80)) {
        emit(self, "mov r20.y, #{0|4}\nlds_read_vec $I, r20");
    } else {
        emit(self, "imad r20.x, vThreadGrpIdFlat, #%u, r20.x\nimad r20.x, r20.x, #%d, #" SCRATCH,
             self->group_threads, THREAD_SLOTS);
        emit(self, self->has_global ? "mov $I, g[r20.x]"
                                    : "ishl r20.x, r20.x, #4\nuav_raw_load_id(0) $I, r20.x");
    }
    emit(self, "fence_threads{|_lds}");
}

void emit_output(generator *self)
{
    choose_moved(self);
    emit(self, "{mov o<0..%u>$m, $b|mad o<0..%u>$m, $f, $f, $f}", self->outputs - 1,
         self->outputs - 1);
}

/* Reads under a second name what the kernel writes: a scratch slot, or the thread's own pixel. */
void emit_alias(generator *self)
{
    if (self->has_global || self->has_uavs)
        emit(self, "iadd r20.x, r23.z, #{256|256|272|<256..368>}\nsrv_raw_load_id(3) $I, r20.x");
    else
        emit(self, "sample_resource(3)_sampler(3) $I, vWinCoord0.xy");
}
