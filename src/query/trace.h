/* The stores of all open files as one trace: ids that are unique across them, and times on one
 * axis. It is immutable and cheap to make, so a new snapshot or offset just makes another.
 *
 * A thread_id, process_id or track_id here is an index into these arrays: SQL's utid, upid and
 * track_id. Rows read from a lane hold their own file's ids, which the file_*() functions map. */
#pragma once

#include "base/file.h"
#include "query/decoder.h"

/* An index into the trace's CPUs. Each file is a machine with CPUs of its own. */
typedef uint32_t cpu_index;
typedef uint32_t file_index;

/* What `ps` said of a thread, for the ids that a trace lacks. */
struct listed_thread {
    int64_t tid, pid, uid; /* the uid may be NO_NUMBER */
    struct text name;
};

struct thread_listing {
    ARRAY(struct listed_thread) threads;
};

struct trace_file {
    /* Given by whoever makes the trace, and borrowed, apart from the store. */
    struct store *store;
    struct file source;
    struct decoder *decoder;
    const char *path;
    nanos offset;
    const struct thread_listing *listing; /* may be NULL */

    file_index index;
    struct lane events;
    struct range bounds;
    thread_id first_thread;
    process_id first_process;
    track_id first_track;
    cpu_index first_cpu;
    int64_t first_event;
};

struct id_list {
    const uint32_t *items;
    size_t count;
};

struct trace_thread {
    const struct trace_file *file;
    struct text name; /* its last */
    int64_t tid;
    nanos start, end; /* NO_TIME unless the trace shows its birth, or its death */
    process_id process;
    cpu_index idle_cpu; /* NO_ID unless it is that CPU's idle thread */
    group_id lanes;
    const struct thread_name *names; /* as the store has them */
    uint32_t name_count;
    struct id_list tracks;
};

struct trace_process {
    const struct trace_file *file;
    struct text name, cmdline;
    int64_t pid, uid; /* NO_NUMBER if unknown */
    nanos start, end;
    process_id parent;
    thread_id leader; /* its first known thread, if the leader is unknown; NO_ID if it has none */
    struct id_list threads, tracks;
};

struct trace_cpu {
    const struct trace_file *file;
    cpu_id number;
    nanos first, last; /* its events; NO_TIME if it has none */
    group_id lanes;
    thread_id idle;
    struct id_list tracks;
};

struct trace_track {
    const struct trace_file *file;
    struct text name;
    enum track_type type;
    thread_id thread;
    process_id process; /* of a track that belongs to no single thread */
    cpu_index cpu;
    group_id lanes;
    lane_number depths;
};

struct trace {
    ARRAY(struct trace_file) files;
    ARRAY(struct trace_thread) threads;
    ARRAY(struct trace_process) processes;
    ARRAY(struct trace_cpu) cpus;
    ARRAY(struct trace_track) tracks;
    struct id_list loose_tracks; /* those with no owner */
    struct range bounds;         /* holds every record; empty if there are none */
    int64_t event_count;
    enum time_unit unit;
    bool finished; /* else a file is still being indexed */

    uint32_t *tracks_by_owner, *threads_by_process; /* what the lists point into */
    atomic_uint references;
};

/* Only the given members of each file are read. */
struct trace *trace_create(const struct trace_file *files, size_t count, bool finished);
struct trace *trace_retain(struct trace *trace);
/* Accepts NULL. */
void trace_release(struct trace *trace);

/* From a value in one of the file's rows. NO_ID for none. */
thread_id file_thread(const struct trace_file *file, int64_t thread);
track_id file_track(const struct trace_file *file, int64_t track);
cpu_index file_cpu(const struct trace_file *file, int64_t cpu);
struct text file_string(const struct trace_file *file, int64_t string);
struct text file_type_name(const struct trace_file *file, int64_t type);
/* NO_TIME stays that. */
nanos file_time(const struct trace_file *file, nanos time);

/* With its keys on the trace's axis, unless they are event ids. */
struct lane file_lane(const struct trace_file *file, group_id group, lane_number number);
struct lane thread_lane(const struct trace *trace, thread_id thread, lane_number number);
struct lane cpu_lane(const struct trace *trace, cpu_index cpu, lane_number number);
struct lane track_lane(const struct trace *trace, track_id track, lane_number depth);

/* When it was on a CPU. An idle thread has no states, so this is its CPU's idle lane. */
struct lane thread_running_lane(const struct trace *trace, thread_id thread);
bool thread_has_scheduling(const struct trace *trace, thread_id thread);
struct text thread_name_at(const struct trace *trace, thread_id id, nanos time);
/* Of its process; NO_NUMBER if that is unknown. */
int64_t thread_pid(const struct trace *trace, thread_id thread);

/* The last part of its path. */
const char *file_name(const struct trace_file *file);
/* The host's name if the file has one, else the file's. */
struct text file_machine_name(const struct trace_file *file);
size_t trace_problem_count(const struct trace *trace);
