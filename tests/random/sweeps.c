/* Long loops over textures, like those of matrix products and sums: what the passes from straighten
 * to unroll act on, and their near misses. A few have no loop. The registers are:
 *
 *   r0, r1  sums            r2 on  what is loaded
 *   r20     scratch         r22    the thread's x and y as floats, and as integers in z and w
 *   r23     the counter: as a float in x, and as an integer in y. z: its length; w: the outer count
 *   r24     coordinates with steps of their own: a float in x, and an integer in y
 *   r25     the counter's limit, as a float in x and as an integer in y
 */
#include "sweeps.h"

#include "judge.h"

enum {
    FORMAT_UNORM8_1 = 0,
    FORMAT_UNORM16_1 = 3,
    FORMAT_FLOAT_1 = 11,
    FORMAT_FLOAT_2 = 12,
    FORMAT_FLOAT_4 = 13,
    MAX_LOADS = 4,
    UAV_ELEMENTS = 64,
};

/* Small whole numbers keep every sum of floats exact. */
static void add_numbers(generator *self, test_resource *resource, size_t count, bool as_floats)
{
    uint32_t *words = ARENA_NEW(self->memory, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        words[i] =
            as_floats ? float_bits((float)random_below(self, 16)) : random_below(self, 1U << 31);
    if (as_floats && random_chance(self, 30))
        words[random_below(self, (unsigned)count)] = 0x7f800000;
    test_add_words(self->memory, resource, words, count);
}

static void add_texture(generator *self, unsigned id)
{
    static const unsigned narrow[] = {FORMAT_FLOAT_1, FORMAT_FLOAT_1,  FORMAT_FLOAT_1,
                                      FORMAT_FLOAT_2, FORMAT_UNORM8_1, FORMAT_UNORM16_1};
    unsigned format =
        self->components == 1 ? narrow[random_below(self, COUNT_OF(narrow))] : FORMAT_FLOAT_4;
    unsigned width = 8 + random_below(self, 130), height = 8 + random_below(self, 100);
    emit(self, "dcl_resource_id(%u)_type(2d,unnorm)_fmtx(float)", id);
    test_resource *texture =
        add_resource(self, arena_format(self->memory, "i%u", id), format, width, height);
    add_numbers(self, texture, (size_t)width * height * formats[format].size / 4,
                format >= FORMAT_FLOAT_1);
}

void begin_sweep(generator *self, test_launch launch)
{
    launch.group_size[2] = launch.group_count[2] = self->compute;
    LIST_APPEND(self->memory, self->test->launches, launch);
    self->test->simd_count = 1;
    if (self->compute) {
        emit(self, "il_cs_2_0\ndcl_num_thread_per_group %u, %u, 1", launch.group_size[0],
             launch.group_size[1]);
        add_resource(self, "g[]", FORMAT_UINT_4, 64, self->threads / 64 + 1)->global = true;
    } else {
        emit(self, "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) vWinCoord0.xy__");
        add_resource(self, "o0", self->components == 1 ? FORMAT_FLOAT_1 : FORMAT_FLOAT_4,
                     launch.extent[0] + random_below(self, 4), launch.extent[1] + 2);
    }
    emit(self, "dcl_cb cb0[1]");
    for (unsigned id = 0; id < 2; id++)
        add_texture(self, id);
}

void emit_sweep_ids(generator *self)
{
    emit(self, self->compute ? "mov r22.zw, vAbsTid.xyxy\nutof r22.xy, vAbsTid.xy"
                             : "mov r22.xy, vWinCoord0.xy\nftou r22.zw, vWinCoord0.xyxy");
}

/* Returns the iterations that are worth running. */
static unsigned add_launch(generator *self)
{
    static const uint32_t groups[][2] = {{8, 8}, {16, 8}, {16, 16}, {64, 1}, {12, 8}};
    static const uint32_t domains[][2] = {{16, 16}, {16, 16}, {64, 32}, {128, 64}, {40, 1}};
    unsigned shape = random_below(self, COUNT_OF(groups));
    test_launch launch = {.compute = self->compute};
    self->threads = 1;
    for (unsigned axis = 0; axis < 2; axis++) {
        launch.group_size[axis] = self->compute ? groups[shape][axis] : 0;
        launch.group_count[axis] = self->compute ? 1 + random_below(self, 2) : 0;
        launch.extent[axis] = self->compute ? 0 : domains[shape][axis] + random_below(self, 7);
        launch.origin[axis] = self->compute ? 0 : random_below(self, 3);
        self->threads *= launch.extent[axis] + launch.group_size[axis] * launch.group_count[axis];
    }
    begin_sweep(self, launch);
    return self->threads > 4000 ? 19 : self->threads > 1500 ? 36 : self->threads > 150 ? 80 : 140;
}

static void emit_exit(generator *self, bool counts_in_floats)
{
    if (counts_in_floats)
        emit(self, "breakc_relop({ge|ge|gt}) r23.x, r25.x");
    else if (random_chance(self, 70))
        emit(self, "{ige|uge|ieq} r20.x, r23.y, r25.y\nbreak_logicalnz r20.x");
    else
        emit(self,
             "ilt r20.x, r23.y, r25.y\nif_logicalnz r20.x\nelse\nadd r1, r1, r0\nbreak\nendif");
}

/* A load by whole coordinates, which gives 0 out of range. */
static void emit_checked_load(generator *self, unsigned number)
{
    const char *moving = random_chance(self, 60) ? "x" : "y";
    if (random_chance(self, 35)) {
        emit(self, "mov r20.xy, r22.%s\nmov r20.%s, r24.y\nload_resource(%u) r%u, r20.xy",
             number % 2 ? "zz" : "ww", moving, number % 2, 2 + number);
        return;
    }
    emit(self,
         "imad r20.x, {r22.z|r22.w|#0}, {#1|#4|#8}, r24.y\nishl r20.x, r20.x, {#2|#2|#2|#3|#4}");
    if (random_chance(self, 20))
        emit(self, "iand r20.x, r20.x, {#-4|#-8|#-64|#255}");
    emit(self, "uav_raw_load_id(1) r%u.{x|x|xy|xyz|xyzw}, r20.x", 2 + number);
}

static void emit_load(generator *self, unsigned number, bool counts_in_floats)
{
    if (random_chance(self, 30)) {
        emit_checked_load(self, number);
        return;
    }
    /* Mostly one axis follows a counter, and the other the thread's x or y. */
    const char *moving = random_chance(self, 50) ? "x" : "y", *other = *moving == 'x' ? "y" : "x";
    emit(self, counts_in_floats ? "mov r20.%s, {r23|r24}.x" : "itof r20.%s, {r23|r24}.y", moving);
    if (random_chance(self, 20))
        emit(self, "mad_ieee r20.%s, r20.%s, {#1.0|#2.0|#-1.0|#0.5}, {#0.0|#70.0|#0.3|r22.x}",
             moving, moving);
    if (random_chance(self, 70))
        emit(self, "mov r20.%s, r22.%s", other, number % 2 ? "x" : "y");
    else if (self->compute && random_chance(self, 50))
        emit(self, "utof r20.%s, {vTidInGrp.x|vTidInGrp.y|vThreadGrpId.x}", other);
    else
        emit(self, "max r20.%s, {#3.0|r22.x|r2.x}, {#3.0|r22.y}", other);
    emit(self, "sample_resource(%u)_sampler(0){||_aoffimmi(1,0,0)|_aoffimmi(0,-1,0)} r%u, r20.xy",
         number % 2, 2 + number);
}

static void emit_rarity(generator *self)
{
    switch (random_below(self, 16)) {
    case 0: emit(self, "ifc_relop(gt) r2.x, #9.0\nadd r1, r1, r2\nendif"); break;
    case 1: emit(self, "iand r20.x, r23.y, #1\nif_logicalz r20.x\nadd r1, r1, r2\nendif"); break;
    case 2: emit(self, "breakc_relop(gt) r0.x, #900.0"); break;
    case 3:
        emit(self, "iand r20.x, r22.z, #2\nif_logicalz r20.x\nadd r23.x, r23.x, #1.0\nendif");
        break;
    case 4:
        emit(self,
             "ifc_relop({gt|eq}) r2.x, #15.0\nadd r1, r1, r23.x\nmov r23.x, r0.x\nbreak\nendif");
        break;
    case 5:
        emit(self, "ifc_relop(ge) r24.x, {#6.0|#20.5}\nmov r24.x, #0.5\niadd r24.y, r24.y, #4\n"
                   "{|else\niadd r24.y, r24.y, #1\n}endif");
        break;
    case 6: emit(self, "{ieq|ige} r20.x, {r23|r24}.y, #21\nbreak_logicalnz r20.x"); break;
    case 7: emit(self, "break_logicalnz {cb0[0].y|cb0[0].y|r23.w|r22.w}"); break;
    default: break;
    }
}

/* Opens a branch that follows from the counters and ids. */
static void emit_guard(generator *self)
{
    emit(self, "{ine|ilt|ult|ieq|ige} r20.x, {r23|r24}.y, {r22.z|r22.w|#30|cb0[0].x}\n"
               "if_logicalnz r20.x{|||\nelse}");
}

static void emit_sweep_loop(generator *self, unsigned most_loads)
{
    bool floats = random_chance(self, 50);
    unsigned exit_place = random_below(self, 5), loads = 1 + random_below(self, most_loads);
    emit(self, "mov r23.x, {#0.0|#0.5|#0.5|#0.5|#-2.0|#0.1|#1048540.0}");
    emit(self, "mov r23.y, {#0|#0|#0|#0|#-20|#0x7fffffe0}");
    emit(self, "mov r24.x, {#0.0|#0.5|#-0.0|#4.25|#0.7|#75.5|r22.x}");
    emit(self, "mov r24.y, {#0|#0|#4|#1|#-3|#75|r22.z}");
    emit(self, "itof r25.x, r23.z\nadd r25.x, r25.x, r23.x\niadd r25.y, r23.z, r23.y\nwhileloop");
    bool in_arm = exit_place == 0 && random_chance(self, 50);
    bool guarded = exit_place != 3 && random_chance(self, 25);
    if (in_arm)
        emit(self,
             floats ? "ifc_relop(lt) r23.x, r25.x" : "ilt r20.x, r23.y, r25.y\nif_logicalnz r20.x");
    else if (exit_place < 3)
        emit_exit(self, floats);
    /* A place that does not move may hold a step. */
    if (random_chance(self, 10))
        emit(
            self,
            "uav_raw_load_id(1) r20.x, {#8|r22.z|r22.w}\nftou r20.x, r20.x\niand r20.x, r20.x, #1\n"
            "iadd r24.y, r24.y, r20.x");
    if (guarded)
        emit_guard(self);
    for (unsigned i = 0; i < loads; i++)
        emit_load(self, i, floats);
    if (exit_place == 3)
        emit_exit(self, floats);
    for (unsigned i = 0; i < loads; i += 2)
        emit(self, "{mad|mad_ieee} r0, r%u, r%u$s, r0", 2 + i, 2 + MIN(i + 1, loads - 1));
    if (guarded)
        emit(self, "endif");
    emit_rarity(self);
    emit(self, "add r23.x, r23.x, #1.0\niadd r23.y, r23.y, #1");
    emit(self, "add r24.x, r24.x, {#1.0|#1.0|#0.0|#2.0|#-1.0|#0.5|#0.3}");
    emit(self, "iadd r24.y, r24.y, {#1|#1|#1|#2|#-1}");
    if (exit_place == 4)
        emit_exit(self, floats);
    else if (random_chance(self, 12))
        emit(self, "continuec_relop(gt) r2.x, #7.0\nadd r1, r1, r2");
    if (in_arm)
        emit(self, "else{|\nadd r1, r1, r23.x}\nbreak\nendif");
    emit(self, "endloop");
}

void write_sweep(generator *self)
{
    self->compute = random_chance(self, 35);
    self->components = random_chance(self, 70) ? 1 : IL_COMPONENTS;
    unsigned most = add_launch(self);
    bool repeats = most > 40 && random_chance(self, 25), branches = random_chance(self, 20);
    emit(self, "dcl_raw_uav_id(1)");
    test_resource *uav = add_resource(self, "uav1", FORMAT_UINT_4, UAV_ELEMENTS, 0);
    uav->global = true;
    add_numbers(self, uav, IL_COMPONENTS * UAV_ELEMENTS, true);
    line_list declarations = self->lines;
    self->lines = (line_list){0};

    emit_sweep_ids(self);
    emit(self, random_chance(self, 85) ? "mov r23.z, cb0[0].x"
                                       : "iand r23.z, r22.z, #1\niadd r23.z, r23.z, cb0[0].x");
    if (branches)
        emit(self, "iand r20.x, {r22.z|r22.w|cb0[0].x}, {#1|#16|#64}\nif_logicalz r20.x{||\nelse}");
    /* A store that never runs still makes the UAV one that the kernel writes. */
    const char *idle_store = "if_logicalnz cb0[0].y\nuav_raw_store_id(1) mem.x, r22.z, r0.x\nendif";
    unsigned store_place = random_below(self, 8);
    if (store_place == 0)
        emit(self, "%s", idle_store);
    if (repeats)
        emit(self, "whileloop");
    if (repeats || random_chance(self, 90))
        emit_sweep_loop(self, most > 40 ? MAX_LOADS : 2);
    else
        emit(self, "sample_resource(0)_sampler(0) r0, r22.{xy|yx}\nadd r1, r0, r22.x");
    if (store_place > 4)
        emit(self, "%s", idle_store);
    if (repeats)
        emit(self, "break_logicalnz r23.w\nmov r23.w, #1\nendloop");
    if (branches)
        emit(self, "endif");
    emit(self, "add r0, r0, r1\nadd r0, r0, r23.x\nadd r0, r0, r24.x\nmov %s, r0\nend",
         self->compute ? "g[vAbsTidFlat.x]" : "o0");
    /* More than a fifth of the lines lie outside the loop. */
    unsigned wavefronts = (self->threads / IL_WAVEFRONT_SIZE + 2) * (repeats ? 2 : 1);
    most = MIN(most, SEED_STEPS / wavefronts / self->lines.count * 5 / 4);
    uint32_t limit[IL_COMPONENTS] = {most - random_below(self, random_chance(self, 80) ? 4 : most)};
    test_add_words(self->memory, add_resource(self, "cb0", FORMAT_UINT_4, 1, 0), limit,
                   IL_COMPONENTS);
    finish_kernel(self, declarations);
}
