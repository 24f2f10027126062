/* Each thread sums a column or a row of floats, one load at a time. */
#include "tool/bench/workload.h"

static bench_value expect_sum(const bench_job *job, uint32_t buffer, uint32_t index)
{
    const bench_buffer *table = &job->buffers[0];
    bool by_columns = table->width == job->buffers[buffer].width;
    double sum = 0;
    for (size_t i = 0; i < (by_columns ? table->height : table->width); i++)
        sum += number_at(table,
                         by_columns ? i * table->width + index : (size_t)index * table->width + i);
    return (bench_value){.floats = {(float)sum}};
}

static bench_step add_sums(bench_builder *b, bool by_columns)
{
    uint32_t threads = b->is_large ? 16384 : 1024, length = b->is_large ? 4096 : 256;
    bench_buffer table = {.element = BENCH_FLOAT,
                          .width = by_columns ? threads : length,
                          .height = by_columns ? length : threads};
    add_random_buffer(b, table);
    add_buffer(b, (bench_buffer){BENCH_FLOAT, threads, 1, .is_result = true});
    add_il(b,
           IL_PIXEL IL_INPUT(0) IL_OUTPUT IL_CONSTANTS "dcl_literal l0, 0.0, 0.5, 1.0, 0.0\n"
                                                       "mov r0.x, vWinCoord0.x\n"
                                                       "mov r0.y, l0.y\n"
                                                       "mov r1.x, l0.x\n"
                                                       "whileloop\n"
                                                       "  breakc_relop(ge) r0.y, cb0[1].x\n"
                                                       "  sample_resource(0)_sampler(0) r2, r0.%s\n"
                                                       "  add r1.x, r1.x, r2.x\n"
                                                       "  add r0.y, r0.y, l0.z\n"
                                                       "endloop\n"
                                                       "mov o0, r1.x\n"
                                                       "end\n",
           by_columns ? "xy" : "yx");
    bench_step step = {add_kernel(b, (bench_kernel){.names = {"i0", "o0"}}),
                       {threads, 1},
                       {0, 1},
                       {{table.width / 4, table.height}, {(float)length}}};
    add_step(b, step);
    b->job.expect = expect_sum;
    b->job.samples = 256;
    b->job.tolerance = 2e-3;
    b->job.work = (double)bench_buffer_size(&table);
    return step;
}

void build_column_sums(bench_builder *b)
{
    bench_step step = add_sums(b, true);
    add_expert_step(b, (bench_step){add_expert_kernel(b, "expert_column_sums", 16, 16),
                                    {step.threads[0] / 4, 16},
                                    {0, 1},
                                    step.constants});
}

void build_row_sums(bench_builder *b)
{
    bench_step step = add_sums(b, false);
    add_expert_step(b, (bench_step){add_expert_kernel(b, "expert_row_sums", 32, 8),
                                    {32, step.threads[0]},
                                    {0, 1},
                                    step.constants});
}
