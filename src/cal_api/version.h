/* The CAL that both libraries claim to be. Programs refuse others: caldgemm fails on 2.0. */
#pragma once

enum {
    CAL_VERSION_MAJOR = 1,
    CAL_VERSION_MINOR = 4,
    CAL_VERSION_IMPLEMENTATION = 1848,
};
