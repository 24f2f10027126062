#include "hook.h"

#include "liberties.h"

#include <stdio.h>
#include <stdlib.h>

static _Atomic PFN_vkCreateShaderModule real_create;

static unsigned read_liberties(const char *text)
{
    static const char *const names[] = {"quotients", "roots",   "fma",      "denormals",
                                        "specials",  "domains", "integers", "memory"};
    unsigned taken = 0;
    while (text && *text) {
        size_t length = strcspn(text, ","), bit = 0;
        while (bit < COUNT_OF(names) &&
               (strlen(names[bit]) != length || memcmp(names[bit], text, length) != 0))
            bit++;
        if (bit == COUNT_OF(names)) {
            fprintf(stderr, "TEST_SHADERS: '%.*s' is not a liberty\n", (int)length, text);
            abort();
        }
        taken |= 1U << bit;
        text += length + (text[length] == ',');
    }
    return taken;
}

static word_list rewrite(editor *self, unsigned taken)
{
    spirv_id function = 0;
    bool has_label = false;
    for (const uint32_t *at = self->first, *next; at < self->end; at = next) {
        next = at + length_of(at);
        if (opcode_of(at) == SpvOpFunction) {
            function = at[2];
            has_label = false;
        }
        if (!function)
            continue;
        if (opcode_of(at) == SpvOpLabel && !has_label && taken & LIBERTY_MEMORY)
            next = poison_variables(self, at, function == self->entry);
        else if (!rewrite_float_operation(self, at, taken) &&
                 !(taken & LIBERTY_INTEGERS && rewrite_integer_operation(self, at)))
            add_copy_of(self, at);
        has_label |= opcode_of(at) == SpvOpLabel;
    }
    return editor_close(self);
}

static VkResult create_worse(VkDevice device, const VkShaderModuleCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkShaderModule *created)
{
    jmp_buf out_of_memory;
    if (setjmp(out_of_memory))
        abort();
    unsigned taken = read_liberties(getenv("TEST_SHADERS"));
    if (!taken)
        return real_create(device, info, allocator, created);
    arena memory = {.out_of_memory = &out_of_memory};
    editor original = editor_open(&memory, info->pCode, info->codeSize / sizeof(uint32_t));
    word_list words = rewrite(&original, taken);
    VkShaderModuleCreateInfo worse = *info;
    worse.pCode = words.items;
    worse.codeSize = words.count * sizeof(uint32_t);
    VkResult result = real_create(device, &worse, allocator, created);
    arena_free(&memory);
    return result;
}

PFN_vkVoidFunction worsen_shaders(const char *name, PFN_vkVoidFunction real)
{
    if (!real || strcmp(name, "vkCreateShaderModule") != 0)
        return real;
    real_create = (PFN_vkCreateShaderModule)real;
    return (PFN_vkVoidFunction)create_worse;
}
