#include "store/payloads.h"

enum {
    CACHE_BUDGET = 64 << 20
};

static void drop_extents(struct payload_reader *reader, size_t first, size_t stride)
{
    for (size_t i = first; i < reader->slots; i += stride) {
        reader->cached_bytes -= reader->cache[i].bytes.capacity;
        buffer_finish(&reader->cache[i].bytes);
        reader->cache[i].id = NO_ID;
    }
}

/* A reader that goes in time order needs the newer extent of every CPU at once. */
static void make_room(struct payload_reader *reader)
{
    drop_extents(reader, 1, 2);
    if (reader->cached_bytes > CACHE_BUDGET - CACHE_BUDGET / 8)
        drop_extents(reader, 0, 2);
}

void payload_reader_finish(struct payload_reader *reader)
{
    drop_extents(reader, 0, 1);
    reader->slots = 0;
    free(reader->cache);
    reader->cache = NULL;
    extent_reader_finish(&reader->source);
}

static struct extent_row extent_row(const struct store *store, uint32_t id)
{
    struct lane extents = store_lane(store, STORE_GROUP, LANE_EXTENTS);
    return lane_row(&extents, id).extent;
}

/* On failure `out` holds less than was asked for, which callers check for anyway. */
static void read_extent(struct payload_reader *reader, uint32_t id, struct buffer *out)
{
    struct extent_row row = extent_row(reader->store, id);
    struct extent extent = {(uint64_t)row.offset, (uint32_t)row.stored_size, (uint32_t)row.size,
                            (enum codec)row.codec, (uint32_t)row.checksum};
    if (reader->source_path)
        reader->source.file = file_open(reader->source_path);
    extent_read(&reader->source, extent, out, &(struct error){0});
    if (reader->source_path)
        file_close(&reader->source.file);
    if (reader->source.checksum == extent.checksum)
        return;
    out->size = 0;
    atomic_store(reader->source_changed, true);
}

static struct cached_extent *cached_pair(struct payload_reader *reader, uint32_t cpu)
{
    if (!reader->cache) {
        reader->slots = 2 * (reader->store->catalog.cpus.count + 1); /* and a pair for no CPU */
        reader->cache = NEW_ARRAY(struct cached_extent, reader->slots);
        drop_extents(reader, 0, 1);
    }
    return &reader->cache[2 * MIN(cpu, reader->slots / 2 - 1)];
}

static struct bytes cached_extent(struct payload_reader *reader, struct cached_extent *pair,
                                  uint32_t id)
{
    if (pair[0].id != id) {
        struct cached_extent older = pair[1];
        pair[1] = pair[0];
        pair[0] = older;
    }
    if (pair[0].id != id) {
        if (reader->cached_bytes > CACHE_BUDGET)
            make_room(reader);
        reader->cached_bytes -= pair[0].bytes.capacity;
        read_extent(reader, id, &pair[0].bytes);
        reader->cached_bytes += pair[0].bytes.capacity;
        pair[0].id = id;
    }
    return buffer_bytes(&pair[0].bytes);
}

/* Empty unless the index has a copy of the event's payload. */
static struct bytes find_copy(const struct store *store, event_id id, int64_t size)
{
    struct lane copies = store_lane(store, STORE_GROUP, LANE_COPIES);
    uint32_t index = lane_first_reaching(&copies, id);
    struct copy_row copy = lane_row(&copies, index).copy;
    return index < copies.count && copy.event == id
               ? image_bytes(&store->image, (place)copy.place, (uint64_t)size)
               : (struct bytes){0};
}

static struct bytes part_of(struct bytes around, int64_t offset, int64_t size)
{
    if (!around.data || !bytes_hold(around, (uint64_t)offset, (uint64_t)size))
        return (struct bytes){0};
    return (struct bytes){around.data + offset, (size_t)size};
}

struct bytes payload_read(struct payload_reader *reader, event_id id, const struct event_row *event)
{
    if (event->extent < 0)
        return image_bytes(&reader->store->image, (place)event->offset, (uint64_t)event->size);
    uint32_t extent = (uint32_t)event->extent;
    struct cached_extent *pair = cached_pair(reader, (uint32_t)event->cpu);
    bool unpacked = pair[0].id == extent || pair[1].id == extent;
    struct bytes copy = unpacked ? (struct bytes){0} : find_copy(reader->store, id, event->size);
    return copy.data ? copy
                     : part_of(cached_extent(reader, pair, extent), event->offset, event->size);
}

uint32_t payload_buffer(const struct store *store, const struct event_row *event)
{
    return event->extent < 0 ? 0 : (uint32_t)extent_row(store, (uint32_t)event->extent).buffer;
}

struct text payload_read_table(struct payload_reader *reader, enum kernel_table table,
                               struct buffer *storage)
{
    struct source_text where = reader->store->catalog.overview.tables[table];
    if (where.extent == NO_ID)
        return TEXT("");
    read_extent(reader, where.extent, storage);
    return text_skip(buffer_text(storage), where.skip);
}
