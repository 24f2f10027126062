/*
 * The CAL runtime (libaticalrt): devices, memory, contexts, modules and launches.
 * Part of calvk; MIT licence. Source- and binary-compatible with AMD's header of this name.
 *
 * Every function that returns a CALresult leaves the reason for a failure in calGetErrorString().
 * Widths, heights and pitches count elements, never bytes.
 */
/* Programs test for this guard by name. */
#ifndef __CAL_H__
#define __CAL_H__

#ifdef __cplusplus
#define CALAPI
#else
#define CALAPI extern
#endif

#ifdef _WIN32
#define CALAPIENTRY __stdcall
#else
#define CALAPIENTRY
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Scalars and handles ---- */

typedef void CALvoid;
typedef char CALchar;
typedef float CALfloat;
typedef double CALdouble;

typedef signed char CALbyte;
typedef short CALshort;
typedef int CALint;
typedef long CALlong;

typedef unsigned char CALubyte;
typedef unsigned short CALushort;
typedef unsigned int CALuint;
typedef unsigned long CALulong;

/* C89 and C++98 lack `long long`, but their compilers have it. */
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wlong-long"
#endif
typedef long long CALint64;
typedef unsigned long long CALuint64;
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

typedef enum CALbooleanEnum {
    CAL_FALSE = 0,
    CAL_TRUE = 1
} CALboolean;

/* A valid handle is never 0. */
typedef CALuint CALdevice;   /* an open GPU */
typedef CALuint CALresource; /* a block of memory */
typedef CALuint CALcontext;  /* a queue of work on one device */
typedef CALuint CALmem;      /* one context's view of a resource */
typedef CALuint CALmodule;   /* an image loaded into a context */
typedef CALuint CALfunc;     /* a module's entry point */
typedef CALuint CALname;     /* one of a module's inputs or outputs */
typedef CALuint CALevent;    /* a queued launch or copy */

typedef struct CALobjectRec *CALobject; /* a compiled kernel */
typedef struct CALimageRec *CALimage;   /* linked objects, ready to load */

#define CAL_EVENT_INVALID 0

typedef enum CALresultEnum {
    CAL_RESULT_OK = 0,
    CAL_RESULT_ERROR = 1,
    CAL_RESULT_INVALID_PARAMETER = 2,
    CAL_RESULT_NOT_SUPPORTED = 3,
    CAL_RESULT_ALREADY = 4,         /* there was nothing left to do */
    CAL_RESULT_NOT_INITIALIZED = 5, /* called outside calInit ... calShutdown */
    CAL_RESULT_BAD_HANDLE = 6,
    CAL_RESULT_BAD_NAME_TYPE = 7,
    CAL_RESULT_PENDING = 8, /* the event has not finished */
    CAL_RESULT_BUSY = 9,    /* the resource is still in use */
    CAL_RESULT_WARNING = 10
} CALresult;

/* ---- Element formats ---- */

/*
 * The last digit is the number of channels. Kernels see every 32- and 64-bit channel as raw bits.
 * Narrower UNORM and SNORM channels appear as floats in 0..1 and -1..1, and narrower UNSIGNED and
 * SIGNED ones as 32-bit integers.
 */
typedef enum CALformatEnum {
    CAL_FORMAT_FLOAT16_1 = 44,
    CAL_FORMAT_FLOAT16_2 = 45,
    CAL_FORMAT_FLOAT16_4 = 46,
    CAL_FORMAT_FLOAT32_1 = 11,
    CAL_FORMAT_FLOAT32_2 = 12,
    CAL_FORMAT_FLOAT32_4 = 13,
    CAL_FORMAT_FLOAT64_1 = 14,
    CAL_FORMAT_FLOAT64_2 = 15,

    CAL_FORMAT_UNSIGNED_INT8_1 = 23,
    CAL_FORMAT_UNSIGNED_INT8_2 = 24,
    CAL_FORMAT_UNSIGNED_INT8_4 = 25,
    CAL_FORMAT_UNSIGNED_INT16_1 = 29,
    CAL_FORMAT_UNSIGNED_INT16_2 = 30,
    CAL_FORMAT_UNSIGNED_INT16_4 = 31,
    CAL_FORMAT_UNSIGNED_INT32_1 = 35,
    CAL_FORMAT_UNSIGNED_INT32_2 = 36,
    CAL_FORMAT_UNSIGNED_INT32_4 = 37,

    CAL_FORMAT_SIGNED_INT8_1 = 26,
    CAL_FORMAT_SIGNED_INT8_2 = 27,
    CAL_FORMAT_SIGNED_INT8_4 = 28,
    CAL_FORMAT_SIGNED_INT16_1 = 32,
    CAL_FORMAT_SIGNED_INT16_2 = 33,
    CAL_FORMAT_SIGNED_INT16_4 = 34,
    CAL_FORMAT_SIGNED_INT32_1 = 38,
    CAL_FORMAT_SIGNED_INT32_2 = 39,
    CAL_FORMAT_SIGNED_INT32_4 = 40,

    CAL_FORMAT_UNORM_INT8_1 = 0,
    CAL_FORMAT_UNORM_INT8_2 = 1,
    CAL_FORMAT_UNORM_INT8_4 = 2,
    CAL_FORMAT_UNORM_INT10_3 = 43,
    CAL_FORMAT_UNORM_INT16_1 = 3,
    CAL_FORMAT_UNORM_INT16_2 = 4,
    CAL_FORMAT_UNORM_INT16_4 = 5,
    CAL_FORMAT_UNORM_INT32_1 = 16,
    CAL_FORMAT_UNORM_INT32_2 = 17,
    CAL_FORMAT_UNORM_INT32_4 = 6,
    CAL_FORMAT_UNORM_SHORT_555 = 42,
    CAL_FORMAT_UNORM_SHORT_565 = 41,

    CAL_FORMAT_SNORM_INT8_1 = 18,
    CAL_FORMAT_SNORM_INT8_2 = 19,
    CAL_FORMAT_SNORM_INT8_4 = 7,
    CAL_FORMAT_SNORM_INT16_1 = 8,
    CAL_FORMAT_SNORM_INT16_2 = 9,
    CAL_FORMAT_SNORM_INT16_4 = 10,
    CAL_FORMAT_SNORM_INT32_1 = 20,
    CAL_FORMAT_SNORM_INT32_2 = 21,
    CAL_FORMAT_SNORM_INT32_4 = 22,

    /* Other names for the formats above. */
    CAL_FORMAT_32BIT_TYPELESS = CAL_FORMAT_UNSIGNED_INT32_1,
    CAL_FORMAT_BYTE_1 = CAL_FORMAT_SNORM_INT8_1,
    CAL_FORMAT_BYTE_2 = CAL_FORMAT_SNORM_INT8_2,
    CAL_FORMAT_BYTE_4 = CAL_FORMAT_SNORM_INT8_4,
    CAL_FORMAT_DOUBLE_1 = CAL_FORMAT_FLOAT64_1,
    CAL_FORMAT_DOUBLE_2 = CAL_FORMAT_FLOAT64_2,
    CAL_FORMAT_FLOAT_1 = CAL_FORMAT_FLOAT32_1,
    CAL_FORMAT_FLOAT_2 = CAL_FORMAT_FLOAT32_2,
    CAL_FORMAT_FLOAT_4 = CAL_FORMAT_FLOAT32_4,
    CAL_FORMAT_INT_1 = CAL_FORMAT_SNORM_INT32_1,
    CAL_FORMAT_INT_2 = CAL_FORMAT_SNORM_INT32_2,
    CAL_FORMAT_INT_4 = CAL_FORMAT_SNORM_INT32_4,
    CAL_FORMAT_SHORT_1 = CAL_FORMAT_SNORM_INT16_1,
    CAL_FORMAT_SHORT_2 = CAL_FORMAT_SNORM_INT16_2,
    CAL_FORMAT_SHORT_4 = CAL_FORMAT_SNORM_INT16_4,
    CAL_FORMAT_UBYTE_1 = CAL_FORMAT_UNORM_INT8_1,
    CAL_FORMAT_UBYTE_2 = CAL_FORMAT_UNORM_INT8_2,
    CAL_FORMAT_UBYTE_4 = CAL_FORMAT_UNORM_INT8_4,
    CAL_FORMAT_UINT_1 = CAL_FORMAT_UNORM_INT32_1,
    CAL_FORMAT_UINT_2 = CAL_FORMAT_UNORM_INT32_2,
    CAL_FORMAT_UINT_4 = CAL_FORMAT_UNORM_INT32_4,
    CAL_FORMAT_USHORT_1 = CAL_FORMAT_UNORM_INT16_1,
    CAL_FORMAT_USHORT_2 = CAL_FORMAT_UNORM_INT16_2,
    CAL_FORMAT_USHORT_4 = CAL_FORMAT_UNORM_INT16_4,
    CAL_FORMAT_LAST = CAL_FORMAT_FLOAT16_4
} CALformat;

typedef enum _CALdimensionEnum {
    CAL_DIM_BUFFER = 0,
    CAL_DIM_1D = 1,
    CAL_DIM_2D = 2,
    CAL_DIM_3D = 3,
    CAL_DIM_CUBEMAP = 4,
    CAL_DIM_1D_BUFFER = 5,
    CAL_DIM_1D_ARRAY = 6,
    CAL_DIM_2D_ARRAY = 7,
    CAL_DIM_FIRST = CAL_DIM_BUFFER,
    CAL_DIM_LAST = CAL_DIM_2D_ARRAY
} CALdimension;

/* ---- Library ---- */

CALAPI CALresult CALAPIENTRY calInit(void);
/* Also frees whatever the program left open. */
CALAPI CALresult CALAPIENTRY calShutdown(void);
CALAPI CALresult CALAPIENTRY calGetVersion(CALuint *major, CALuint *minor, CALuint *imp);
/* The cause of this thread's latest failure. Never null. */
CALAPI const CALchar *CALAPIENTRY calGetErrorString(void);

/* ---- Devices ---- */

/* The Radeon chip that a device presents itself as, or that a kernel is compiled for. */
typedef enum CALtargetEnum {
    CAL_TARGET_600 = 0,
    CAL_TARGET_610 = 1,
    CAL_TARGET_630 = 2,
    CAL_TARGET_670 = 3,
    CAL_TARGET_7XX = 4,
    CAL_TARGET_770 = 5,
    CAL_TARGET_710 = 6,
    CAL_TARGET_730 = 7,
    CAL_TARGET_CYPRESS = 8,
    CAL_TARGET_JUNIPER = 9,
    CAL_TARGET_REDWOOD = 10,
    CAL_TARGET_CEDAR = 11,
    CAL_TARGET_SUMO = 12,
    CAL_TARGET_SUPERSUMO = 13,
    CAL_TARGET_WRESTLER = 14,
    CAL_TARGET_CAYMAN = 15,
    CAL_TARGET_KAUAI = 16,
    CAL_TARGET_BARTS = 17,
    CAL_TARGET_TURKS = 18,
    CAL_TARGET_CAICOS = 19,
    CAL_TARGET_TAHITI = 20,
    CAL_TARGET_PITCAIRN = 21,
    CAL_TARGET_CAPEVERDE = 22,
    CAL_TARGET_DEVASTATOR = 23,
    CAL_TARGET_SCRAPPER = 24,
    CAL_TARGET_TIRAN = 25,
    CAL_TARGET_BONAIRE = 26,
    CAL_TARGET_LAST = CAL_TARGET_BONAIRE,

    /* The names in earlier SDKs. */
    CAL_TARGET_870 = CAL_TARGET_CYPRESS,
    CAL_TARGET_830 = CAL_TARGET_JUNIPER,
    CAL_TARGET_RESERVED0 = CAL_TARGET_SUMO,
    CAL_TARGET_RESERVED1 = CAL_TARGET_SUPERSUMO,
    CAL_TARGET_RESERVED2 = CAL_TARGET_KAUAI
} CALtarget;

typedef struct CALdeviceinfoRec {
    CALtarget target;
    CALuint maxResource1DWidth;
    CALuint maxResource2DWidth;
    CALuint maxResource2DHeight;
} CALdeviceinfo;

#define CAL_ASIC_INFO_MAX_LEN 128

/* Set struct_size before asking. Memory is in MiB and clocks are in MHz. */
typedef struct CALdeviceattribsRec {
    CALuint struct_size;
    CALtarget target;
    CALuint localRAM;
    CALuint uncachedRemoteRAM;
    CALuint cachedRemoteRAM;
    CALuint engineClock;
    CALuint memoryClock;
    CALuint wavefrontSize; /* threads that run in lock step */
    CALuint numberOfSIMD;
    CALboolean doublePrecision;
    CALboolean localDataShare;
    CALboolean globalDataShare;
    CALboolean globalGPR; /* shared registers */
    CALboolean computeShader;
    CALboolean memExport;      /* the global buffer, g[] */
    CALuint pitch_alignment;   /* calResCreate wants widths that are multiples of this */
    CALuint surface_alignment; /* and addresses that are multiples of this */
    CALuint numberOfUAVs;
    CALboolean bUAVMemExport;
    CALboolean b3dProgramGrid; /* grids may have height and depth */
    CALuint numberOfShaderEngines;
    CALuint targetRevision;
    CALuint totalVisibleHeap;
    CALuint totalInvisibleHeap;
    CALuint totalDirectHeap;
    CALuint totalCoherentHeap;
    CALuint totalRemoteSharedHeap;
    CALuint totalCachedRemoteSharedHeap;
    CALuint pciTopologyInformation;
    CALchar boardName[CAL_ASIC_INFO_MAX_LEN];
    CALboolean vectorBufferInstructionAddr64;
    CALboolean memRandomAccessTargetInstructions;
    CALboolean asyncDispatchSupported;
} CALdeviceattribs;

/* Free memory in MiB. Set struct_size before asking. */
typedef struct CALdevicestatusRec {
    CALuint struct_size;
    CALuint availLocalRAM;
    CALuint availUncachedRemoteRAM;
    CALuint availCachedRemoteRAM;
    CALuint availVisibleHeap;
    CALuint availInvisibleHeap;
    CALuint availDirectHeap;
    CALuint availCoherentHeap;
    CALuint availRemoteSharedHeap;
    CALuint availCachedRemoteSharedHeap;
    CALuint largestBlockVisibleHeap;
    CALuint largestBlockInvisibleHeap;
    CALuint largestBlockRemoteHeap;
    CALuint largestBlockCachedRemoteHeap;
    CALuint largestBlockDirectHeap;
    CALuint largestBlockCoherentHeap;
    CALuint largestBlockRemoteSharedHeap;
    CALuint largestBlockCachedRemoteSharedHeap;
} CALdevicestatus;

/* An ordinal runs from 0 to the count less one. Only the status needs an open device. */
CALAPI CALresult CALAPIENTRY calDeviceGetCount(CALuint *count);
CALAPI CALresult CALAPIENTRY calDeviceGetInfo(CALdeviceinfo *info, CALuint ordinal);
CALAPI CALresult CALAPIENTRY calDeviceGetAttribs(CALdeviceattribs *attribs, CALuint ordinal);
CALAPI CALresult CALAPIENTRY calDeviceOpen(CALdevice *device, CALuint ordinal);
CALAPI CALresult CALAPIENTRY calDeviceGetStatus(CALdevicestatus *status, CALdevice device);
CALAPI CALresult CALAPIENTRY calDeviceClose(CALdevice device);

/* ---- Resources ---- */

typedef enum CALresallocflagsEnum {
    CAL_RESALLOC_GLOBAL_BUFFER = 1, /* rows lie one after another, as g[] and UAVs need */
    CAL_RESALLOC_CACHEABLE = 2      /* host memory that is fast for the CPU to read */
} CALresallocflags;

/* Local resources live in the GPU's memory. */
CALAPI CALresult CALAPIENTRY calResAllocLocal1D(CALresource *resource, CALdevice device,
                                                CALuint width, CALformat format, CALuint flags);
CALAPI CALresult CALAPIENTRY calResAllocLocal2D(CALresource *resource, CALdevice device,
                                                CALuint width, CALuint height, CALformat format,
                                                CALuint flags);

/* Remote resources live in the host's memory, where all the listed devices can reach them. */
CALAPI CALresult CALAPIENTRY calResAllocRemote1D(CALresource *resource, CALdevice *devices,
                                                 CALuint device_count, CALuint width,
                                                 CALformat format, CALuint flags);
CALAPI CALresult CALAPIENTRY calResAllocRemote2D(CALresource *resource, CALdevice *devices,
                                                 CALuint device_count, CALuint width,
                                                 CALuint height, CALformat format, CALuint flags);

/* CAL_RESULT_BUSY while a context holds a CALmem for the resource. */
CALAPI CALresult CALAPIENTRY calResFree(CALresource resource);

/* Gives the CPU access. Row y starts y * pitch elements after the pointer. Maps do not nest. */
CALAPI CALresult CALAPIENTRY calResMap(CALvoid **pointer, CALuint *pitch, CALresource resource,
                                       CALuint flags);
CALAPI CALresult CALAPIENTRY calResUnmap(CALresource resource);

/* ---- Contexts ---- */

CALAPI CALresult CALAPIENTRY calCtxCreate(CALcontext *context, CALdevice device);
/* Also releases the context's modules and mems. */
CALAPI CALresult CALAPIENTRY calCtxDestroy(CALcontext context);

CALAPI CALresult CALAPIENTRY calCtxGetMem(CALmem *mem, CALcontext context, CALresource resource);
CALAPI CALresult CALAPIENTRY calCtxReleaseMem(CALcontext context, CALmem mem);
/* Binds memory to a name of a module until further notice. Mem 0 unbinds. */
CALAPI CALresult CALAPIENTRY calCtxSetMem(CALcontext context, CALname name, CALmem mem);

/* ---- Images and modules ---- */

/* What a kernel declares and uses. This structure's layout differs between SDK releases. */
typedef struct CALfuncInfoRec {
    CALuint maxScratchRegsNeeded;
    CALuint numSharedGPRUser;
    CALuint numSharedGPRTotal;
    CALboolean eCsSetupMode;
    CALuint numThreadPerGroup;
    CALuint numThreadPerGroupX;
    CALuint numThreadPerGroupY;
    CALuint numThreadPerGroupZ;
    CALuint totalNumThreadGroup;
    CALuint numWavefrontPerSIMD;
    CALboolean isMaxNumWavePerSIMD;
    CALboolean setBufferForNumGroup;
    CALuint wavefrontSize;
    CALuint numGPRsAvailable;
    CALuint numGPRsUsed;
    CALuint LDSSizeAvailable;
    CALuint LDSSizeUsed;
    CALuint stackSizeAvailable;
    CALuint stackSizeUsed;
    CALuint numSGPRsAvailable;
    CALuint numSGPRsUsed;
    CALuint numVGPRsAvailable;
    CALuint numVGPRsUsed;
} CALfuncInfo;

/* Makes an image from the bytes that calclImageWrite gave. */
CALAPI CALresult CALAPIENTRY calImageRead(CALimage *image, const CALvoid *bytes, CALuint size);
CALAPI CALresult CALAPIENTRY calImageFree(CALimage image);

/* The image may be freed as soon as it is loaded. */
CALAPI CALresult CALAPIENTRY calModuleLoad(CALmodule *module, CALcontext context, CALimage image);
CALAPI CALresult CALAPIENTRY calModuleUnload(CALcontext context, CALmodule module);
/* The only entry is "main". */
CALAPI CALresult CALAPIENTRY calModuleGetEntry(CALfunc *func, CALcontext context, CALmodule module,
                                               const CALchar *entry);
/* Looks up an input "i0", an output "o0", constants "cb0", a UAV "uav0" or the buffer "g[]". */
CALAPI CALresult CALAPIENTRY calModuleGetName(CALname *name, CALcontext context, CALmodule module,
                                              const CALchar *variable);
CALAPI CALresult CALAPIENTRY calModuleGetFuncInfo(CALfuncInfo *info, CALcontext context,
                                                  CALmodule module, CALfunc func);

/* ---- Launches, copies and events ---- */

/* The rectangle of its outputs that a pixel kernel computes, one thread for each element. */
typedef struct CALdomainRec {
    CALuint x;
    CALuint y;
    CALuint width;
    CALuint height;
} CALdomain;

typedef struct CALdomain3DRec {
    CALuint width;
    CALuint height;
    CALuint depth;
} CALdomain3D;

/* One launch of a compute kernel. */
typedef struct CALprogramGridRec {
    CALfunc func;
    CALdomain3D gridBlock; /* threads in a group, as the kernel declares them */
    CALdomain3D gridSize;  /* groups, not threads */
    CALuint flags;
} CALprogramGrid;

/* Launches that run in order under one event, and keep LDS and shared registers between them. */
typedef struct CALprogramGridArrayRec {
    CALprogramGrid *gridArray;
    CALuint num;
    CALuint flags;
} CALprogramGridArray;

/* These four queue their work and return. The first is for il_ps, the next two for il_cs. */
CALAPI CALresult CALAPIENTRY calCtxRunProgram(CALevent *event, CALcontext context, CALfunc func,
                                              const CALdomain *domain);
CALAPI CALresult CALAPIENTRY calCtxRunProgramGrid(CALevent *event, CALcontext context,
                                                  CALprogramGrid *grid);
CALAPI CALresult CALAPIENTRY calCtxRunProgramGridArray(CALevent *event, CALcontext context,
                                                       CALprogramGridArray *grids);
CALAPI CALresult CALAPIENTRY calMemCopy(CALevent *event, CALcontext context, CALmem source,
                                        CALmem destination, CALuint flags);

/* Starts the queued work, without waiting for it. */
CALAPI CALresult CALAPIENTRY calCtxFlush(CALcontext context);
/* Flushes too, then answers CAL_RESULT_OK or CAL_RESULT_PENDING. */
CALAPI CALresult CALAPIENTRY calCtxIsEventDone(CALcontext context, CALevent event);

#ifdef __cplusplus
}
#endif

#endif
