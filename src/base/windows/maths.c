/* MinGW's fma rounds twice, and its sine knows only 66 bits of pi. */
#include "base/maths.h"

#include "base/util.h"

#include <math.h>

__extension__ typedef __float128 quad;

/* The product is exact in a quad. Making an inexact sum odd keeps it off a double's ties. */
double maths_fma(double a, double b, double c)
{
    quad product = (quad)a * b, sum = product + c;
    quad c_part = sum - product, lost = (product - (sum - c_part)) + (c - c_part);
    uint64_t words[2];
    memcpy(words, &sum, sizeof words);
    if ((lost < 0 || lost > 0) && words[0] % 2 == 0) {
        if ((lost < 0) == (sum < 0))
            words[0]++;
        else
            words[1] -= words[0]-- == 0;
    }
    memcpy(&sum, words, sizeof sum);
    return (double)sum;
}

/* Each part of 1 / 2pi has 28 bits, so a double holds its product with a float exactly. */
double maths_angle(float radians)
{
    static const double parts[] = {0x28be60dp-28,  0xb939105p-56,  0x4a7f09dp-84,  0x5f47d4dp-112,
                                   0x377036dp-140, 0x8a5664fp-168, 0x10e4107p-196, 0xf9458eap-224};
    if (!isfinite(radians) || fabsf(radians) < 1024)
        return radians;
    quad turns = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        turns += fmod(radians * parts[i], 1);
    return (double)(turns - round((double)turns)) * (2 * M_PI);
}
