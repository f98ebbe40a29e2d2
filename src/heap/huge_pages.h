/* Large tables that are read at random spend much of their time on missed page translations. */
#ifndef INQUEST_HEAP_HUGE_PAGES_H
#define INQUEST_HEAP_HUGE_PAGES_H

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static inline void prefer_huge_pages(void *memory, size_t size) {
    size_t skipped = (uintptr_t)memory % (size_t)getpagesize();
    if (size >= 4 << 20)
        madvise((char *)memory - skipped, size + skipped, MADV_HUGEPAGE);
}

#endif
