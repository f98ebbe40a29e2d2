#include "support/capped.h"

#if defined(__SANITIZE_ADDRESS__)
#define SANITIZED 1
#elif defined(__has_feature)
#define SANITIZED __has_feature(address_sanitizer)
#else
#define SANITIZED 0
#endif

enum {
    SANITIZER_SLOWDOWN = 10,
    SANITIZER_GROWTH = 3
};

/* ASan reserves terabytes of data, so there it has to watch the memory itself. */
words capping(caps limits) {
    unsigned seconds = limits.cpu_seconds * (SANITIZED ? SANITIZER_SLOWDOWN : 1);
    words time = WORDS("prlimit", "--core=0", text_of("--cpu=%u", seconds));
    if (!SANITIZED)
        return concat_words(time, WORDS(text_of("--data=%zu", (size_t)limits.megabytes << 20)));
    const char *options = text_of(
        "ASAN_OPTIONS=%s:abort_on_error=1:quarantine_size_mb=16:hard_rss_limit_mb=%u:"
        "max_allocation_size_mb=%u",
        g_getenv("ASAN_OPTIONS") ?: "", limits.megabytes * SANITIZER_GROWTH, limits.megabytes);
    return concat_words(time, WORDS("env", options));
}
