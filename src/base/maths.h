/* The functions of <math.h> that not every C library gets right. */
#pragma once

/* a * b + c, rounded once. */
double maths_fma(double a, double b, double c);
/* An angle with the same sine and cosine, for which the C library's are accurate. */
double maths_angle(float radians);
