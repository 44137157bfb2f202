#include "loaders/ctf/ctf.h"

#include "loaders/ctf/description.h"
#include "loaders/ctf/metadata/metadata_text.h"
#include "loaders/ctf/packets.h"
#include "loaders/ctf/stream.h"
#include "loaders/ctf/trace_scan.h"

enum {
    MAX_STREAMS = 1 << 15,
    /* The streams share these. */
    WINDOWS_SIZE = 16 << 20,
    PAYLOADS_SIZE = 64 << 20,
    SMALLEST_WINDOW = 1 << 10,
    LARGEST_WINDOW = 128 << 10
};

/* Without a context, a kernel event's thread follows from the switch before it. This looks ahead
 * for each CPU's first switch, which says who ran until then. */

enum {
    FARTHEST_LOOK = 4 << 20 /* bytes */
};

/* False once there is no use in looking further. */
static bool look_at(struct ctf_folder *folder, const struct record *record, nanos *start)
{
    if (record->kind == RECORD_GAP || record->kind == RECORD_UNREADABLE)
        return *start == NO_TIME;
    if (record->kind != RECORD_EVENT)
        return true;
    *start = *start == NO_TIME ? record->ts : *start;
    if (record->tid != NO_NUMBER && record->cpu != NO_ID) {
        array_cover(&folder->first_threads, record->cpu);
        struct first_thread *first = &folder->first_threads.items[record->cpu];
        if (range_length(first->range) == 0)
            *first = (struct first_thread){record->tid, {*start, record->ts}};
    }
    return record->tid == NO_NUMBER;
}

/* The stream must not have been read, and stays so. */
static void ctf_find_first_thread(const struct ctf_stream *stream)
{
    struct ctf_folder *folder = stream->folder;
    if (!stream->file->is_of_kernel || !folder->has_switches)
        return;
    struct ctf_stream scout = *stream;
    nanos start = NO_TIME;
    bool looking = true;
    folder->is_scouting = true;
    for (uint64_t bytes = 0; looking && bytes < FARTHEST_LOOK;) {
        struct run run = {0};
        looking = scout.stream.read(&scout.stream, &run);
        for (size_t i = 0; looking && i < run.count; i++)
            looking = look_at(folder, &run.records[i], &start);
        bytes += run.bytes_read;
    }
    folder->is_scouting = false;
    ctf_stream_finish(&scout);
}

static bool probe(struct bytes head)
{
    return ctf_is_metadata(head) ||
           (head.size >= sizeof(uint32_t) && ctf_is_packet_magic(head.data));
}

/* This is the order of events with equal times. */
static int compare_paths(const void *first, const void *second)
{
    const struct ctf_stream *a = first, *b = second;
    return COMPARE(a->file->member, b->file->member);
}

static bool merge_streams(struct ctf_folder *folder, struct error *error)
{
    const struct ctf_file *files = folder->files.items;
    ARRAY(struct ctf_stream) streams = {0};
    for (size_t first = 0, end = 0; first < folder->files.count; first = end) {
        while (end < folder->files.count && files[end].stream == files[first].stream)
            end++;
        array_push(&streams, ctf_stream_of(folder, files + first, end - first));
    }
    if (streams.count > MAX_STREAMS) {
        error_set(error, "it has %zu streams, and the limit is %d", streams.count, MAX_STREAMS);
        array_finish(&streams);
        return false;
    }
    size_t sharers = MAX(streams.count, 1);
    folder->window_size = CLAMP(WINDOWS_SIZE / sharers, SMALLEST_WINDOW, LARGEST_WINDOW);
    folder->largest_payload = PAYLOADS_SIZE / sharers;
    array_sort(&streams, compare_paths);
    struct stream **bases = NEW_ARRAY(struct stream *, sharers);
    for (size_t i = 0; i < streams.count; i++) {
        streams.items[i].number = (uint32_t)i;
        ctf_find_first_thread(&streams.items[i]);
        bases[i] = &streams.items[i].stream;
    }
    bool merged = folder->sink->merge(folder->sink, bases, streams.count, error);
    array_each(stream, &streams)
        ctf_stream_finish(stream);
    array_finish(&streams);
    free(bases);
    return merged;
}

static bool load(struct source source, struct sink *sink, struct error *error)
{
    if (source.member_count == 0)
        return FAIL(error, "it is one file of a CTF trace; open the folder that holds the file "
                           "named '" CTF_METADATA_NAME "' and its streams");
    struct ctf_folder folder = {.source = source, .sink = sink};
    ctf_trace_scan(&folder);
    ctf_describe(&folder);
    bool loaded = merge_streams(&folder, error);
    if (folder.output.is_cut)
        report_note(sink, "long_event", "strings and arrays are cut where an event passes 64 KiB");
    if (loaded && !folder.has_events && folder.first_damage.text[0])
        loaded = FAIL(error, "%s", folder.first_damage.text);
    ctf_folder_finish(&folder);
    return loaded;
}

const struct loader ctf_loader = {"CTF", probe, load, .folder_marker = CTF_METADATA_NAME};
