#include "store/writer.h"

#include <fcntl.h>

#include "store/catalog_file.h"

enum {
    MAX_REMEMBERED_STRINGS = 1 << 19, /* 16 bytes a slot, and the table is kept half empty: 16 MB */
    MOST_NEW_STRING_BYTES = 64 << 10
};

struct store_writer *writer_create(struct folder folder, struct error *error)
{
    char *path = store_columns_path(folder.path);
    struct file file = {open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
    if (file.descriptor < 0)
        error_set_errno(error, "cannot create %s", path);
    free(path);
    return file.descriptor < 0 ? NULL : writer_create_in(file, folder);
}

/* The old queue must be empty. `thread` may be NULL. */
static void use_thread(struct store_writer *writer, struct lane_thread *thread)
{
    writer->thread = thread;
    writer->queue =
        thread ? lane_thread_queue(thread) : row_queue_in(writer->queued, COUNT_OF(writer->queued));
}

struct store_writer *writer_create_in(struct file file, struct folder folder)
{
    struct store_writer *writer = NEW(struct store_writer);
    writer->folder = text_duplicate(text_from(folder.path));
    writer->lanes = (struct lane_set){.budget = DEFAULT_LANE_BUDGET, .index = &writer->index};
    use_thread(writer, NULL);
    event_lanes_init(&writer->event_lanes, &writer->index);
    writer->catalog.overview = (struct overview){
        .start = NO_TIME, .end = NO_TIME, .tables = {{NO_ID, 0}, {NO_ID, 0}, {NO_ID, 0}}};
    index_file_init(&writer->index, file, (struct folder){writer->folder, folder.quota});
    writer_add_group(writer, GROUP_STORE);
    writer_string(writer, TEXT(""));
    return writer;
}

void writer_destroy(struct store_writer *writer)
{
    writer_stop_thread(writer);
    lane_set_finish(&writer->lanes);
    lane_set_finish(&writer->event_lanes);
    array_finish(&writer->drafts);
    map_finish(&writer->string_ids);
    buffer_finish(&writer->new_strings.text);
    catalog_finish(&writer->catalog);
    index_file_finish(&writer->index);
    free(writer->folder);
    free(writer);
}

void writer_start_thread(struct store_writer *writer)
{
    use_thread(writer, lane_thread_create(&writer->lanes));
    index_file_start_thread(&writer->index);
}

void writer_stop_thread(struct store_writer *writer)
{
    if (!writer->thread)
        return;
    lane_thread_wait(writer->thread, &writer->queue);
    lane_thread_destroy(writer->thread);
    use_thread(writer, NULL);
}

group_id writer_add_group(struct store_writer *writer, enum group_kind kind)
{
    if (writer->thread)
        return lane_thread_add_group(writer->thread, kind);
    array_push(&writer->lanes.groups, (struct lane_group){.kind = (uint8_t)kind});
    return (group_id)(writer->lanes.groups.count - 1);
}

static void add_draft(struct store_writer *writer, group_id group, lane_number lane,
                      const int64_t *values)
{
    struct draft_row draft = {.group = group, .lane = lane, .order = writer->drafts.count};
    memcpy(draft.row.values, values,
           lane_set_ensure(&writer->lanes, group, lane)->columns * sizeof *values);
    array_push(&writer->drafts, draft);
}

/* It is never a draft, and parks nothing. */
static void append_row(struct store_writer *writer, group_id group, lane_number lane,
                       const int64_t *values, nanos end)
{
    enum row_shape shape = writer_lane_shape(writer, group, lane);
    if (writer->thread)
        memcpy(writer_queue_row(writer, group, lane, shape), values,
               shape_columns(shape) * sizeof *values);
    else
        lane_set_append(&writer->lanes, group, lane, values, end);
}

void writer_append_slowly(struct store_writer *writer, group_id group, lane_number lane,
                          const int64_t *values, nanos end)
{
    if (writer->drafting) {
        add_draft(writer, group, lane, values);
        return;
    }
    nanos *noted = writer->thread ? lane_thread_make_end(writer->thread, group, lane) : NULL;
    if (noted) {
        *noted = end;
        append_row(writer, group, lane, values, end);
        return;
    }
    writer_stop_thread(writer);
    lane_set_append(&writer->lanes, group, lane, values, end);
    lane_set_trim(&writer->lanes);
}

void writer_empty_queue(struct store_writer *writer)
{
    struct row_queue *queue = &writer->queue;
    if (writer->thread)
        lane_thread_send(writer->thread, queue);
    else if (!writer->drafting)
        row_queue_append_to(queue, &writer->lanes);
    else
        each_queued_row(row, queue->first, queue->next)
            add_draft(writer, row->group, row->lane, row->values);
    queue->next = queue->first;
}

void writer_catch_up(struct store_writer *writer)
{
    if (writer->thread)
        lane_thread_wait(writer->thread, &writer->queue);
    else
        writer_empty_queue(writer);
}

static void write_new_strings(struct store_writer *writer)
{
    struct new_strings *strings = &writer->new_strings;
    if (!strings->count)
        return;
    place start = index_file_append(&writer->index, buffer_bytes(&strings->text));
    for (uint32_t i = 0; i < strings->count; i++) {
        strings->rows[i].place += (int64_t)start;
        append_row(writer, STORE_GROUP, LANE_STRINGS, &strings->rows[i].place, 0);
    }
    strings->count = 0;
    strings->text.size = 0;
}

string_id writer_string(struct store_writer *writer, struct text text)
{
    uint64_t hash = text_hash(text);
    string_id id = map_get(&writer->string_ids, hash);
    if (id != NO_ID)
        return id;

    struct new_strings *strings = &writer->new_strings;
    id = writer->string_count++;
    strings->rows[strings->count++] =
        (struct string_row){(int64_t)strings->text.size, (int64_t)text.size};
    buffer_add(&strings->text, text);
    buffer_add_char(&strings->text, '\0');
    if ((id + 1) % BLOCK_ROWS == 0 || strings->text.size >= MOST_NEW_STRING_BYTES)
        write_new_strings(writer);

    if (writer->string_ids.count >= MAX_REMEMBERED_STRINGS) {
        map_finish(&writer->string_ids);
        map_put(&writer->string_ids, text_hash(TEXT("")), 0);
    }
    map_put(&writer->string_ids, hash, id);
    return id;
}

uint32_t writer_add_extent(struct store_writer *writer, struct extent extent, uint32_t buffer)
{
    union row row = {.extent = {(int64_t)extent.offset, extent.stored_size, extent.size,
                                extent.codec, buffer, extent.checksum}};
    append_row(writer, STORE_GROUP, LANE_EXTENTS, row.values, 0);
    return writer->extent_count++;
}

static int compare_drafts(const void *left, const void *right)
{
    const struct draft_row *a = left, *b = right;
    return a->group != b->group ? COMPARE(a->group, b->group)
           : a->lane != b->lane ? COMPARE(a->lane, b->lane)
                                : COMPARE(a->order, b->order);
}

static void write_directory(struct store_writer *writer, struct overview *overview)
{
    INVARIANT(9, writer->drafting || writer->drafts.count == 0);
    INVARIANT(10, writer->queue.next == writer->queue.first);
    array_sort(&writer->drafts, compare_drafts);
    struct draft_queue drafts = {writer->drafts.items, .count = writer->drafts.count};
    size_t count = writer->lanes.groups.count;
    struct group_entry *entries = NEW_ARRAY(struct group_entry, 2 * count);
    for (group_id group = 0; group < count; group++) {
        entries[group] = EMPTY_GROUP;
        entries[count + group] = lane_set_seal(&writer->lanes, group, &drafts);
    }
    INVARIANT(9, drafts.next == drafts.count);
    event_lanes_seal(&writer->event_lanes, &writer->catalog, entries);
    overview->group_count = (uint32_t)count;
    overview->directory =
        index_file_append_aligned(&writer->index, entries, 2 * count * sizeof *entries);
    free(entries);
}

/* Groups the names by thread, keeping each thread's in the order in which they were added. */
static void index_names(struct catalog *catalog)
{
    struct thread_name *added =
        memory_duplicate(catalog->names.items, catalog->names.count, sizeof *added);
    uint32_t total = 0;
    array_each(thread, &catalog->threads)
        thread->name_count = 0;
    array_each(name, &catalog->names)
        catalog->threads.items[name->thread].name_count++;
    array_each(thread, &catalog->threads) {
        thread->first_name = total;
        total += thread->name_count;
        thread->name_count = 0;
    }
    for (size_t i = 0; i < catalog->names.count; i++) {
        struct thread *thread = &catalog->threads.items[added[i].thread];
        catalog->names.items[thread->first_name + thread->name_count++] = added[i];
    }
    free(added);
}

void writer_begin_snapshot(struct store_writer *writer)
{
    INVARIANT(9, !writer->drafting);
    writer_catch_up(writer);
    writer->drafting = true;
    writer->paused_thread = writer->thread;
    use_thread(writer, NULL);
}

struct store *writer_end_snapshot(struct store_writer *writer, struct error *error)
{
    struct catalog catalog;
    struct image image;
    INVARIANT(9, writer->drafting);
    writer_catch_up(writer);
    write_new_strings(writer);
    catalog_copy(&catalog, &writer->catalog);
    index_names(&catalog);
    catalog_make_lists(&catalog);
    index_file_hold(&writer->index);
    write_directory(writer, &catalog.overview);
    array_finish(&writer->drafts);
    writer->drafting = false;
    use_thread(writer, writer->paused_thread);
    if (writer->thread)
        lane_thread_resume(writer->thread);
    if (index_file_release(&writer->index, &image, error))
        return store_create(catalog, image, false, error);
    catalog_finish(&catalog);
    return NULL;
}

uint64_t writer_unwritten_size(const struct store_writer *writer)
{
    INVARIANT(11, !writer->thread);
    return writer->index.pending.size + writer->new_strings.text.size +
           writer->index.written / CHECKED_PAGE_SIZE * sizeof(uint32_t) + writer->lanes.memory +
           writer->event_lanes.memory +
           2 * writer->lanes.groups.count * sizeof(struct group_entry) +
           catalog_saved_size(&writer->catalog);
}

bool writer_complete(struct store_writer *writer, struct error *error)
{
    INVARIANT(9, !writer->drafting);
    INVARIANT(11, !writer->thread);
    writer_catch_up(writer);
    write_new_strings(writer);
    index_names(&writer->catalog);
    catalog_make_lists(&writer->catalog);
    write_directory(writer, &writer->catalog.overview);
    return catalog_save(&writer->catalog, &writer->index, error);
}
