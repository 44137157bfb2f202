#include "store/index_file.h"

#include <fcntl.h>

#include "base/memory.h"
#include "store/store.h"

enum {
    WRITE_SIZE = 512 * 1024,
    HASHES_IN_MEMORY = 16 * 1024
};

static void align(struct index_file *index)
{
    buffer_repeat(&index->pending, 0, (size_t)(-(index->written + index->pending.size) % 8));
}

void index_file_init(struct index_file *index, struct file file, struct folder folder)
{
    *index = (struct index_file){.folder = folder,
                                 .file = file,
                                 .own_pool = pool_create(0, NULL),
                                 .hashes = scratch_in(folder)};
    index->pool = index->own_pool;
    pthread_mutex_init(&index->appending, NULL);
    buffer_add(&index->pending, TEXT("ttvindex")); /* so that nothing is at place 0 */
}

void index_file_finish(struct index_file *index)
{
    pool_wait(index->pool, &index->writing);
    pool_destroy(index->own_pool);
    buffer_finish(&index->pending);
    buffer_finish(&index->leaving);
    pthread_mutex_destroy(&index->appending);
    buffer_finish(&index->last_page);
    scratch_finish(&index->hashes);
    buffer_finish(&index->latest_hashes);
    file_close(&index->file);
}

void index_file_close_between_uses(struct index_file *index)
{
    file_close(&index->file);
}

void index_file_start_thread(struct index_file *index)
{
    pool_destroy(index->own_pool);
    index->pool = index->own_pool = pool_create(1, NULL);
}

void index_file_use_pool(struct index_file *index, struct pool *pool)
{
    pool_wait(index->pool, &index->writing);
    index->pool = pool ? pool : index->own_pool;
}

/* If it cannot be opened, its use fails. */
static struct file begin_use(const struct index_file *index)
{
    if (index->file.descriptor >= 0)
        return index->file;
    char *path = store_columns_path(index->folder.path);
    struct file file = {open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC)};
    free(path);
    return file;
}

static void end_use(const struct index_file *index, struct file file)
{
    if (index->file.descriptor < 0)
        file_close(&file);
}

static void hash_pages(struct index_file *index, struct text text)
{
    struct buffer *last = &index->last_page;
    while (last->size + text.size >= CHECKED_PAGE_SIZE) {
        size_t taken = CHECKED_PAGE_SIZE - last->size;
        if (last->size)
            buffer_add(last, (struct text){text.data, taken});
        uint32_t hash = page_hash(last->size ? last->data : text.data);
        buffer_add(&index->latest_hashes, (struct text){(const char *)&hash, sizeof hash});
        index->salt = map_key(index->salt, hash);
        last->size = 0;
        text = text_skip(text, taken);
    }
    buffer_add(last, text);
    if (index->latest_hashes.size < HASHES_IN_MEMORY)
        return;
    if (!index->failed &&
        !scratch_append(&index->hashes, buffer_bytes(&index->latest_hashes), &index->error))
        index->failed = true;
    index->latest_hashes.size = 0;
}

static void write_out(struct index_file *index, place at, struct text text)
{
    struct file file = begin_use(index);
    if (!index->failed &&
        !folder_write(index->folder, file, at, text_as_bytes(text), &index->error))
        index->failed = true;
    end_use(index, file);
}

static void write_leaving(struct task *task)
{
    struct index_file *index = CONTAINER_OF(task, struct index_file, writing);
    hash_pages(index, buffer_text(&index->leaving));
    write_out(index, index->leaving_at, buffer_text(&index->leaving));
}

/* Lets go of `appending` before it writes, so that others can go on. */
static void flush_and_unlock(struct index_file *index)
{
    buffer_repeat(&index->pending, 0,
                  BLOCK_SPARE); /* the last block may be read before more comes */
    align(index);
    pool_wait(index->pool, &index->writing);
    SWAP(index->pending, index->leaving);
    index->pending.size = 0;
    index->leaving_at = index->written;
    index->written += index->leaving.size;
    index->writing.run = write_leaving;
    pool_start(index->pool, &index->writing);
    pthread_mutex_unlock(&index->appending);
    if (!pool_worker_count(index->pool))
        pool_wait(index->pool, &index->writing);
}

static void flush(struct index_file *index)
{
    pthread_mutex_lock(&index->appending);
    flush_and_unlock(index);
    pool_wait(index->pool, &index->writing);
}

static place append(struct index_file *index, struct bytes bytes, bool aligned)
{
    pthread_mutex_lock(&index->appending);
    if (aligned)
        align(index);
    place at = index->written + index->pending.size;
    buffer_add(&index->pending, bytes_as_text(bytes));
    if (index->pending.size >= WRITE_SIZE && !index->holding)
        flush_and_unlock(index);
    else
        pthread_mutex_unlock(&index->appending);
    return at;
}

place index_file_append(struct index_file *index, struct bytes bytes)
{
    return append(index, bytes, false);
}

place index_file_append_block(struct index_file *index, const int64_t *values, uint32_t rows,
                              column_id columns)
{
    uint8_t block[BLOCK_MAX_SIZE];
    return append(index, (struct bytes){block, block_pack(values, rows, columns, block)}, false);
}

place index_file_append_aligned(struct index_file *index, const void *items, size_t size)
{
    return append(index, (struct bytes){items, size}, true);
}

void index_file_read(struct index_file *index, place at, size_t size, struct buffer *out)
{
    out->size = 0;
    pthread_mutex_lock(&index->appending);
    pool_wait(index->pool, &index->writing);
    if (at >= index->written) {
        struct text rest = text_skip(buffer_text(&index->pending), (size_t)(at - index->written));
        buffer_add(out, (struct text){rest.data, rest.size < size ? rest.size : size});
    } else if (!index->failed) {
        struct file file = begin_use(index);
        index->failed = !file_read(file, at, size, out, &index->error);
        end_use(index, file);
    }
    pthread_mutex_unlock(&index->appending);
}

void index_file_fail(struct index_file *index, const char *reason)
{
    pthread_mutex_lock(&index->appending);
    pool_wait(index->pool, &index->writing);
    if (!index->failed)
        error_set(&index->error, "%s", reason);
    index->failed = true;
    pthread_mutex_unlock(&index->appending);
}

/* Of the pages whose hashes are in `table`, which is at `offset` among all hashes. */
static void write_checksums(struct index_file *index, uint64_t offset, struct buffer *table)
{
    for (size_t at = 0; at < table->size && !index->failed; at += sizeof(uint32_t)) {
        uint32_t sum;
        memcpy(&sum, table->data + at, sizeof sum);
        sum = page_checksum(sum, (size_t)((offset + at) / sizeof sum), index->salt);
        memcpy(table->data + at, &sum, sizeof sum);
    }
    write_out(index, index->written + offset, buffer_text(table));
}

uint64_t index_file_complete(struct index_file *index)
{
    uint64_t size = index->written + index->pending.size + BLOCK_SPARE;
    buffer_repeat(&index->pending, 0, (size_t)(-size % CHECKED_PAGE_SIZE));
    flush(index);
    struct buffer *table = &index->leaving;
    for (uint64_t offset = 0; offset < index->hashes.size && !index->failed; offset += WRITE_SIZE) {
        size_t part = (size_t)MIN(index->hashes.size - offset, WRITE_SIZE);
        index->failed = !scratch_read(&index->hashes, offset, part, part, table, &index->error);
        write_checksums(index, offset, table);
    }
    write_checksums(index, index->hashes.size, &index->latest_hashes);
    index->written += index->hashes.size + index->latest_hashes.size;
    return index->salt;
}

void index_file_hold(struct index_file *index)
{
    flush(index);
    index->holding = true;
}

bool index_file_release(struct index_file *index, struct image *image, struct error *error)
{
    struct buffer held = index->pending;
    index->pending = (struct buffer){0};
    index->holding = false;
    if (index->failed)
        *error = index->error;
    if (index->failed || !image_map(image, index->file, index->written, error)) {
        buffer_finish(&held);
        return false;
    }
    image->held = held;
    return true;
}
