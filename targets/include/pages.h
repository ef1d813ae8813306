/* Memory that a case can protect. */
#pragma once

#include "case.h"

#include <sys/mman.h>
#include <unistd.h>

/* A whole number of pages on every target. */
#define LARGEST_PAGE (64L * 1024)

INLINE void *map_pages(long size, int protection)
{
    void *pages = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        _exit(1);
    return pages;
}

INLINE void protect_page(void *page, int protection)
{
    if (mprotect(page, LARGEST_PAGE, protection) != 0)
        _exit(1);
}
