#include "loaders/chrome_json/actors.h"

#include "loaders/common/metadata_records.h"

enum {
    MAX_ACTOR_NAMES = 1 << 20,
    MAX_ACTOR_NAME = 256
};

static void put_name(struct sink *sink, struct actor_name name)
{
    struct record record =
        name.of_process ? process_record(NO_TIME, name.pid, sink->add_string(sink, name.text))
                        : thread_record(NO_TIME, name.pid, name.tid, name.text);
    sink->put(sink, &record, 1);
}

/* A word gets a number from -2 down, and names its thread or process. */
static int64_t id_of(struct actors *actors, struct text text, int64_t pid)
{
    int64_t id;
    if (text_to_integer(text, &id) && id != NO_NUMBER)
        return id;
    uint64_t key = map_key(text_hash(text), (uint64_t)pid);
    uint32_t slot = map_get(&actors->worded, key);
    bool is_new = slot == NO_ID;
    if (is_new)
        map_put(&actors->worded, key, slot = (uint32_t)actors->worded.count);
    id = -2 - (int64_t)slot;
    if (is_new)
        put_name(actors->sink, (struct actor_name){pid == NO_NUMBER ? id : pid, id, text,
                                                   pid == NO_NUMBER, false});
    return id;
}

static struct actor_name ids_of(struct actors *actors, const struct json_event *event)
{
    struct text pid = json_member(event, KEY_PID), tid = json_member(event, KEY_TID);
    struct actor_name ids = {.pid = pid.size ? id_of(actors, pid, NO_NUMBER) : 0};
    ids.tid = tid.size ? id_of(actors, tid, ids.pid) : NO_NUMBER;
    return ids;
}

void actors_identify(struct actors *actors, const struct json_event *event, struct record *record)
{
    struct actor_name ids = ids_of(actors, event);
    record->pid = ids.pid;
    record->tid = ids.tid == NO_NUMBER ? ids.pid : ids.tid;
    if (map_get(&actors->pid_slots, (uint64_t)record->tid) == NO_ID) {
        map_put(&actors->pid_slots, (uint64_t)record->tid, (uint32_t)actors->pids.count);
        array_push(&actors->pids, record->pid);
    }
    if (map_get(&actors->active_pids, (uint64_t)record->pid) == NO_ID)
        map_put(&actors->active_pids, (uint64_t)record->pid, 0);
}

int64_t actors_pid_of(const struct actors *actors, int64_t tid)
{
    uint32_t slot = map_get(&actors->pid_slots, (uint64_t)tid);
    return slot == NO_ID ? tid : actors->pids.items[slot];
}

void actors_note_metadata(struct actors *actors, const struct json_event *event)
{
    /* PyTorch gives each GPU the program's name, and only its label says what it is. */
    struct text kind = json_member(event, KEY_NAME), label = json_member(event, KEY_LABELS);
    bool is_label = text_is(kind, "process_labels") && text_starts_with(label, "GPU ");
    bool of_process = is_label || text_is(kind, "process_name");
    struct text text = is_label ? label : json_member(event, KEY_GIVEN_NAME);
    if (!text.size || (!of_process && !text_is(kind, "thread_name")))
        return;
    if (actors->names.count == MAX_ACTOR_NAMES) {
        report_note(actors->sink, "too_many_names", "names after the first million are left out");
        return;
    }
    struct actor_name name = ids_of(actors, event);
    text.size = MIN(text.size, MAX_ACTOR_NAME);
    name.text = arena_copy(&actors->texts, text);
    name.of_process = of_process;
    name.is_label = is_label;
    array_push(&actors->names, name);
}

void actors_put_names(const struct actors *actors)
{
    array_each(listed, &actors->names) {
        struct actor_name name = *listed;
        /* uftrace gives a thread's tid as the pid, and then no tid. */
        uint32_t slot = map_get(&actors->pid_slots, (uint64_t)name.pid);
        bool means_thread = name.tid == NO_NUMBER && slot != NO_ID &&
                            map_get(&actors->active_pids, (uint64_t)name.pid) == NO_ID;
        name.tid = name.tid == NO_NUMBER ? name.pid : name.tid;
        name.pid = means_thread ? actors->pids.items[slot] : name.pid;
        if (!means_thread || !name.of_process)
            put_name(actors->sink, name);
    }
    array_each(name, &actors->names)
        if (name->is_label)
            put_name(actors->sink, *name);
}

void actors_finish(struct actors *actors)
{
    map_finish(&actors->worded);
    map_finish(&actors->pid_slots);
    map_finish(&actors->active_pids);
    array_finish(&actors->pids);
    array_finish(&actors->names);
    arena_finish(&actors->texts);
}
