#include "store/store.h"

#include "base/bisect.h"
#include "store/catalog_file.h"

char *store_columns_path(const char *folder)
{
    return string_printf("%s/columns", folder);
}

char *store_catalog_path(const char *folder)
{
    return string_printf("%s/catalog", folder);
}

struct store *store_create(struct catalog catalog, struct image image, bool finished,
                           struct error *error)
{
    struct store *store = NEW(struct store);
    struct bytes directory = image_peek(&image, catalog.overview.directory);
    *store = (struct store){.catalog = catalog,
                            .image = image,
                            .directory = (const void *)directory.data,
                            .track_count = (track_id)catalog.tracks.count,
                            .finished = finished,
                            .references = 1};
    if (directory.size / sizeof *store->directory >= 2 * (uint64_t)catalog.overview.group_count)
        return store;
    error_set(error, "the index has no directory");
    store_release(store);
    return NULL;
}

struct store *store_open(const char *folder, struct error *error)
{
    struct catalog catalog;
    struct image image;
    return catalog_open(&catalog, &image, folder, error) ? store_create(catalog, image, true, error)
                                                         : NULL;
}

static void add_catalog(struct catalog *catalog, struct supplement supplement)
{
    const struct catalog *added = &supplement.store->catalog;
    string_id strings = supplement.first_string;
    array_each(series, &added->series) {
        array_push(&catalog->series, *series);
        array_last(&catalog->series)->name += strings;
        array_last(&catalog->series)->lanes += supplement.first_group;
    }
    array_each(fact, &added->facts)
        array_push(&catalog->facts, (struct fact){fact->name + strings, fact->value + strings});
}

struct store *store_join(struct store *base, struct store *const *supplements, size_t count)
{
    struct store *store = NEW(struct store);
    *store = (struct store){.catalog = base->catalog,
                            .image = base->image,
                            .directory = base->directory,
                            .base = store_retain(base),
                            .finished = true,
                            .references = 1};
    array_copy(&store->catalog.series, &base->catalog.series);
    array_copy(&store->catalog.facts, &base->catalog.facts);
    struct supplement next = {NULL, base->catalog.overview.group_count, store_string_count(base),
                              base->track_count};
    for (size_t i = 0; i < count; i++) {
        next.store = store_retain(supplements[i]);
        array_push(&store->supplements, next);
        add_catalog(&store->catalog, next);
        next.first_group += next.store->catalog.overview.group_count;
        next.first_string += store_string_count(next.store);
        next.first_track += next.store->track_count;
    }
    store->track_count = next.first_track;
    return store;
}

struct store *store_retain(struct store *store)
{
    atomic_fetch_add(&store->references, 1);
    return store;
}

void store_release(struct store *store)
{
    if (!store || atomic_fetch_sub(&store->references, 1) > 1)
        return;
    if (store->base) {
        array_finish(&store->catalog.series);
        array_finish(&store->catalog.facts);
    } else {
        if (!store->finished)
            catalog_finish(&store->catalog);
        image_finish(&store->image);
    }
    store_release(store->base);
    array_each(supplement, &store->supplements)
        store_release(supplement->store);
    array_finish(&store->supplements);
    free(store);
}

#define CHECKED(store, item) (image_require_at(&(store)->image, &(item), sizeof(item)), &(item))

const struct thread *store_thread(const struct store *store, thread_id id)
{
    return CHECKED(store, store->catalog.threads.items[id]);
}

const struct thread_name *store_thread_name(const struct store *store, uint32_t index)
{
    return CHECKED(store, store->catalog.names.items[index]);
}

const struct process *store_process(const struct store *store, process_id id)
{
    return CHECKED(store, store->catalog.processes.items[id]);
}

struct track store_track(const struct store *store, track_id id)
{
    if (id < store->catalog.tracks.count)
        return *CHECKED(store, store->catalog.tracks.items[id]);
    const struct supplement *supplement =
        &store->supplements.items[array_count_up_to(&store->supplements, first_track, id) - 1];
    struct track track = store_track(supplement->store, id - supplement->first_track);
    track.name += supplement->first_string;
    track.unit += track.unit ? supplement->first_string : 0;
    track.scale_group += track.scale_group ? supplement->first_string : 0;
    track.lanes += supplement->first_group;
    return track;
}

struct id_list store_list(const struct store *store, enum list_kind kind, uint32_t owner)
{
    const struct catalog *catalog = &store->catalog;
    const uint32_t *starts = &catalog->list_starts.items[catalog_list_number(catalog, kind, owner)];
    image_require_at(&store->image, starts, 2 * sizeof *starts);
    if (starts[0] == starts[1])
        return (struct id_list){0};
    struct id_list list = {&catalog->listed_ids.items[starts[0]], starts[1] - starts[0]};
    image_require_at(&store->image, list.items, list.count * sizeof *list.items);
    return list;
}

/* The store that holds the group, which gets the number that it has there. */
static const struct store *store_of_group(const struct store *store, group_id *group)
{
    if (!store->supplements.count || *group < store->catalog.overview.group_count)
        return store;
    const struct supplement *supplement =
        &store->supplements.items[array_count_up_to(&store->supplements, first_group, *group) - 1];
    *group -= supplement->first_group;
    return supplement->store;
}

struct group_entries store_group_entries(const struct store *store, group_id group)
{
    static const struct group_entry none = {.keys = {NANOS_MAX, NANOS_MIN}};
    store = store_of_group(store, &group);
    size_t count = store->catalog.overview.group_count;
    return group < count ? (struct group_entries){CHECKED(store, store->directory[group]),
                                                  CHECKED(store, store->directory[count + group])}
                         : (struct group_entries){&none, &none};
}

lane_number store_lane_count(const struct store *store, group_id group)
{
    return MIN(store_group_entries(store, group).timed->lane_count, MAX_DEPTH);
}

static struct lane lane_of(const struct image *image, const struct group_entry *entry,
                           lane_number number)
{
    const struct lane_root *root =
        number < entry->lane_count
            ? image_items(image, entry->roots + (uint64_t)number * sizeof *root, sizeof *root)
            : NULL;
    if (!root || root->shape >= SHAPE_COUNT)
        return (struct lane){0};
    const struct summary *summary = image_items(image, root->summary, sizeof *summary);
    return (struct lane){image, summary, summary ? root->count : 0, root->shape, {0}};
}

struct lane store_lane(const struct store *store, group_id group, lane_number number)
{
    store = store_of_group(store, &group);
    struct group_entries entries = store_group_entries(store, group);
    return lane_of(&store->image, entry_with_lane(entries, number), number);
}

uint32_t store_string_count(const struct store *store)
{
    if (!store->supplements.count)
        return store_lane(store, STORE_GROUP, LANE_STRINGS).count;
    const struct supplement *last = array_last(&store->supplements);
    return last->first_string + store_string_count(last->store);
}

static struct text store_string_at(const struct store *store, struct string_row row)
{
    struct bytes bytes = image_bytes(&store->image, (place)row.place, (uint64_t)row.size + 1);
    if (bytes.size == 0 || bytes.data[row.size] != '\0')
        return TEXT("");
    return (struct text){(const char *)bytes.data, (size_t)row.size};
}

/* NULL if the string is the base's. */
static const struct supplement *supplement_of_string(const struct store *store, string_id id)
{
    size_t count = array_count_up_to(&store->supplements, first_string, id);
    return count ? &store->supplements.items[count - 1] : NULL;
}

struct text store_string(const struct store *store, string_id id)
{
    if (id == 0)
        return TEXT("");
    const struct supplement *supplement = supplement_of_string(store, id);
    if (supplement)
        return store_string(supplement->store, id - supplement->first_string);
    struct lane strings = store_lane(store, STORE_GROUP, LANE_STRINGS);
    return store_string_at(store, lane_row(&strings, id).string);
}

/* Zeroed if there is none. */
static struct string_row string_row_at(struct lane_cursor *strings, string_id id)
{
    if (id >= strings->lane.count)
        return (struct string_row){0};
    return (struct string_row){lane_value(strings, id, COLUMN(string_row, place)),
                               lane_value(strings, id, COLUMN(string_row, size))};
}

struct string_cursor string_cursor_on(const struct store *store)
{
    return (struct string_cursor){store, .own = {store_lane(store, STORE_GROUP, LANE_STRINGS)}};
}

struct text string_cursor_read(struct string_cursor *cursor, string_id id)
{
    if (id == 0)
        return TEXT("");
    const struct supplement *supplement =
        id < cursor->own.lane.count ? NULL : supplement_of_string(cursor->store, id);
    if (!supplement)
        return store_string_at(cursor->store, string_row_at(&cursor->own, id));
    if (supplement != cursor->supplement)
        cursor->added =
            (struct lane_cursor){.lane = store_lane(supplement->store, STORE_GROUP, LANE_STRINGS)};
    cursor->supplement = supplement;
    return store_string_at(supplement->store,
                           string_row_at(&cursor->added, id - supplement->first_string));
}
