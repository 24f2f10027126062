/*
 * CAL_EXT_COUNTERS: measurements of the work that a context does between a begin and an end.
 * Part of calvk; MIT licence. Source- and binary-compatible with AMD's header of this name.
 */
#ifndef __CAL_EXT_COUNTER_H__
#define __CAL_EXT_COUNTER_H__

#include "cal_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef CALuint CALcounter;

typedef enum CALcountertypeEnum {
    CAL_COUNTER_IDLE = 0,                /* the share of the time that the GPU had no work, 0..1 */
    CAL_COUNTER_INPUT_CACHE_HIT_RATE = 1 /* accepted, but Vulkan cannot measure it */
} CALcountertype;

/* "calCtxCreateCounter" and "calCtxDestroyCounter" */
typedef CALresult(CALAPIENTRYP PFNCALCTXCREATECOUNTER)(CALcounter *counter, CALcontext context,
                                                       CALcountertype type);
typedef CALresult(CALAPIENTRYP PFNCALCTXDESTROYCOUNTER)(CALcontext context, CALcounter counter);

/* "calCtxBeginCounter", "calCtxEndCounter" and "calCtxGetCounter" */
typedef CALresult(CALAPIENTRYP PFNCALCTXBEGINCOUNTER)(CALcontext context, CALcounter counter);
typedef CALresult(CALAPIENTRYP PFNCALCTXENDCOUNTER)(CALcontext context, CALcounter counter);
typedef CALresult(CALAPIENTRYP PFNCALCTXGETCOUNTER)(CALfloat *value, CALcontext context,
                                                    CALcounter counter);

#ifdef __cplusplus
}
#endif

#endif
