#include "driver_queues.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    MAX_QUEUES = 4 * FAKE_FAMILIES * FAKE_QUEUES_IN_FAMILY
};

typedef struct submission {
    struct submission *next;
    VkSemaphore wait, signal;
    uint64_t wait_value, signal_value;
    VkCommandBuffer commands;
} submission;

typedef struct fake_queue {
    VkDevice device;
    VkQueue real;
    submission *first, *last;
} fake_queue;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static fake_queue queues[MAX_QUEUES];
static PFN_vkQueueSubmit real_submit;

VkQueue fake_queue_get(VkDevice device, VkQueue real)
{
    pthread_mutex_lock(&lock);
    fake_queue *queue = queues;
    while (queue->device)
        queue++;
    *queue = (fake_queue){.device = device, .real = real};
    pthread_mutex_unlock(&lock);
    return (VkQueue)queue;
}

void fake_queue_hold(VkQueue handle, const VkSubmitInfo *info, PFN_vkQueueSubmit submit)
{
    const VkTimelineSemaphoreSubmitInfo *values = info->pNext;
    submission *held = calloc(1, sizeof *held);
    if (!held ||
        (info->waitSemaphoreCount | info->signalSemaphoreCount | info->commandBufferCount) > 1)
        abort();
    if (info->waitSemaphoreCount) {
        held->wait = *info->pWaitSemaphores;
        held->wait_value = *values->pWaitSemaphoreValues;
    }
    if (info->signalSemaphoreCount) {
        held->signal = *info->pSignalSemaphores;
        held->signal_value = *values->pSignalSemaphoreValues;
    }
    if (info->commandBufferCount)
        held->commands = *info->pCommandBuffers;
    fake_queue *queue = (fake_queue *)handle;
    pthread_mutex_lock(&lock);
    real_submit = submit;
    *(queue->first ? &queue->last->next : &queue->first) = held;
    queue->last = held;
    pthread_mutex_unlock(&lock);
}

static fake_queue *find_signal(VkSemaphore semaphore, uint64_t most)
{
    for (fake_queue *queue = queues; queue < queues + MAX_QUEUES; queue++) {
        for (const submission *held = queue->first; held; held = held->next) {
            if (held->signal == semaphore && held->signal_value <= most)
                return queue;
        }
    }
    return NULL;
}

static void run_until(VkSemaphore semaphore, uint64_t value);

static void run_first(fake_queue *queue)
{
    submission *held = queue->first;
    queue->first = held->next;
    if (held->wait)
        run_until(held->wait, held->wait_value);
    VkTimelineSemaphoreSubmitInfo values = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .waitSemaphoreValueCount = held->wait != VK_NULL_HANDLE,
        .pWaitSemaphoreValues = &held->wait_value,
        .signalSemaphoreValueCount = held->signal != VK_NULL_HANDLE,
        .pSignalSemaphoreValues = &held->signal_value,
    };
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .pNext = &values,
        .waitSemaphoreCount = values.waitSemaphoreValueCount,
        .pWaitSemaphores = &held->wait,
        .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
        .commandBufferCount = held->commands != NULL,
        .pCommandBuffers = &held->commands,
        .signalSemaphoreCount = values.signalSemaphoreValueCount,
        .pSignalSemaphores = &held->signal,
    };
    if (real_submit(queue->real, 1, &info, VK_NULL_HANDLE) != VK_SUCCESS)
        abort();
    free(held);
}

static void run_until(VkSemaphore semaphore, uint64_t value)
{
    for (fake_queue *queue; (queue = find_signal(semaphore, value));)
        run_first(queue);
}

void fake_queues_run_until(VkSemaphore semaphore, uint64_t value)
{
    pthread_mutex_lock(&lock);
    run_until(semaphore, value);
    pthread_mutex_unlock(&lock);
}

void fake_queues_step(VkSemaphore semaphore)
{
    pthread_mutex_lock(&lock);
    fake_queue *queue = find_signal(semaphore, UINT64_MAX);
    if (queue)
        run_first(queue);
    pthread_mutex_unlock(&lock);
}

void fake_queues_run_all(VkDevice device)
{
    pthread_mutex_lock(&lock);
    for (fake_queue *queue = queues; queue < queues + MAX_QUEUES; queue++) {
        while (queue->device == device && queue->first)
            run_first(queue);
    }
    pthread_mutex_unlock(&lock);
}

void fake_queues_forget(VkDevice device)
{
    pthread_mutex_lock(&lock);
    for (fake_queue *queue = queues; queue < queues + MAX_QUEUES; queue++) {
        if (queue->device == device)
            *queue = (fake_queue){0};
    }
    pthread_mutex_unlock(&lock);
}
