#include "base/log.h"

#include "base/hash.h"
#include "base/options.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

/* Takes no lock, which another thread might hold at a fork. */
static bool is_news(const char *text)
{
    static _Atomic uint64_t shown[256]; /* hashes, up to the first 0 */
    uint64_t hash = hash_bytes(text, strlen(text)) | 1;
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        uint64_t found = shown[i];
        if (!found && atomic_compare_exchange_strong(&shown[i], &found, hash)) {
            if (i + 1 == COUNT_OF(shown))
                fputs("calvk: too many messages; the next is the last (CALVK_LOG=api shows every "
                      "call)\n",
                      stderr);
            return true;
        }
        if (found == hash)
            break;
    }
    return false;
}

bool log_enabled(log_level level)
{
    return level <= options_get()->log;
}

void log_message(log_level level, const char *format, ...)
{
    static const char *const prefixes[LOG_API + 1] = {"", "error: ", "warning: ", "", ""};
    if (!log_enabled(level))
        return;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (level > LOG_WARNING || is_news(text))
        fprintf(stderr, "calvk: %s%s\n", prefixes[level], text);
}
