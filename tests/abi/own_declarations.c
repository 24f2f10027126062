/* Programs declare the private extensions that they use, so the ordinary headers must not. */
#include <cal.h>
#include <cal_ext.h>
#include <cal_ext_counter.h>
#include <calcl.h>

#if !defined(__CAL_H__) || defined(__CAL_PRIVATE_EXT_H__)
#error Programs test these include guards.
#endif

typedef enum calPrivateExtidEnum {
    CAL_PRIVATE_EXT_SYNC_OBJECT = 0x8009
} calPrivateExtid;
typedef enum CALwaitTypeEnum {
    CAL_WAIT_POLLING = 1
} CALwaitType;
typedef CALresult(CALAPIENTRYP PFNCALCTXWAITFOREVENTS)(CALcontext, CALevent *, CALuint, CALuint);

/* They also keep extension functions in variables of the same names. */
extern PFNCALCTXWAITFOREVENTS calCtxWaitForEvents;
extern PFNCALCTXCREATECOUNTER calCtxCreateCounter;
extern PFNCALRESCREATE2D calResCreate2D;
