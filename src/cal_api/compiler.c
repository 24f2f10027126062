/* libaticalcl: its version, errors and extensions. */
#include "cal_api/compiler.h"

#include "base/error.h"
#include "base/library.h"
#include "base/log.h"
#include "base/options.h"

#include <calcl_ext.h>

CALresult compiler_fail(const char *function, CALresult result)
{
    error_set("%s: %s", function, error_text());
    log_error("%s", error_text());
    return result;
}

CALresult compiler_fail_null(const char *function, const char *argument)
{
    error_set("%s is null", argument);
    return compiler_fail(function, CAL_RESULT_INVALID_PARAMETER);
}

CALresult CALAPIENTRY calclGetVersion(CALuint *major, CALuint *minor, CALuint *imp)
{
    if (!major || !minor || !imp)
        return compiler_fail_null(__func__, "a pointer for the version");
    const uint32_t *version = options_get()->cal_version;
    *major = version[0];
    *minor = version[1];
    *imp = version[2];
    return CAL_RESULT_OK;
}

/* Programs often ask the compiler about a failure of the runtime's. */
const CALchar *CALAPIENTRY calclGetErrorString(void)
{
    typedef const CALchar *CALAPIENTRY error_getter(void);
    if (*error_text())
        return error_text();
    error_getter *runtime = (error_getter *)library_find_loaded("aticalrt", "calGetErrorString");
    return runtime ? runtime() : "No Error";
}

/* Programs probe for extensions, so their absence is not logged. */
CALresult CALAPIENTRY calclExtSupported(CALCLextid extension)
{
    error_set("the compiler has no extension 0x%x", (unsigned)extension);
    return CAL_RESULT_NOT_SUPPORTED;
}

CALresult CALAPIENTRY calclExtGetProc(CALCLextproc *proc, CALCLextid extension, const CALchar *name)
{
    if (!proc)
        return compiler_fail_null(__func__, "the pointer for the function");
    *proc = NULL;
    return name ? calclExtSupported(extension) : compiler_fail_null(__func__, "the name");
}
