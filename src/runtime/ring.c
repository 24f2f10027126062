#include "runtime/stream.h"
#include "runtime/vector.h"

enum {
    CHUNK_BYTES = 4 * RING_MAX_PIECE,
    UNIFORM_BYTES = KERNEL_MAX_PARAMETERS * 4,
    CROWDED_CHUNKS = 16,
};

typedef struct ring_chunk {
    struct ring_chunk *next;
    memory_range range;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    uint64_t last_batch;
} ring_chunk;

static void destroy_chunk(gpu_device *device, ring_chunk *chunk)
{
    device->vk.vkDestroyDescriptorPool(device->handle, chunk->pool, NULL);
    memory_free(device, &chunk->range);
    free(chunk);
}

static bool describe_chunk(gpu_device *device, ring_chunk *chunk)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){type, 1},
    };
    if (!DEVICE_CREATE(device, vkCreateDescriptorPool, &pool, &chunk->pool, "pass constants"))
        return false;
    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = chunk->pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &device->set_layout,
    };
    if (!device_check(device,
                      device->vk.vkAllocateDescriptorSets(device->handle, &set, &chunk->set),
                      "pass constants"))
        return false;
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = chunk->set,
        .descriptorCount = 1,
        .descriptorType = type,
        .pBufferInfo =
            &(VkDescriptorBufferInfo){chunk->range.buffer, chunk->range.offset, UNIFORM_BYTES},
    };
    device->vk.vkUpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
    return true;
}

static ring_chunk *create_chunk(gpu_device *device)
{
    /* The descriptor of the last piece reaches past the chunk's end. */
    const uint64_t size = CHUNK_BYTES + UNIFORM_BYTES;
    ring_chunk *chunk = heap_allocate(sizeof *chunk);
    if (!chunk)
        return NULL;
    if (memory_allocate(device, MEMORY_UPLOAD, size, MEMORY_GRAIN, &chunk->range) &&
        describe_chunk(device, chunk))
        return chunk;
    destroy_chunk(device, chunk);
    return NULL;
}

static bool is_full(const stream *self)
{
    return !self->ring.current || self->ring.current->next->last_batch > self->retired;
}

static bool advance(stream *self)
{
    upload_ring *ring = &self->ring;
    if (is_full(self)) {
        ring_chunk *chunk = create_chunk(self->device);
        if (!chunk)
            return false;
        chunk->next = ring->current ? ring->current->next : chunk;
        ring->current = ring->current ? ring->current : chunk;
        ring->current->next = chunk;
        ring->chunk_count++;
    }
    ring->current = ring->current->next;
    ring->used = 0;
    return true;
}

bool ring_upload(stream *self, const void *bytes, uint32_t size, ring_piece *piece)
{
    upload_ring *ring = &self->ring;
    if ((!ring->current || ring->used + size > CHUNK_BYTES) && !advance(self))
        return false;
    ring_chunk *chunk = ring->current;
    chunk->last_batch = self->recording->number;
    *piece = (ring_piece){
        .memory = {chunk->range.address + ring->used, chunk->range.host + ring->used},
        .buffer = chunk->range.buffer,
        .buffer_offset = chunk->range.offset + ring->used,
        .set = chunk->set,
        .offset = ring->used,
    };
    memcpy(piece->memory.host, bytes, size);
    ring->used += (uint32_t)round_up(size, MEMORY_GRAIN);
    return true;
}

bool ring_is_crowded(const stream *self)
{
    return self->ring.chunk_count >= CROWDED_CHUNKS && is_full(self);
}

void ring_destroy(stream *self)
{
    ring_chunk *chunk = self->ring.current;
    for (uint32_t i = 0; i < self->ring.chunk_count; i++) {
        ring_chunk *next = chunk->next;
        destroy_chunk(self->device, chunk);
        chunk = next;
    }
}
