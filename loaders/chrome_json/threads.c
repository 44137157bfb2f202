#include "loaders/chrome_json/threads.h"

#include "loaders/common/metadata_records.h"

enum {
    MAX_NAMES = 1 << 20,
    MAX_NAME_SIZE = 256
};

static void put_name(struct sink *sink, struct json_name name)
{
    struct record record =
        name.of_process ? process_record(NO_TIME, name.pid, sink->add_string(sink, name.text))
                        : thread_record(NO_TIME, name.pid, name.tid, name.text);
    sink->put(sink, &record, 1);
}

/* An id that is a string gets a number from -2 down, and becomes the name of its thread or
 * process. */
static int64_t id_of_string(struct json_threads *threads, struct text text, int64_t pid)
{
    uint64_t key = map_key(text_hash(text), (uint64_t)pid);
    uint32_t slot = map_get(&threads->string_ids, key);
    bool is_new = slot == NO_ID;
    if (is_new)
        map_put(&threads->string_ids, key, slot = (uint32_t)threads->string_ids.count);
    int64_t id = -2 - (int64_t)slot;
    if (is_new)
        put_name(threads->sink, (struct json_name){pid == NO_NUMBER ? id : pid, id, text,
                                                   pid == NO_NUMBER, false});
    return id;
}

static inline int64_t pid_of(struct json_threads *threads, const struct json_event *event)
{
    struct text pid = json_member(event, KEY_PID);
    if (event->numbers.pid != NO_NUMBER)
        return event->numbers.pid;
    return pid.size ? id_of_string(threads, pid, NO_NUMBER) : 0;
}

static inline struct json_name ids_of(struct json_threads *threads, const struct json_event *event)
{
    struct text tid = json_member(event, KEY_TID);
    struct json_name ids = {.pid = pid_of(threads, event), .tid = event->numbers.tid};
    if (ids.tid == NO_NUMBER && tid.size)
        ids.tid = id_of_string(threads, tid, ids.pid);
    return ids;
}

void json_threads_identify(struct json_threads *threads, const struct json_event *event,
                           struct record *record)
{
    struct json_name ids = ids_of(threads, event);
    record->pid = ids.pid;
    record->tid = ids.tid == NO_NUMBER ? ids.pid : ids.tid;
    if (map_get(&threads->pid_slots, (uint64_t)record->tid) == NO_ID) {
        map_put(&threads->pid_slots, (uint64_t)record->tid, (uint32_t)threads->pids.count);
        array_push(&threads->pids, record->pid);
    }
    if (map_get(&threads->active_pids, (uint64_t)record->pid) == NO_ID)
        map_put(&threads->active_pids, (uint64_t)record->pid, 0);
}

int64_t json_threads_pid_of(const struct json_threads *threads, int64_t tid)
{
    uint32_t slot = map_get(&threads->pid_slots, (uint64_t)tid);
    return slot == NO_ID ? tid : threads->pids.items[slot];
}

static void note_sort_index(struct json_threads *threads, const struct json_event *event)
{
    struct text kind = json_member(event, KEY_NAME);
    bool of_thread = text_is(kind, "thread_sort_index");
    int64_t index;
    if ((!of_thread && !text_is(kind, "process_sort_index")) ||
        !text_to_integer(json_member(event, KEY_SORT_INDEX), &index))
        return;
    struct json_name ids = of_thread ? ids_of(threads, event)
                                     : (struct json_name){pid_of(threads, event), .tid = NO_NUMBER};
    struct record record =
        sort_index_record(ids.pid, of_thread && ids.tid == NO_NUMBER ? ids.pid : ids.tid, index);
    threads->sink->put(threads->sink, &record, 1);
}

void json_threads_note_metadata(struct json_threads *threads, const struct json_event *event)
{
    note_sort_index(threads, event);
    /* PyTorch gives each GPU the program's name, and only its label says what it is. */
    struct text kind = json_member(event, KEY_NAME), label = json_member(event, KEY_LABELS);
    bool is_label = text_is(kind, "process_labels") && text_starts_with(label, "GPU ");
    bool of_process = is_label || text_is(kind, "process_name");
    struct text text = is_label ? label : json_member(event, KEY_GIVEN_NAME);
    if (!text.size || (!of_process && !text_is(kind, "thread_name")))
        return;
    if (threads->names.count == MAX_NAMES) {
        report_note(threads->sink, "too_many_names", "names after the first million are left out");
        return;
    }
    struct json_name name = ids_of(threads, event);
    text = text_starts_with(text, "stream ") ? text_trim(text) : text; /* PyTorch pads these */
    text.size = MIN(text.size, MAX_NAME_SIZE);
    name.text = arena_copy(&threads->texts, text);
    name.of_process = of_process;
    name.is_label = is_label;
    array_push(&threads->names, name);
}

void json_threads_put_names(const struct json_threads *threads)
{
    array_each(listed, &threads->names) {
        struct json_name name = *listed;
        /* uftrace gives a thread's tid as the pid, and then no tid. */
        uint32_t slot = map_get(&threads->pid_slots, (uint64_t)name.pid);
        bool means_thread = name.tid == NO_NUMBER && slot != NO_ID &&
                            map_get(&threads->active_pids, (uint64_t)name.pid) == NO_ID;
        name.tid = name.tid == NO_NUMBER ? name.pid : name.tid;
        name.pid = means_thread ? threads->pids.items[slot] : name.pid;
        if (!means_thread || !name.of_process)
            put_name(threads->sink, name);
    }
    array_each(name, &threads->names)
        if (name->is_label)
            put_name(threads->sink, *name);
}

void json_threads_finish(struct json_threads *threads)
{
    map_finish(&threads->string_ids);
    map_finish(&threads->pid_slots);
    map_finish(&threads->active_pids);
    array_finish(&threads->pids);
    array_finish(&threads->names);
    arena_finish(&threads->texts);
}
