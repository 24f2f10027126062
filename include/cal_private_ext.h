/*
 * Those of AMD's private extensions that calvk supports. No other header includes this one,
 * because many programs declare what they need of it themselves.
 * Part of calvk; MIT licence. Source- and binary-compatible with AMD's header of this name.
 */
#ifndef __CAL_PRIVATE_EXT_H__
#define __CAL_PRIVATE_EXT_H__

#include "cal_ext.h"
#include "cal_ext_counter.h"
#include "cal_private.h"
#include "calcl.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Cast these to CALextid for calExtGetProc. */
typedef enum calPrivateExtidEnum {
    CAL_PRIVATE_EXT_SAMPLER_PARAM = 0x8002,
    CAL_PRIVATE_EXT_DOMAIN_PARAMS = 0x8003,
    CAL_PRIVATE_EXT_SYNC_OBJECT = 0x8009,
    CAL_PRIVATE_EXT_EXTENDED_RUNPROGRAMGRID = 0x800C,
    CAL_PRIVATE_EXT_ATOMIC_COUNTER = 0x8011,
    CAL_PRIVATE_EXT_EXTENDED_RUNPROGRAMGRID_CB_OFFSET = 0x8014
} calPrivateExtid;

/* ---- CAL_PRIVATE_EXT_SAMPLER_PARAM ---- */

/* "calCtxSetSamplerParameter" */
typedef CALresult(CALAPIENTRYP PFNCALSETSAMPLERPARAMETER)(CALcontext context, CALname sampler,
                                                          CALsamplerParameter parameter,
                                                          CALvoid *values);

/* ---- CAL_PRIVATE_EXT_SYNC_OBJECT: waiting without a polling loop ---- */

typedef enum CALwaitTypeEnum {
    CAL_WAIT_LOW_CPU_UTILIZATION = 0,
    CAL_WAIT_POLLING = 1
} CALwaitType;

/* "calCtxWaitForEvents" returns when all the events have finished. flags is a CALwaitType. */
typedef CALresult(CALAPIENTRYP PFNCALCTXWAITFOREVENTS)(CALcontext context, CALevent *events,
                                                       CALuint count, CALuint flags);

/* ---- CAL_PRIVATE_EXT_EXTENDED_RUNPROGRAMGRID: more settings for a launch ---- */

#define CAL_MAX_CONSTANT_BUFFERS 16

/* In CALprogramGrid.flags: the grid is the first member of a CALprogramGridExtended. */
typedef enum CALprogramGridFlagsPrivateEnum {
    CAL_RUNPROGRAMGRID_EXTENDED_STRUCTURE = 0x40000000
} CALprogramGridFlagsPrivate;

/* In extendedFlags: which of the members after it are set. */
typedef enum CALprogramGridExtendedFlagsPrivateEnum {
    CAL_RUNPROGRAMGRID_EXTENDED_SET_LOCAL_SIZE = 1,
    CAL_RUNPROGRAMGRID_EXTENDED_MEMORY_USAGE = 2,
    CAL_RUNPROGRAMGRID_EXTENDED_CONSTANT_BUFFER_OFFSET = 4,
    CAL_RUNPROGRAMGRID_EXTENDED_PARTIAL_GRID_BLOCK = 8
} CALprogramGridExtendedFlagsPrivate;

typedef struct CALmemusageRec {
    CALmem *mem;
    CALuint memCount;
} CALmemusage;

typedef struct CALprogramGridExtendedRec {
    CALprogramGrid programGrid;
    CALuint struct_size;
    CALuint extendedFlags;
    CALuint localSize;                           /* of the LDS */
    CALmemusage *memUsage;                       /* the memory that the launch touches */
    CALuint cbOffsets[CAL_MAX_CONSTANT_BUFFERS]; /* where each cb# starts in its resource */
    CALdomain3D partialGridBlock;                /* threads in the last group of each axis */
} CALprogramGridExtended;

/* ---- CAL_PRIVATE_EXT_ATOMIC_COUNTER: the counters behind append and consume ---- */

#define CAL_MAX_ATOMIC_COUNTER 11

typedef enum CalAtomicCounterSyncModeEnum {
    CalAtomicCounterSyncWrite = 0,
    CalAtomicCounterSyncRead = 1
} CalAtomicCounterSyncMode;

/* "calReadAtomicCounter" and "calWriteAtomicCounter" */
typedef CALresult(CALAPIENTRYP PFNCALREADATOMICCOUNTER)(CALdevice device, CALuint index,
                                                        CALuint *value);
typedef CALresult(CALAPIENTRYP PFNCALWRITEATOMICCOUNTER)(CALdevice device, CALuint index,
                                                         CALuint value);

/* "calBindAtomicCounter" pairs a counter with memory; "calSyncAtomicCounter" copies between them.
 */
typedef CALresult(CALAPIENTRYP PFNCALBINDATOMICCOUNTER)(CALcontext context, CALuint index,
                                                        CALmem mem);
typedef CALresult(CALAPIENTRYP PFNCALSYNCATOMICCOUNTER)(CALevent *event, CALcontext context,
                                                        CALuint index,
                                                        CalAtomicCounterSyncMode mode);

#ifdef __cplusplus
}
#endif

#endif
