/*
 * What calvk adds to CAL. Ask calExtGetProc for each function by name, so that the program still
 * loads with AMD's library.
 * Part of calvk; MIT licence.
 */
#ifndef CALVK_H
#define CALVK_H

#include "cal_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Cast this to CALextid for calExtSupported and calExtGetProc. */
typedef enum CALVKextidEnum {
    CALVK_EXT_PEER_COPY = 0x1F01
} CALVKextid;

/*
 * "calvkMemCopyPeer" is calMemCopy between two contexts, which may be on different devices. It
 * follows the work already issued on both resources, and may wait for the source's. The event
 * belongs to the destination's context. flags must be 0.
 */
typedef CALresult(CALAPIENTRYP PFNCALVKMEMCOPYPEER)(CALevent *event, CALcontext source_context,
                                                    CALmem source, CALcontext destination_context,
                                                    CALmem destination, CALuint flags);

/* What CAL_COUNTER_INPUT_CACHE_HIT_RATE always reads: Vulkan cannot measure it. */
#define CALVK_COUNTER_UNMEASURED (-1.0f)

#ifdef __cplusplus
}
#endif

#endif
