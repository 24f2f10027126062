#include "base/maths.h"

#include <math.h>

double maths_fma(double a, double b, double c)
{
    return fma(a, b, c);
}

double maths_angle(float radians)
{
    return radians;
}
