/*
 * How to ask the compiler for its extensions. calvk's has none.
 * Part of calvk; MIT licence. Source- and binary-compatible with AMD's header of this name.
 */
#ifndef __CALCL_EXT_H__
#define __CALCL_EXT_H__

#include "calcl.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CALCLextidEnum {
    CALCL_EXT_XXXX = 0x1001
} CALCLextid;

typedef CALvoid *CALCLextproc;

CALAPI CALresult CALAPIENTRY calclExtSupported(CALCLextid extension);
CALAPI CALresult CALAPIENTRY calclExtGetProc(CALCLextproc *proc, CALCLextid extension,
                                             const CALchar *name);

#ifdef __cplusplus
}
#endif

#endif
