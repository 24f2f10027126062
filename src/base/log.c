#include "base/log.h"

#include "base/hash.h"
#include "base/options.h"
#include "base/thread.h"

#include <stdarg.h>
#include <stdio.h>

static struct {
    mutex lock;
    uint64_t hashes[256];
    size_t count;
} shown;

static bool is_news(const char *text)
{
    uint64_t hash = hash_bytes(text, strlen(text));
    mutex_lock(&shown.lock);
    bool news = shown.count < COUNT_OF(shown.hashes);
    for (size_t i = 0; news && i < shown.count; i++)
        news = shown.hashes[i] != hash;
    if (news) {
        shown.hashes[shown.count++] = hash;
        if (shown.count == COUNT_OF(shown.hashes))
            fputs("calvk: too many messages; the next is the last (CALVK_LOG=api shows every "
                  "call)\n",
                  stderr);
    }
    mutex_unlock(&shown.lock);
    return news;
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
