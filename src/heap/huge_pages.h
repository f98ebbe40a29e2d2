/* Large tables that are read at random spend much of their time on missed page translations. */
#ifndef INQUEST_HEAP_HUGE_PAGES_H
#define INQUEST_HEAP_HUGE_PAGES_H

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CACHE_LINE = 64,
    HUGE_PAGE = 2 << 20,
};

static inline void prefer_huge_pages(void *memory, size_t size) {
    size_t skipped = (uintptr_t)memory % (size_t)getpagesize();
    if (size >= HUGE_PAGE)
        madvise((char *)memory - skipped, size + skipped, MADV_HUGEPAGE);
}

/* The kernel aligns a mapping to huge pages only if its size is a multiple of theirs. */
static inline size_t pages_size(size_t size) {
    return size < HUGE_PAGE ? size : (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

/* As realloc(), but the memory starts at a page, and what is new of it is zero. */
static inline void *pages_resize(void *old, size_t old_size, size_t size) {
    size = pages_size(size);
    void *pages =
        old ? mremap(old, pages_size(old_size), size, MREMAP_MAYMOVE)
            : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        g_error("out of memory");
    prefer_huge_pages(pages, size);
    return pages;
}

static inline void pages_free(void *pages, size_t size) {
    munmap(pages, pages_size(size));
}

#endif
