/* Statements on what outlives a kernel of a grid array. Where threads share a word, the first
 * kernel changes it by one operation whose order does not matter, and the second reads it. */
#include "generator.h"

void emit_gds(generator *self)
{
    if (self->grid_array && random_chance(self, 60)) {
        emit(self, "iand r20.x, $i, #%d", SHARED_GDS_BYTES - 4);
        if (is_first_kernel(self))
            emit(self, "gds_%s_id(0) r20.x, $i", self->shared_atomic);
        else
            emit(self, "gds_load_id(0) r20.x, r20.x\nimad r19.x, r19.x, #31, r20.x");
        return;
    }
    emit(self,
         "imad r20.x, r23.x, #4, #%d\n"
         "gds_{store_id(0) r20.x, $i|load_id(0) $I, r20.x|read_{mskor|cmp_xchg}_id(0) $I, r20.x, "
         "$i, $i|read_{add|rsub|min|umax|xor|inc|dec|xchg}_id(0) $I, r20.x, $i}",
         SHARED_GDS_BYTES);
}

void emit_shared(generator *self)
{
    unsigned number = random_below(self, 2);
    bool own = self->group_threads <= IL_WAVEFRONT_SIZE &&
               self->threads <= TEST_DEFAULT_SIMD_COUNT * self->group_threads;
    if (own)
        emit(self,
             "{mov sr%u$m, $i|{iadd|ixor|umax|isub} sr%u$m, sr%u$s, $i|"
             "imad sr%u$m, sr<0..1>$s, #<2..99>, $i|iadd sr%u.xyz, sr%u.yzx, $i|"
             "imad r19.x, r19.x, #31, sr%u$s|iadd $I, sr%u$s, $i}",
             number, number, number, number, number, number, number, number);
    else if (is_first_kernel(self))
        emit(self, "%s sr%u%s, sr%u, $i", self->shared_update, number,
             strcmp(self->shared_update, "i64add") ? "$m" : ".xy", number);
    else
        emit(self, "imad r19.x, r19.x, #31, sr%u$s", number);
}

/* Which thread gets which number is open, but the set of numbers is not. */
void emit_append(generator *self)
{
    bool first = is_first_kernel(self);
    emit(self, "append_buf_%s_id(4) r39.x\nishl r39.x, r39.x, #2", first ? "alloc" : "consume");
    emit(self, "uav_raw_store_id(4) mem.x, r39.x, #%d", first ? 7 : 9);
}

/* The second kernel reads a result that any group's thread stored in the first. */
void emit_handover(generator *self)
{
    if (is_first_kernel(self)) {
        emit_mark(self);
        return;
    }
    emit(self, "umod r20.x, {$i|r24}, #%u\nimul r20.x, r20.x, #%d", self->threads, THREAD_SLOTS);
    emit(self, self->has_global ? "mov $I, g[r20.x].x"
                                : "ishl r20.x, r20.x, #4\nuav_raw_load_id(0) $I, r20.x");
}
