/*
 * Flags of the core functions that AMD kept out of cal.h.
 * Part of calvk; MIT licence. Source- and binary-compatible with AMD's header of this name.
 */
#ifndef __CAL_PRIVATE_H__
#define __CAL_PRIVATE_H__

#include "cal.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For calResMap. */
typedef enum CALresmapflagsEnum {
    CAL_RESMAP_READWRITE = 0,
    CAL_RESMAP_READ = 1,
    CAL_RESMAP_WRITE = 2
} CALresmapflags;

/* For calMemCopy. */
typedef enum CALmemcopyflagsEnum {
    CAL_MEMCOPY_DEFAULT = 0,
    CAL_MEMCOPY_SYNC = 1,
    CAL_MEMCOPY_ASYNC = 2
} CALmemcopyflags;

#ifdef __cplusplus
}
#endif

#endif
