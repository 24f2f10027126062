/* What can run at the same time? Pairs of jobs, first tuned to equal length, are timed together
 * and one after the other. A ratio of 0.5 is perfect overlap, and 1 is none. */
#include "common/busy.h"

#include <math.h>

enum {
    COPY_WIDTH = 4096,
    COPY_ROWS = 128, /* 8 MiB */
    COPY_WORDS = COPY_WIDTH * COPY_ROWS * 4,
    TRIALS = 3,
};

/* Work whose length is a number of units: steps of a generator, or copies. */
typedef struct job {
    /* Queues the work on `gpu`, or does it at once if that is NULL. */
    CALevent (*start)(struct job *self);
    const gpu *gpu;
    uint64_t units;

    busy kernel;
    buffer from, to;
    uint32_t host_state;
    uint64_t host_steps;
} job;

static CALevent start_kernel(job *self)
{
    return busy_run(&self->kernel, self->units);
}

static CALevent start_copies(job *self)
{
    CALevent last = CAL_EVENT_INVALID;
    for (uint64_t i = 0; i < self->units; i++)
        last = buffer_copy(self->gpu, self->from, self->to);
    return last;
}

static CALevent do_host_work(job *self)
{
    uint32_t state = self->host_state;
    for (uint64_t i = 0; i < self->units; i++)
        state = busy_step(state);
    self->host_state = state;
    self->host_steps += self->units;
    return CAL_EVENT_INVALID;
}

/* Starts one or two jobs, then waits for them. Returns the best time of a few. */
static double time_jobs(job *first, job *second)
{
    job *jobs[] = {first, second};
    int count = second ? 2 : 1;
    double best = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        CALevent events[2];
        double start = seconds();
        for (int i = 0; i < count; i++) {
            events[i] = jobs[i]->start(jobs[i]);
            if (jobs[i]->gpu)
                CHECK(calCtxFlush(jobs[i]->gpu->context));
        }
        for (int i = 0; i < count; i++)
            if (jobs[i]->gpu)
                gpu_wait(jobs[i]->gpu, events[i]);
        best = fmin(best, seconds() - start);
    }
    return best;
}

/* Scales the job until it takes about `target` seconds, and returns what it does take. Fixed costs
 * make a tiny job look slow, so each guess errs low until the job is long. */
static double calibrate(job *j, double target)
{
    j->units = 1;
    double time = time_jobs(j, NULL);
    for (int guess = 0; guess < 8 && fabs(time / target - 1) > 0.04; guess++) {
        uint64_t units = (uint64_t)fmax(1, round((double)j->units * fmin(target / time, 1000)));
        if (units == j->units)
            break;
        j->units = units;
        time = time_jobs(j, NULL);
    }
    return time;
}

static double compare(const char *title, job *first, job *second)
{
    double a = time_jobs(first, NULL), b = time_jobs(second, NULL);
    double together = time_jobs(first, second);
    printf("%-28s %8.2f %9.2f %11.2f %6.2f\n", title, a * 1e3, b * 1e3, together * 1e3,
           together / (a + b));
    return together / (a + b);
}

static job kernel_job(const gpu *on, CALuint groups, double length)
{
    job j = {.start = start_kernel, .gpu = on, .kernel = busy_create(on, groups)};
    calibrate(&j, length);
    return j;
}

static job copy_job(const gpu *on, buffer from, buffer to, const uint32_t *words)
{
    buffer_write(from, words);
    return (job){.start = start_copies, .gpu = on, .from = from, .to = to};
}

int main(int argc, char **argv)
{
    const argument size = {"each job's length in milliseconds", 10, 1, 1000};
    CALuint ms = example_start(argc, argv, size);
    gpu on = gpu_open(0), other = gpu_new_context(&on);

    const uint32_t *words = random_words(COPY_WORDS);
    job upload = copy_job(&on, buffer_remote(&on, CAL_FORMAT_UINT_4, COPY_WIDTH, COPY_ROWS),
                          buffer_2d(&on, CAL_FORMAT_UINT_4, COPY_WIDTH, COPY_ROWS), words);
    job download = copy_job(&on, buffer_2d(&on, CAL_FORMAT_UINT_4, COPY_WIDTH, COPY_ROWS),
                            buffer_remote(&on, CAL_FORMAT_UINT_4, COPY_WIDTH, COPY_ROWS), words);

    /* Copies come in the coarsest units, so the other jobs are fitted to them. */
    double length = calibrate(&upload, ms / 1e3);
    calibrate(&download, length);
    CALuint simds = on.attribs.numberOfSIMD;
    job whole = kernel_job(&on, simds, length);
    job half = kernel_job(&on, (simds + 1) / 2, length);
    job other_half = kernel_job(&other, (simds + 1) / 2, length);
    job host = {.start = do_host_work};
    calibrate(&host, length);

    printf("%-28s %8s %9s %11s %6s\n", "", "first ms", "second ms", "together ms", "ratio");
    double with_host = compare("kernel with host work", &whole, &host);
    double with_kernel = compare("two half-size kernels", &half, &other_half);
    double with_copy = compare("kernel with upload", &whole, &upload);
    double both_ways = compare("upload with download", &upload, &download);

    busy_verify(&whole.kernel);
    busy_verify(&half.kernel);
    busy_verify(&other_half.kernel);
    expect_words("the upload", buffer_read(upload.to), words, COPY_WORDS);
    expect_words("the download", buffer_read(download.to), words, COPY_WORDS);
    if (host.host_state != busy_jump(0, host.host_steps))
        fail("the host's own work is wrong");
    return example_finish("ratios: host %.2f, kernels %.2f, copy %.2f, both ways %.2f", with_host,
                          with_kernel, with_copy, both_ways);
}
