/* What the files of libaticalcl share. */
#pragma once

#include "translate/image.h"

#include <calcl.h>

/* Puts the function's name before the error, logs it, and returns `result`. */
CALresult compiler_fail(const char *function, CALresult result);
/* The same for an argument that must not be null. */
CALresult compiler_fail_null(const char *function, const char *argument);

/* Gives an image of the object as it is now, for the caller to free. The result is BAD_HANDLE for a
 * stale handle, and ERROR if the program has changed the object in a way that cannot be followed.
 */
CALresult compiler_read_object(CALobject object, void **image);
/* Passes a heading and then the text to `log`, a line at a time. */
void compiler_list(const char *function, image_entry entry, CALLogFunction log);
