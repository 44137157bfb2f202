#include "query/trace.h"

#include "query/listing.h"

static uint32_t map_id(int64_t local, size_t count, uint32_t first)
{
    return (uint64_t)local < count ? first + (uint32_t)local : NO_ID;
}

thread_id file_thread(const struct trace_file *file, int64_t thread)
{
    return map_id(thread, file->store->catalog.threads.count, file->first_thread);
}

static process_id file_process(const struct trace_file *file, int64_t process)
{
    return map_id(process, file->store->catalog.processes.count, file->first_process);
}

track_id file_track(const struct trace_file *file, int64_t track)
{
    return map_id(track, file->store->catalog.tracks.count, file->first_track);
}

cpu_index file_cpu(const struct trace_file *file, int64_t cpu)
{
    return map_id(cpu, file->store->catalog.cpus.count, file->first_cpu);
}

struct text file_string(const struct trace_file *file, int64_t string)
{
    return store_string(file->store, (string_id)string);
}

struct text file_type_name(const struct trace_file *file, int64_t type)
{
    const struct catalog *catalog = &file->store->catalog;
    return (uint64_t)type < catalog->types.count
               ? file_string(file, catalog->types.items[type].name)
               : TEXT("");
}

nanos file_time(const struct trace_file *file, nanos time)
{
    return time == NO_TIME ? NO_TIME : nanos_add(time, file->offset);
}

struct lane file_lane(const struct trace_file *file, group_id group, lane_number number)
{
    struct lane lane = store_lane(file->store, group, number);
    lane.shift = lane.shape == SHAPE_EVENT_ID ? 0 : file->offset;
    return lane;
}

struct lane thread_lane(const struct trace *trace, thread_id thread, lane_number number)
{
    return file_lane(trace->threads.items[thread].file, trace->threads.items[thread].lanes, number);
}

struct lane cpu_lane(const struct trace *trace, cpu_index cpu, lane_number number)
{
    return file_lane(trace->cpus.items[cpu].file, trace->cpus.items[cpu].lanes, number);
}

struct lane track_lane(const struct trace *trace, track_id track, lane_number depth)
{
    return file_lane(trace->tracks.items[track].file, trace->tracks.items[track].lanes, depth);
}

struct lane thread_running_lane(const struct trace *trace, thread_id thread)
{
    cpu_index idle_cpu = trace->threads.items[thread].idle_cpu;
    return idle_cpu == NO_ID ? thread_lane(trace, thread, LANE_RUNNING)
                             : cpu_lane(trace, idle_cpu, LANE_IDLE);
}

bool thread_has_scheduling(const struct trace *trace, thread_id thread)
{
    return trace->threads.items[thread].file->store->catalog.overview.has_scheduling;
}

struct text thread_name_at(const struct trace *trace, thread_id id, nanos time)
{
    const struct trace_thread *thread = &trace->threads.items[id];
    uint32_t low = 1, high = thread->name_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (file_time(thread->file, thread->names[middle].ts) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low >= thread->name_count ? thread->name
                                     : file_string(thread->file, thread->names[low - 1].name);
}

int64_t thread_pid(const struct trace *trace, thread_id thread)
{
    process_id process = trace->threads.items[thread].process;
    return process == NO_ID ? NO_NUMBER : trace->processes.items[process].pid;
}

static void add_threads(struct trace *trace, const struct trace_file *file)
{
    const struct catalog *catalog = &file->store->catalog;
    array_each(own, &catalog->threads) {
        struct trace_thread thread = {
            .file = file,
            .name = TEXT(""),
            .tid = own->tid,
            .start = file_time(file, own->start),
            .end = file_time(file, own->end),
            .process = file_process(file, own->process),
            .idle_cpu = file_cpu(file, own->idle_cpu),
            .lanes = own->lanes,
            .name_count = own->name_count,
        };
        if (own->name_count) {
            thread.names = &catalog->names.items[own->first_name];
            thread.name = file_string(file, thread.names[own->name_count - 1].name);
        }
        if (thread.idle_cpu != NO_ID)
            trace->cpus.items[thread.idle_cpu].idle = (thread_id)trace->threads.count;
        array_push(&trace->threads, thread);
    }
}

static void add_processes(struct trace *trace, const struct trace_file *file)
{
    array_each(own, &file->store->catalog.processes) {
        thread_id leader = file_thread(file, own->leader);
        array_push(&trace->processes,
                   (struct trace_process){
                       .file = file,
                       .name = leader == NO_ID ? TEXT("") : trace->threads.items[leader].name,
                       .cmdline = file_string(file, own->cmdline),
                       .pid = own->pid,
                       .uid = own->uid,
                       .start = file_time(file, own->start),
                       .end = file_time(file, own->end),
                       .parent = file_process(file, own->parent),
                       .leader = leader,
                   });
    }
}

static void add_cpus_and_tracks(struct trace *trace, const struct trace_file *file)
{
    const struct catalog *catalog = &file->store->catalog;
    array_each(own, &catalog->cpus) {
        array_push(&trace->cpus, (struct trace_cpu){
                                     .file = file,
                                     .number = (cpu_id)(own - catalog->cpus.items),
                                     .first = file_time(file, own->first),
                                     .last = file_time(file, own->last),
                                     .lanes = own->lanes,
                                     .idle = NO_ID,
                                 });
    }
    array_each(own, &catalog->tracks) {
        array_push(&trace->tracks, (struct trace_track){
                                       .file = file,
                                       .name = file_string(file, own->name),
                                       .type = own->type,
                                       .thread = file_thread(file, own->thread),
                                       .process = file_process(file, own->process),
                                       .cpu = file_cpu(file, own->cpu),
                                       .lanes = own->lanes,
                                       .depths = store_lane_count(file->store, own->lanes),
                                   });
    }
}

static void add_file(struct trace *trace, struct trace_file given)
{
    const struct overview *overview = &given.store->catalog.overview;
    array_push(&trace->files, (struct trace_file){
                                  .store = store_retain(given.store),
                                  .source = given.source,
                                  .decoder = given.decoder,
                                  .path = given.path,
                                  .offset = given.offset,
                                  .index = (file_index)trace->files.count,
                                  .first_thread = (thread_id)trace->threads.count,
                                  .first_process = (process_id)trace->processes.count,
                                  .first_track = (track_id)trace->tracks.count,
                                  .first_cpu = (cpu_index)trace->cpus.count,
                                  .first_event = trace->event_count,
                              });
    struct trace_file *file = array_last(&trace->files);
    file->events = file_lane(file, STORE_GROUP, LANE_EVENTS);
    trace->event_count += file->events.count;
    trace->unit = overview->unit == UNIT_TICKS ? UNIT_TICKS : trace->unit;
    if (overview->start != NO_TIME) {
        file->bounds = (struct range){file_time(file, overview->start),
                                      nanos_add(file_time(file, overview->end), 1)};
        bool first = range_length(trace->bounds) == 0;
        trace->bounds.start =
            first ? file->bounds.start : MIN(trace->bounds.start, file->bounds.start);
        trace->bounds.end = first ? file->bounds.end : MAX(trace->bounds.end, file->bounds.end);
    }
    add_cpus_and_tracks(trace, file);
    add_threads(trace, file);
    add_processes(trace, file);
    if (given.listing)
        listing_apply(given.listing, trace, file);
}

static struct id_list *owner_list(struct trace *trace, const struct trace_track *track)
{
    return track->thread != NO_ID    ? &trace->threads.items[track->thread].tracks
           : track->process != NO_ID ? &trace->processes.items[track->process].tracks
           : track->cpu != NO_ID     ? &trace->cpus.items[track->cpu].tracks
                                     : &trace->loose_tracks;
}

/* Lists share one array. They are first counted; each then takes its part with its first item. */
static void fill_list(struct id_list *list, uint32_t *storage, size_t *used, uint32_t id)
{
    if (!list->items) {
        list->items = storage + *used;
        *used += list->count;
        list->count = 0;
    }
    storage[(size_t)(list->items - storage) + list->count++] = id;
}

static void list_members(struct trace *trace)
{
    size_t used = 0;
    trace->tracks_by_owner = NEW_ARRAY(uint32_t, trace->tracks.count);
    array_each(track, &trace->tracks)
        owner_list(trace, track)->count++;
    for (enum track_type type = 0; type < TRACK_TYPES; type++)
        for (track_id id = 0; id < trace->tracks.count; id++)
            if (trace->tracks.items[id].type == type)
                fill_list(owner_list(trace, &trace->tracks.items[id]), trace->tracks_by_owner,
                          &used, id);

    used = 0;
    trace->threads_by_process = NEW_ARRAY(uint32_t, trace->threads.count);
    array_each(thread, &trace->threads)
        if (thread->process != NO_ID)
            trace->processes.items[thread->process].threads.count++;
    for (thread_id id = 0; id < trace->threads.count; id++)
        if (trace->threads.items[id].process != NO_ID)
            fill_list(&trace->processes.items[trace->threads.items[id].process].threads,
                      trace->threads_by_process, &used, id);
}

struct trace *trace_create(const struct trace_file *files, size_t count, bool finished)
{
    struct trace *trace = NEW(struct trace);
    trace->references = 1;
    trace->finished = finished;
    array_reserve(&trace->files, count); /* everything points at them, so they must not move */
    for (size_t i = 0; i < count; i++)
        add_file(trace, files[i]);
    list_members(trace);
    return trace;
}

struct trace *trace_retain(struct trace *trace)
{
    atomic_fetch_add(&trace->references, 1);
    return trace;
}

void trace_release(struct trace *trace)
{
    if (!trace || atomic_fetch_sub(&trace->references, 1) > 1)
        return;
    array_each(file, &trace->files)
        store_release(file->store);
    array_finish(&trace->files);
    array_finish(&trace->threads);
    array_finish(&trace->processes);
    array_finish(&trace->cpus);
    array_finish(&trace->tracks);
    free(trace->tracks_by_owner);
    free(trace->threads_by_process);
    free(trace);
}

const char *file_name(const struct trace_file *file)
{
    const char *slash = strrchr(file->path, '/');
    return slash ? slash + 1 : file->path;
}

struct text file_machine_name(const struct trace_file *file)
{
    struct text host = file_string(file, file->store->catalog.overview.host);
    return host.size && !text_is(host, "(none)") ? host : text_from(file_name(file));
}

size_t trace_problem_count(const struct trace *trace)
{
    size_t count = 0;
    array_each(file, &trace->files)
        count += file->store->catalog.problems.count;
    return count;
}
