/* What the files of libaticalcl share. */
#pragma once

#include "translate/image.h"

#include <calcl.h>

/* Puts the function's name before the error, logs it, and returns `result`. */
CALresult compiler_fail(const char *function, CALresult result);
/* The same for an argument that must not be null. */
CALresult compiler_fail_null(const char *function, const char *argument);

/* Gives the object's text, which lives until the object is freed. Fails for a stale handle. */
bool compiler_find_object(CALobject object, image_entry *entry);
/* Passes a heading and then the text to `log`, a line at a time. */
void compiler_list(const char *function, image_entry entry, CALLogFunction log);
