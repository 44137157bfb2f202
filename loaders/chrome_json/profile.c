#include "loaders/chrome_json/profile.h"

#include "loaders/common/cpu_limit.h"
#include "loaders/common/metadata_records.h"
#include "loaders/common/samples.h"

enum {
    MAX_PROFILE_BYTES = 96 << 20,
    SLOT_BYTES = 32, /* what an entry takes in a map, with its slack */
    MAX_CHAIN = 4096
};

static bool has_room(struct profile *profile, size_t size, struct sink *sink)
{
    profile->bytes += size;
    if (profile->bytes > MAX_PROFILE_BYTES)
        report_note(sink, "too_many_samples",
                    "samples and stack frames after the first 96 MB of them are left out");
    return profile->bytes <= MAX_PROFILE_BYTES;
}

static uint64_t id_of(struct text text)
{
    return text.size ? text_hash(text) : 0;
}

void profile_add_frame(struct profile *profile, uint64_t id, const struct json_event *frame,
                       struct sink *sink)
{
    struct text name = json_member(frame, KEY_NAME);
    if (!has_room(profile, sizeof(struct json_frame) + SLOT_BYTES + name.size, sink))
        return;
    map_put(&profile->frame_slots, id, (uint32_t)profile->frames.count);
    array_push(&profile->frames, (struct json_frame){arena_copy(&profile->texts, name),
                                                     id_of(json_member(frame, KEY_PARENT))});
}

static uint32_t name_slot(struct profile *profile, struct text name)
{
    uint32_t slot = map_get(&profile->name_slots, text_hash(name));
    if (slot == NO_ID) {
        map_put(&profile->name_slots, text_hash(name), slot = (uint32_t)profile->names.count);
        array_push(&profile->names, arena_copy(&profile->texts, name));
        profile->bytes += sizeof name + SLOT_BYTES + name.size;
    }
    return slot;
}

const char *profile_add_sample(struct profile *profile, const struct json_event *sample,
                               struct json_threads *threads)
{
    struct json_sample kept = {.pid = NO_NUMBER, .frame = id_of(json_member(sample, KEY_FRAME))};
    kept.ts = sample->numbers.ts;
    if (kept.ts == NO_TIME)
        return "a sample has no \"ts\" that is a time in microseconds";
    if (json_member(sample, KEY_PID).size) {
        struct record ids;
        json_threads_identify(threads, sample, &ids);
        kept.pid = ids.pid;
        kept.tid = ids.tid;
    } else if (!text_to_integer(json_member(sample, KEY_TID), &kept.tid)) {
        return "a sample has no \"tid\" that is a number";
    }
    if (!has_room(profile, sizeof kept, threads->sink))
        return NULL;
    int64_t cpu;
    bool has_cpu = text_to_integer(json_member(sample, KEY_CPU), &cpu);
    kept.cpu = has_cpu ? cpu_within_limit(threads->sink, (uint64_t)cpu) : NO_ID;
    if (!text_to_integer(json_member(sample, KEY_WEIGHT), &kept.weight) || kept.weight < 0)
        kept.weight = 1;
    struct text name = json_member(sample, KEY_NAME);
    kept.name = name_slot(profile, name.size ? name : TEXT("sample"));
    struct text comm = json_member(sample, KEY_COMM);
    kept.comm = comm.size ? name_slot(profile, comm) : NO_ID;
    array_push(&profile->samples, kept);
    return NULL;
}

static void add_frames(const struct profile *profile, uint64_t id, struct sample_builder *stack)
{
    for (size_t depth = 0; id && !stack->is_cut; depth++) {
        uint32_t slot = map_get(&profile->frame_slots, id);
        if (slot == NO_ID)
            report_note(stack->sink, "unknown_frame",
                        "a sample's frame is not in \"stackFrames\", so its callers are unknown");
        struct json_frame frame =
            slot == NO_ID ? (struct json_frame){0} : profile->frames.items[slot];
        stack->is_cut = depth == MAX_CHAIN; /* parents may form a loop */
        sample_add_frame(stack, frame.name);
        id = frame.parent;
    }
}

/* A thread's first name holds from the start, and gives way to its "thread_name". */
static void put_comm(const struct profile *profile, const struct record *sample, uint32_t comm,
                     struct map *comms, struct sink *sink)
{
    uint64_t thread = map_key((uint64_t)sample->pid, (uint64_t)sample->tid);
    uint32_t before = map_get(comms, thread);
    if (comm == before)
        return;
    map_put(comms, thread, comm);
    struct record record = thread_record(before == NO_ID ? NO_TIME : sample->ts, sample->pid,
                                         sample->tid, profile->names.items[comm]);
    sink->put(sink, &record, 1);
}

void profile_put(const struct profile *profile, const struct json_threads *threads,
                 struct event_builder *builder)
{
    struct sink *sink = threads->sink;
    struct sample_builder stack = {.sink = sink};
    struct map comms = {0};
    event_builder_discard(builder);
    array_each(sample, &profile->samples) {
        if (!sink->reach(sink, 0))
            break;
        struct sample_info facts = {profile->names.items[sample->name], TEXT(""), sample->weight};
        struct record group[2] = {blank_record(RECORD_EVENT, sample->ts)};
        group->tid = sample->tid;
        group->pid =
            sample->pid == NO_NUMBER ? json_threads_pid_of(threads, sample->tid) : sample->pid;
        group->cpu = sample->cpu;
        if (sample->comm != NO_ID)
            put_comm(profile, group, sample->comm, &comms, sink);
        add_frames(profile, sample->frame, &stack);
        sample_add_fields(&stack, sample->weight, builder);
        event_builder_end(builder, "sample", facts.event, NULL, group);
        group[1] = sample_end(&stack, facts, group);
        sink->put(sink, group, COUNT_OF(group));
    }
    sample_builder_finish(&stack);
    map_finish(&comms);
}

void profile_finish(struct profile *profile)
{
    map_finish(&profile->frame_slots);
    map_finish(&profile->name_slots);
    array_finish(&profile->frames);
    array_finish(&profile->samples);
    array_finish(&profile->names);
    arena_finish(&profile->texts);
}
