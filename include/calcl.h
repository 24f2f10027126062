/*
 * The CAL compiler (libaticalcl): IL text to objects, objects to images. It needs no GPU.
 * Part of calvk; MIT licence. Source- and binary-compatible with AMD's header of this name.
 */
#ifndef __CALCL_H__
#define __CALCL_H__

#include "cal.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CALlanguageEnum {
    CAL_LANGUAGE_IL = 1
} CALlanguage;

typedef enum CALCLprogramTypeEnum {
    CAL_PROGRAM_TYPE_PS = 0,
    CAL_PROGRAM_TYPE_CS = 1
} CALCLprogramType;

/* Receives a listing piece by piece. */
typedef void (*CALLogFunction)(const char *text);

CALAPI CALresult CALAPIENTRY calclGetVersion(CALuint *major, CALuint *minor, CALuint *imp);
/* The cause of this thread's latest failure; for bad IL, with its line and column. Never null. */
CALAPI const CALchar *CALAPIENTRY calclGetErrorString(void);

/* ---- Objects ---- */

CALAPI CALresult CALAPIENTRY calclCompile(CALobject *object, CALlanguage language,
                                          const CALchar *source, CALtarget target);
/* Takes Radeon machine assembly, which calvk cannot run. */
CALAPI CALresult CALAPIENTRY calclAssembleObject(CALobject *object, CALCLprogramType type,
                                                 const CALchar *source, CALtarget target);
CALAPI void CALAPIENTRY calclDisassembleObject(const CALobject *object, CALLogFunction log);
CALAPI CALresult CALAPIENTRY calclFreeObject(CALobject object);

/* ---- Images ---- */

/* Bundles one kernel, compiled for one or more targets. The objects may then be freed. */
CALAPI CALresult CALAPIENTRY calclLink(CALimage *image, CALobject *objects, CALuint count);
/* Turn an image into bytes, which calImageRead turns back. */
CALAPI CALresult CALAPIENTRY calclImageGetSize(CALuint *size, CALimage image);
CALAPI CALresult CALAPIENTRY calclImageWrite(CALvoid *bytes, CALuint size, CALimage image);
CALAPI void CALAPIENTRY calclDisassembleImage(CALimage image, CALLogFunction log);
CALAPI CALresult CALAPIENTRY calclFreeImage(CALimage image);

#ifdef __cplusplus
}
#endif

#endif
