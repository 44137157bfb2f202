#include "store/image.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/prefetch.h"
#include "base/safe_text.h"

/* A screen touches thousands of scattered pages. If the index is not in memory, the kernel would
 * read all around each. So it is told not to, until a stretch has had a few pages read one by
 * one. Those that were asked for together do not count: they are a screen's. */
enum {
    STRETCH_PAGES = 128,
    PAGES_BEFORE_READING_ALL = 6,
    TRIED_ONE_IN = 8
};

/* The kernel's pages may be larger than those that are checked. */
struct system_pages {
    void *start;
    size_t size;
};

static struct system_pages system_pages_of(const struct image *image, place at, size_t size)
{
    size_t before = (size_t)at % (size_t)getpagesize();
    union {
        const uint8_t *readable;
        void *advised;
    } start = {image->mapped.data + at - before};
    return (struct system_pages){start.advised,
                                 before + MIN(size, image->mapped.size - (size_t)at)};
}

static void advise(const struct image *image, place at, size_t size, int advice)
{
    struct system_pages pages = system_pages_of(image, at, size);
    madvise(pages.start, pages.size, advice);
}

static bool is_in_memory(const struct image *image, place at)
{
    unsigned char state;
    return mincore(system_pages_of(image, at, 1).start, 1, &state) != 0 || (state & 1);
}

static void ask_for(const struct image *image, place at, size_t size)
{
    advise(image, at, size, MADV_WILLNEED);
    for (size_t page = (size_t)at / CHECKED_PAGE_SIZE;
         page * CHECKED_PAGE_SIZE < MIN(at + size, image->mapped.size); page++)
        atomic_compare_exchange_strong(&image->pages[page], &(unsigned char){PAGE_UNREAD},
                                       PAGE_ASKED_FOR);
}

/* A disk gives pages four times as fast if they are asked for together. Asking doubles the cost of
 * those that are in memory, so a few are tried first. */
void image_prefetch(const struct image *image, const place *places, size_t count, size_t size)
{
    bool is_on_disk = false;
    for (size_t i = 0, unread = 0; i < count; i++) {
        if (places[i] >= image->mapped.size)
            continue;
        if (!image->pages ||
            image_page_state(image, places[i] / CHECKED_PAGE_SIZE) == PAGE_CHECKED) {
            prefetch_ahead(image->mapped.data, (size_t)places[i]);
            continue;
        }
        if (!is_on_disk && unread++ % TRIED_ONE_IN == 0)
            is_on_disk = !is_in_memory(image, places[i]);
        if (is_on_disk)
            ask_for(image, places[i], size);
    }
}

static void read_ahead_if_dense(const struct image *image, size_t page)
{
    size_t first = page - page % STRETCH_PAGES;
    place far_off = MIN((page ^ STRETCH_PAGES / 2) * CHECKED_PAGE_SIZE, image->mapped.size - 1);
    if (atomic_fetch_add_explicit(&image->read_in_stretch[page / STRETCH_PAGES], 1,
                                  memory_order_relaxed) == PAGES_BEFORE_READING_ALL &&
        !is_in_memory(image, far_off))
        advise(image, first * CHECKED_PAGE_SIZE, (size_t)STRETCH_PAGES * CHECKED_PAGE_SIZE,
               MADV_WILLNEED);
}

bool image_map(struct image *image, struct file file, uint64_t size, struct error *error)
{
    if (size != (size_t)size)
        return FAIL(error, "the index is too large for a 32-bit program");
    void *mapped = mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, file.descriptor, 0);
    if (mapped == MAP_FAILED)
        return FAIL_ERRNO(error, "cannot map the index");
    *image = (struct image){.mapped = {mapped, (size_t)size}, .file_size = (size_t)size};
    return true;
}

static bool map_path(struct image *image, const char *path, uint64_t size, struct error *error)
{
    struct file file = {open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC)};
    struct stat status;
    bool mapped = false;
    if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0)
        error_set_errno(error, "cannot open %s", path);
    else if ((uint64_t)status.st_size != size)
        error_set(error, "%s has changed size", path);
    else
        mapped = image_map(image, file, size, error);
    file_close(&file);
    return mapped;
}

static bool check_page(const struct image *image, size_t page)
{
    uint32_t kept;
    memcpy(&kept, image->mapped.data + image->mapped.size + page * sizeof kept, sizeof kept);
    uint32_t hash = page_hash((const char *)image->mapped.data + page * CHECKED_PAGE_SIZE);
    bool whole = page_checksum(hash, page, image->salt) == kept;
    atomic_store_explicit(&image->pages[page], whole ? PAGE_CHECKED : PAGE_UNREAD,
                          memory_order_relaxed);
    return whole;
}

bool image_open(struct image *image, const char *path, uint64_t size, uint64_t salt, place needed,
                struct error *error)
{
    if (!map_path(image, path, size, error))
        return false;
    size_t pages = image->file_size / (CHECKED_PAGE_SIZE + sizeof(uint32_t));
    image->mapped.size = pages * CHECKED_PAGE_SIZE;
    image->path = string_printf("%s", path);
    image->salt = salt;
    image->pages = NEW_ARRAY(atomic_uchar, pages);
    size_t from = (size_t)MIN(needed, size);
    image->read_in_stretch = NEW_ARRAY(atomic_uchar, pages / STRETCH_PAGES + 1);
    advise(image, 0, from - from % CHECKED_PAGE_SIZE, MADV_RANDOM);
    for (size_t page = from / CHECKED_PAGE_SIZE; page < pages; page++) {
        if (!check_page(image, page)) {
            image_finish(image);
            return FAIL(error, "the index is damaged");
        }
    }
    return true;
}

bool image_save(const char *path, struct buffer *pages, uint64_t salt, struct error *error)
{
    for (size_t page = 0, count = pages->size / CHECKED_PAGE_SIZE; page < count; page++) {
        uint32_t sum = page_checksum(page_hash(pages->data + page * CHECKED_PAGE_SIZE), page, salt);
        buffer_add(pages, (struct text){(const char *)&sum, sizeof sum});
    }
    char *draft = string_printf("%s.XXXXXX", path);
    struct file file = {mkostemp(draft, O_CLOEXEC)};
    bool saved = (file.descriptor >= 0 || FAIL_ERRNO(error, "cannot create %s", draft)) &&
                 file_write(file, 0, buffer_bytes(pages), error) &&
                 (rename(draft, path) == 0 || FAIL_ERRNO(error, "cannot create %s", path));
    if (!saved && file.descriptor >= 0)
        unlink(draft);
    file_close(&file);
    free(draft);
    return saved;
}

void image_require_page(const struct image *image, size_t page)
{
    if (image_page_state(image, page) == PAGE_UNREAD)
        read_ahead_if_dense(image, page);
    if (check_page(image, page))
        return;
    struct error error;
    struct buffer message = {0};
    if (unlink(image->path) == 0)
        error_set(
            &error,
            "stopped: the index was damaged and has been removed; run ttv again to rebuild it");
    else
        error_set(&error, "stopped: the index %s is damaged; try 'ttv cache clear'", image->path);
    safe_text_add(&message, text_from(error.text), KEEP_NO_CONTROLS);
    exit_with_message(buffer_string(&message));
}

void image_finish(struct image *image)
{
    union {
        const uint8_t *readable;
        void *owned;
    } mapping = {image->mapped.data};
    if (mapping.owned)
        munmap(mapping.owned, image->file_size);
    buffer_finish(&image->held);
    free(image->path);
    free(image->pages);
    free(image->read_in_stretch);
    *image = (struct image){0};
}
