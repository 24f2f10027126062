/* Workloads whose threads work together, through LDS, atomics and shared registers. */
#include "tool/bench/workload.h"

enum {
    GROUP = 256,
    WAVEFRONT = 64,
    BINS = 256,
    HISTOGRAM_LOADS = 16, /* by each thread */
    SUM_LOADS = 4,
    EXPERT_LOADS = 64,
};

#define IL_TWO_UAVS "dcl_raw_uav_id(0)\ndcl_raw_uav_id(1)\n"

/* Adds the input, of 128 MiB on a GPU, and returns how many elements it has. */
static uint32_t add_words(bench_builder *b)
{
    bench_buffer input = {BENCH_UINT4, b->is_large ? 1 << 23 : 1 << 17, 1, .is_global = true};
    add_random_buffer(b, input);
    b->job.work = (double)bench_buffer_size(&input);
    return input.width;
}

/* Adds the result, and returns its answer for the caller to fill in. */
static uint32_t *add_totals(bench_builder *b, uint32_t count)
{
    add_buffer(b, (bench_buffer){BENCH_UINT, count, 1, .is_global = true, .is_result = true});
    uint32_t *answer = ARENA_NEW(&b->memory, uint32_t, count);
    b->job.expect = expect_answer;
    b->job.answer = answer;
    b->job.samples = count;
    return answer;
}

static void add_uav_step(bench_builder *b, const char *baseline, uint32_t threads)
{
    bench_kernel kernel = {.baseline = baseline, .group = {GROUP, 1}, .names = {"uav0", "uav1"}};
    add_step(b, (bench_step){add_kernel(b, kernel), {threads, 1}, .buffers = {0, 1}});
}

static void add_expert_total(bench_builder *b, const char *baseline, uint32_t count)
{
    add_expert_step(b, (bench_step){add_expert_kernel(b, baseline, GROUP, 1),
                                    {count / EXPERT_LOADS, 1},
                                    .buffers = {0, 1}});
}

/* Each team of threads sums its elements in a tree. A team of one wavefront needs no fence. */
static void add_reduction(bench_builder *b, const char *baseline, int team)
{
    uint32_t count = add_words(b);
    const uint32_t *words = b->job.buffers[0].contents;
    uint32_t *sums = add_totals(b, count / (uint32_t)team);
    for (uint32_t i = 0; i < count * 4; i++)
        sums[i / 4 / (uint32_t)team] += words[i];

    const char *fence = team > WAVEFRONT ? "fence_threads_lds\n" : "";
    add_il(b,
           IL_COMPUTE IL_TWO_UAVS "dcl_lds_id(1) %d\n"
                                  "dcl_literal l0, 4, 2, %d, %d\n"
                                  "ishl r0.x, vAbsTidFlat.x, l0.x\n"
                                  "uav_raw_load_id(0) r1, r0.x\n"
                                  "iadd r1.xy, r1.xy, r1.zw\n"
                                  "iadd r1.x, r1.x, r1.y\n"
                                  "ishl r0.y, vTidInGrpFlat.x, l0.y\n"
                                  "iand r0.z, vTidInGrpFlat.x, l0.z ; the place in the team\n"
                                  "lds_store_id(1) r0.y, r1.x\n",
           GROUP, GROUP * 4, team - 1, __builtin_ctz((unsigned)team));
    for (int distance = team / 2; distance; distance /= 2)
        add_il(b,
               "%s"
               "dcl_literal l%d, %d, %d, 0, 0\n"
               "ult r2.x, r0.z, l%d.x\n"
               "if_logicalnz r2.x\n"
               "  iadd r2.y, r0.y, l%d.y\n"
               "  lds_load_id(1) r2.z, r2.y\n"
               "  iadd r1.x, r1.x, r2.z\n"
               "  lds_store_id(1) r0.y, r1.x\n"
               "endif\n",
               fence, distance, distance, distance * 4, distance, distance);
    add_il(b, "if_logicalz r0.z\n"
              "  ushr r0.x, vAbsTidFlat.x, l0.w\n"
              "  ishl r0.x, r0.x, l0.y\n"
              "  uav_raw_store_id(1) mem.x, r0.x, r1.x\n"
              "endif\n"
              "end\n");
    add_uav_step(b, baseline, count);
}

void build_reduce_fenced(bench_builder *b)
{
    add_reduction(b, "reduce_fenced", GROUP);
}

void build_reduce_lock_step(bench_builder *b)
{
    add_reduction(b, "reduce_lock_step", WAVEFRONT);
}

/* Each group counts bytes in LDS, then adds its counts to the result. */
void build_histogram(bench_builder *b)
{
    uint32_t count = add_words(b);
    const uint8_t *bytes = b->job.buffers[0].contents;
    uint32_t *bins = add_totals(b, BINS);
    for (size_t i = 0; i < bench_buffer_size(b->job.buffers); i++)
        bins[bytes[i]]++;

    add_il(b,
           IL_COMPUTE IL_TWO_UAVS "dcl_lds_id(1) %d\n"
                                  "dcl_literal l0, 0, 1, 2, 4\n"
                                  "dcl_literal l1, %d, %d, %d, 255\n"
                                  "dcl_literal l2, 0, 8, 16, 24\n"
                                  "ishl r0.y, vTidInGrpFlat.x, l0.z\n"
                                  "lds_store_id(1) r0.y, l0.x\n"
                                  "fence_threads_lds\n"
                                  "imad r0.x, vThreadGrpIdFlat.x, l1.x, vTidInGrpFlat.x\n"
                                  "ishl r0.x, r0.x, l0.w\n"
                                  "mov r0.z, l0.x\n"
                                  "whileloop\n"
                                  "  uge r0.w, r0.z, l1.z\n"
                                  "  break_logicalnz r0.w\n"
                                  "  uav_raw_load_id(0) r1, r0.x\n",
           GROUP, BINS * 4, GROUP * HISTOGRAM_LOADS, GROUP * 16, HISTOGRAM_LOADS);
    for (int word = 0; word < 4; word++) {
        add_il(b, "  ushr r2, r1.%c, l2\n  iand r2, r2, l1.w\n  ishl r2, r2, l0.z\n", "xyzw"[word]);
        for (int byte = 0; byte < 4; byte++)
            add_il(b, "  lds_add_id(1) r2.%c, l0.y\n", "xyzw"[byte]);
    }
    add_il(b, "  iadd r0.x, r0.x, l1.y\n"
              "  iadd r0.z, r0.z, l0.y\n"
              "endloop\n"
              "fence_threads_lds\n"
              "lds_load_id(1) r1.x, r0.y\n"
              "uav_add_id(1) r0.y, r1.x\n"
              "end\n");
    add_uav_step(b, "histogram", count / HISTOGRAM_LOADS);
    add_expert_total(b, "expert_histogram", count);
}

#define IL_SHARED \
    IL_COMPUTE "dcl_shared_temp sr1\ndcl_raw_uav_id(0)\ndcl_literal l0, 0, 4, %d, %d\n"

static void add_array_entry(bench_builder *b, const char *baseline, uint32_t groups, uint8_t uav)
{
    bench_kernel kernel = {.baseline = baseline, .group = {WAVEFRONT, 1}, .names = {"uav0"}};
    bench_constants constants = {.words = {b->simd_count}};
    add_step(b, (bench_step){add_kernel(b, kernel), {groups * WAVEFRONT, 1}, {uav, 2}, constants});
}

/* Sums each lane over all wavefronts with a grid array: clear, accumulate, collect. The baselines
 * keep each SIMD's registers in a buffer. */
void build_shared_registers(bench_builder *b)
{
    uint32_t count = add_words(b);
    const uint32_t *words = b->job.buffers[0].contents;
    uint32_t *sums = add_totals(b, WAVEFRONT * 4);
    for (uint32_t i = 0; i < count * 4; i++)
        sums[i % (WAVEFRONT * 4)] += words[i];
    add_buffer(b, (bench_buffer){BENCH_UINT4, b->simd_count * WAVEFRONT, 1, .is_global = true});
    b->job.is_grid_array = true;

    add_il(b,
           IL_SHARED "mov sr0, l0.x\n"
                     "if_logicalz vThreadGrpIdFlat.x\n"
                     "  ishl r0.x, vTidInGrpFlat.x, l0.y\n"
                     "  uav_raw_store_id(0) mem.xyzw, r0.x, l0.x\n"
                     "endif\n"
                     "end\n",
           WAVEFRONT, 0, 0);
    add_array_entry(b, "shared_clear", b->simd_count, 1);

    add_il(b,
           IL_SHARED "imad r0.x, vThreadGrpIdFlat.x, l0.z, vTidInGrpFlat.x\n"
                     "ishl r0.x, r0.x, l0.y\n"
                     "uav_raw_load_id(0) r1, r0.x\n",
           WAVEFRONT, WAVEFRONT * SUM_LOADS, WAVEFRONT * 16);
    for (int i = 1; i < SUM_LOADS; i++)
        add_il(b, "iadd r0.x, r0.x, l0.w\nuav_raw_load_id(0) r2, r0.x\niadd r1, r1, r2\n");
    add_il(b, "iadd sr0, sr0, r1\nend\n");
    add_array_entry(b, "shared_accumulate", count / SUM_LOADS / WAVEFRONT, 0);

    add_il(b, IL_SHARED "ishl r0.x, vTidInGrpFlat.x, l0.y\nmov r1, sr0\n", WAVEFRONT, 0, 0);
    for (int i = 0; i < 4; i++)
        add_il(b, "uav_add_id(0) r0.x, r1.%c\niadd r0.x, r0.x, l0.y\n", "xyzw"[i]);
    add_il(b, "end\n");
    add_array_entry(b, "shared_collect", b->simd_count, 1);

    add_expert_step(b, (bench_step){add_expert_kernel(b, "shared_clear", WAVEFRONT, 1),
                                    {WAVEFRONT, 1},
                                    .buffers = {1, 2}});
    add_expert_total(b, "expert_lane_sums", count);
}
