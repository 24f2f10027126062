/* Which adapters become devices, and in what order. */
#include "base/error.h"
#include "base/log.h"
#include "base/options.h"
#include "runtime/adapter.h"

#include <ctype.h>

/* Lower is better. */
static int rank(const adapter *candidate)
{
    if (candidate->profile.facts.on_cpu)
        return 2;
    return candidate->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 0 : 1;
}

/* One GPU may have two drivers installed. Some drivers give two like cards one UUID, and some give
 * none. */
static bool is_same_gpu(const adapter *a, const adapter *b)
{
    static const uint8_t none[VK_UUID_SIZE];
    return a->driver_id != b->driver_id && !memcmp(a->uuid, b->uuid, VK_UUID_SIZE) &&
           memcmp(a->uuid, none, VK_UUID_SIZE) != 0;
}

/* One that the table of drivers lists is better, and otherwise the first. */
static bool has_better_driver(const adapter *found, uint32_t count, const adapter *candidate)
{
    for (const adapter *other = found; other < found + count; other++) {
        bool listed = other->profile.listed;
        if (!*other->facts.refusal && is_same_gpu(other, candidate) &&
            (listed == candidate->profile.listed ? other < candidate : listed))
            return true;
    }
    return false;
}

static uint32_t choose_by_default(adapter *found, uint32_t count, adapter **chosen)
{
    uint32_t taken = 0;
    for (int wanted = 0; wanted <= 2; wanted++) {
        for (uint32_t i = 0; i < count; i++) {
            if (*found[i].facts.refusal || rank(&found[i]) != wanted || (wanted == 2 && taken) ||
                has_better_driver(found, count, &found[i]))
                continue;
            chosen[taken++] = &found[i];
            if (wanted == 2)
                log_warning("no usable hardware GPU was found, so kernels run on the CPU with %s. "
                            "Set CALVK_DEVICES=%u to choose it and silence this",
                            found[i].facts.name, i);
        }
    }
    if (!taken)
        error_set("no Vulkan device is usable: %s is refused because %s. Update its driver, or "
                  "install lavapipe (Debian: mesa-vulkan-drivers); calvk info lists all devices",
                  found[0].facts.name, found[0].facts.refusal);
    return taken;
}

static bool contains(const char *name, const char *part, size_t length)
{
    for (; *name; name++) {
        size_t same = 0;
        while (same < length &&
               tolower((unsigned char)name[same]) == tolower((unsigned char)part[same]))
            same++;
        if (same == length)
            return true;
    }
    return false;
}

/* One or two digits are an index; more, as in 4090, are part of a name. */
static bool matches(const adapter *candidate, const char *item, size_t length)
{
    if (length > 2 || strspn(item, "0123456789") < length)
        return contains(candidate->facts.name, item, length);
    int index = length == 1 ? item[0] - '0' : (item[0] - '0') * 10 + item[1] - '0';
    return candidate->facts.index == (uint32_t)index;
}

static adapter *choose_item(adapter *found, uint32_t count, const char *item, size_t length)
{
    const adapter *refused = NULL;
    for (uint32_t i = 0; length && i < count; i++) {
        if (!matches(&found[i], item, length))
            continue;
        if (!*found[i].facts.refusal)
            return &found[i];
        refused = &found[i];
    }
    if (refused) {
        error_set("CALVK_DEVICES asks for %s, which is refused because %s", refused->facts.name,
                  refused->facts.refusal);
        return NULL;
    }
    error_set("CALVK_DEVICES asks for '%.*s', and no Vulkan device has that number or name. "
              "Choose among:",
              (int)length, item);
    for (uint32_t i = 0; i < count; i++)
        error_set("%s%s %u (%s)", error_text(), i ? "," : "", i, found[i].facts.name);
    return NULL;
}

uint32_t adapters_choose(adapter *found, uint32_t count, adapter *chosen[GPU_MAX_ADAPTERS])
{
    const char *item = options_get()->devices;
    if (!*item)
        return choose_by_default(found, count, chosen);
    for (uint32_t taken = 0; taken < GPU_MAX_ADAPTERS; taken++) {
        item += strspn(item, " \t");
        size_t end = strcspn(item, ",");
        size_t length = end;
        while (length && isspace((unsigned char)item[length - 1]))
            length--;
        chosen[taken] = choose_item(found, count, item, length);
        if (!chosen[taken])
            return 0;
        if (!item[end])
            return taken + 1;
        item += end + 1;
    }
    error_set("CALVK_DEVICES lists more than the limit of %d devices", GPU_MAX_ADAPTERS);
    return 0;
}
