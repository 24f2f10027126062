#include "tool/replay/contents.h"

#include "base/error.h"
#include "calls/calls.h"
#include "translate/format.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PAGE = 4096
};

static bool refuse_size(const contents *self)
{
    return error_set("out of memory for a copy of a resource of %u x %u elements", self->width,
                     self->height);
}

bool contents_lay_out(contents *self, uint32_t width, uint32_t height, uint32_t format,
                      bool is_callers)
{
    uint64_t pitch = is_callers ? width : round_up(width, CAL_PITCH_ALIGNMENT);
    *self = (contents){
        .width = width, .height = height, .pitch = (uint32_t)pitch, .format = (uint8_t)format};
    if (format >= FORMAT_COUNT || !width || !height || pitch > UINT32_MAX ||
        pitch * height > (PTRDIFF_MAX - PAGE) / formats[format].size)
        return error_set("there cannot be a resource of %u x %u elements in format %u", width,
                         height, format);
    self->size = (size_t)(pitch * height * formats[format].size);
    if (!is_callers)
        return true;
    self->block = calloc(1, self->size + PAGE);
    if (!self->block)
        return refuse_size(self);
    self->visible = (uint8_t *)self->block + -(uintptr_t)self->block % PAGE;
    return true;
}

void contents_free(contents *self)
{
    free(self->expected);
    free(self->block);
    *self = (contents){0};
}

static bool prepare(contents *self)
{
    if (!self->expected)
        self->expected = calloc(1, self->size);
    return self->expected || refuse_size(self);
}

static bool check_visible(const contents *self)
{
    return self->visible || error_set("the capture is damaged: it uses memory that is not mapped");
}

bool contents_expect(contents *self, uint64_t offset, const void *bytes, uint32_t size)
{
    if (offset > self->size || size > self->size - offset)
        return error_set("the capture is damaged: it has data beyond the end of a resource");
    if (!prepare(self))
        return false;
    memcpy(self->expected + offset, bytes, size);
    return true;
}

bool contents_write(contents *self, uint64_t offset, const void *bytes, uint32_t size)
{
    if (!check_visible(self) || !contents_expect(self, offset, bytes, size))
        return false;
    memcpy(self->visible + offset, bytes, size);
    return true;
}

static bool holds_doubles(const contents *self)
{
    const format_info *format = &formats[self->format];
    return self->format == CAL_FORMAT_FLOAT64_1 || self->format == CAL_FORMAT_FLOAT64_2 ||
           (self->taken_as == NUMBERS_AS_DOUBLES && format->kind <= FORMAT_RAW_INTEGER &&
            format->size % sizeof(double) == 0);
}

static bool holds_numbers(const contents *self)
{
    format_kind kind = formats[self->format].kind;
    return kind == FORMAT_RAW_FLOAT || holds_doubles(self) ||
           (kind == FORMAT_RAW_INTEGER && self->taken_as == NUMBERS_AS_FLOATS);
}

static size_t channel_size(const contents *self)
{
    return holds_doubles(self) ? sizeof(double) : MIN(formats[self->format].size, sizeof(uint32_t));
}

static uint64_t bits_at(const contents *self, const uint8_t *channel)
{
    uint64_t bits = 0;
    memcpy(&bits, channel, channel_size(self));
    return bits;
}

static double number_of(const contents *self, uint64_t bits)
{
    return holds_doubles(self) ? double_from_bits(bits) : (double)float_from_bits((uint32_t)bits);
}

static bool agree(const contents *self, uint64_t got, uint64_t wanted, double tolerance)
{
    if (got == wanted || tolerance == 0 || !holds_numbers(self))
        return got == wanted;
    double a = number_of(self, got);
    double b = number_of(self, wanted);
    if (!isfinite(a) || !isfinite(b))
        return isnan(a) && isnan(b);
    return fabs(a - b) <= tolerance * fmax(1, fmax(fabs(a), fabs(b)));
}

static void describe(const contents *self, size_t offset, char *text, size_t room)
{
    size_t element = offset / formats[self->format].size;
    unsigned long long got = bits_at(self, self->visible + offset);
    unsigned long long wanted = bits_at(self, self->expected + offset);
    char numbers[80] = "";
    if (holds_numbers(self)) {
        int digits = holds_doubles(self) ? 17 : 9;
        snprintf(numbers, sizeof numbers, " (%.*g, not %.*g)", digits, number_of(self, got), digits,
                 number_of(self, wanted));
    }
    snprintf(text, room, "element %zu,%zu has 0x%llx, not 0x%llx%s", element % self->pitch,
             element / self->pitch, got, wanted, numbers);
}

bool contents_compare(contents *self, double tolerance, uint64_t *differing, char *first,
                      size_t room)
{
    *differing = 0;
    if (!check_visible(self) || !prepare(self))
        return false;
    if (!memcmp(self->visible, self->expected, self->size))
        return true;
    size_t element_size = formats[self->format].size;
    for (size_t start = 0; start < self->size; start += element_size) {
        for (size_t at = start; at < start + element_size; at += channel_size(self)) {
            if (agree(self, bits_at(self, self->visible + at), bits_at(self, self->expected + at),
                      tolerance))
                continue;
            if (!(*differing)++)
                describe(self, at, first, room);
            break;
        }
    }
    memcpy(self->visible, self->expected, self->size);
    return true;
}
