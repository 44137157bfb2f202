#include "ingest/trackers/threads.h"

#include "ingest/trackers/processes.h"

/* A dead thread logs a little more on its way off the CPU, and one that sleeps after it has
 * become a zombie is woken again. A tid is not reused this soon without a fork to show for it. */
#define EXIT_GRACE_PERIOD (100 * MILLISECOND)
/* Another CPU can log the old name just after a rename. */
#define RENAME_LAG MILLISECOND

thread_id threads_add(struct ingest *ingest, int64_t tid, cpu_id idle_cpu)
{
    struct thread thread = {
        .tid = tid,
        .start = NO_TIME,
        .end = NO_TIME,
        .process = NO_ID,
        .lanes = writer_add_group(ingest->writer, GROUP_THREAD),
        .frames = NO_ID,
        .idle_cpu = idle_cpu,
    };
    struct thread_life life = {.renamed_at = NO_TIME,
                               .claimed_pid = NO_NUMBER,
                               .last_clone = NO_ID,
                               .phase = LIFE_ALIVE,
                               .fork_event_type = NO_ID};
    array_push(&ingest->catalog->threads, thread);
    array_push(&ingest->threads->lives, life);
    FOR_EACH_TRACKER(add_thread, ingest, &thread);
    return (thread_id)(ingest->catalog->threads.count - 1);
}

static thread_id add_life(struct ingest *ingest, uint64_t key, int64_t tid)
{
    thread_id thread = threads_add(ingest, tid, NO_ID);
    map_put(&ingest->threads->by_tid, key, thread);
    return thread;
}

void threads_add_cpu(struct ingest *ingest, cpu_id cpu)
{
    array_cover(&ingest->threads->cpus, cpu);
    ingest->threads->cpus.items[cpu] = (struct cpu_current){NO_NUMBER, NO_ID, NO_ID};
}

static thread_id idle_thread(struct ingest *ingest, cpu_id cpu)
{
    if (cpu == NO_ID)
        return NO_ID;
    struct cpu_current *current = &ingest->threads->cpus.items[cpu];
    if (current->idle == NO_ID) {
        char *name = string_printf("swapper/%u", cpu);
        current->idle = threads_add(ingest, 0, cpu);
        threads_name(ingest, current->idle, text_from(name), NAME_SEEN);
        free(name);
    }
    return current->idle;
}

void threads_forget_current(struct ingest *ingest, thread_id thread)
{
    array_each(current, &ingest->threads->cpus)
        if (current->thread == thread)
            current->tid = NO_NUMBER;
}

void threads_end_life(struct ingest *ingest, thread_id thread, enum life_phase phase)
{
    if (thread_of(ingest, thread)->idle_cpu != NO_ID)
        return;
    life_of(ingest, thread)->phase = (uint8_t)phase;
    life_of(ingest, thread)->awaits_wakeup = false;
    thread_of(ingest, thread)->end = ingest->now;
    if (threads_find(ingest, thread_of(ingest, thread)->tid) != thread)
        threads_forget_current(ingest, thread);
}

bool threads_is_gone(const struct ingest *ingest, thread_id thread)
{
    const struct thread *gone = thread_of(ingest, thread);
    return gone->end != NO_TIME && nanos_sub(ingest->now, gone->end) >= EXIT_GRACE_PERIOD &&
           (life_of(ingest, thread)->phase == LIFE_DEAD ||
            threads_find(ingest, gone->tid) != thread);
}

thread_id threads_begin_life(struct ingest *ingest, int64_t tid)
{
    thread_id old = threads_find(ingest, tid), thread = add_life(ingest, (uint64_t)tid, tid);
    thread_of(ingest, thread)->start = ingest->now;
    if (old == NO_ID)
        return thread;
    bool awaits_last_switch =
        life_of(ingest, old)->phase == LIFE_EXITING && ingest->catalog->overview.has_scheduling;
    if (thread_of(ingest, old)->end == NO_TIME)
        threads_end_life(ingest, old, LIFE_DEAD);
    else if (!awaits_last_switch)
        threads_forget_current(ingest, old);
    return thread;
}

static bool has_name(const struct thread_life *life, uint64_t name_hash)
{
    return name_hash == life->name_hash || name_hash == life->cut_name_hash;
}

/* The life that a tid stands for now. */
static thread_id current_life(struct ingest *ingest, int64_t tid, struct text name)
{
    thread_id thread = threads_find(ingest, tid);
    if (thread == NO_ID)
        return add_life(ingest, (uint64_t)tid, tid);
    struct thread_life *life = life_of(ingest, thread);
    if (life->phase == LIFE_UNBORN)
        life->phase = LIFE_ALIVE;
    if (life->phase != LIFE_DEAD)
        return thread;
    bool same_name = name.size == 0 || has_name(life, text_hash(name));
    if (same_name && nanos_sub(ingest->now, thread_of(ingest, thread)->end) < EXIT_GRACE_PERIOD)
        return thread;
    return threads_begin_life(ingest, tid);
}

thread_id threads_get(struct ingest *ingest, int64_t tid, struct text name, cpu_id cpu)
{
    if (tid == 0)
        return idle_thread(ingest, cpu);
    thread_id thread = current_life(ingest, tid, name);
    threads_name(ingest, thread, name, NAME_SEEN);
    return thread;
}

thread_id threads_get_named_slowly(struct ingest *ingest, const struct event *event, int64_t tid,
                                   size_t comm)
{
    if (tid == 0)
        return idle_thread(ingest, event->cpu);
    struct text name = event_string(event, comm);
    thread_id thread = threads_get(ingest, tid, name, event->cpu);
    struct thread_life *life = life_of(ingest, thread);
    if (name.size && has_name(life, text_hash(name)))
        life->comm_hash = event_comm_hash(event, comm);
    return thread;
}

/* Tid 0 is a CPU's idle thread. But a program may number its own threads from 0, and its records
 * then have a pid and no CPU. The kernel's tools also name and sample "swapper" so, with pid 0. */
static bool has_own_numbering(const struct record *record)
{
    if (record->tid != 0 || record->cpu != NO_ID || record->pid == NO_NUMBER)
        return false;
    return record->pid != 0 || (record->kind != RECORD_THREAD && record->kind != RECORD_SAMPLE);
}

static thread_id find_current(struct ingest *ingest, const struct record *record)
{
    if (record->tid == NO_NUMBER)
        return NO_ID;
    struct pair_thread *last = &ingest->threads->last_pair;
    thread_id thread;
    if (ingest->identity == IDENTITY_KERNEL && !has_own_numbering(record)) {
        thread = record->tid ? current_life(ingest, record->tid, TEXT(""))
                             : idle_thread(ingest, record->cpu);
    } else if (last->is_set && last->tid == record->tid && last->pid == record->pid) {
        return last->thread;
    } else {
        uint64_t key = map_key((uint64_t)record->pid, (uint64_t)record->tid);
        thread = map_get(&ingest->threads->by_tid, key);
        thread = thread == NO_ID ? add_life(ingest, key, record->tid) : thread;
        *last = (struct pair_thread){record->pid, record->tid, thread, true};
    }
    if (thread != NO_ID && record->pid != NO_NUMBER)
        processes_join(ingest, thread, record->pid);
    return thread;
}

thread_id threads_current(struct ingest *ingest, const struct record *record)
{
    if (record->cpu == NO_ID)
        return find_current(ingest, record);
    thread_id thread = threads_cached_current(ingest, record);
    if (thread != NO_ID)
        return thread;
    thread = find_current(ingest, record);
    struct cpu_current *current = &ingest->threads->cpus.items[record->cpu];
    current->tid = record->tid;
    current->thread = thread;
    return thread;
}

void threads_name(struct ingest *ingest, thread_id thread, struct text name,
                  enum name_source source)
{
    struct thread_life *life = life_of(ingest, thread);
    if (name.size == 0 && source != NAME_SET)
        return;
    uint64_t hash = text_hash(name);
    if (life->unconfirmed.hash &&
        (hash == life->unconfirmed.hash || (life->unconfirmed.is_likely && !has_name(life, hash))))
        threads_confirm_rename(ingest, thread);
    else if (source != NAME_STATED)
        life->unconfirmed.hash = 0;
    nanos lag = source == NAME_SEEN ? RENAME_LAG : source == NAME_STATED ? LIST_LAG : 0;
    bool stale = hash == life->former_name_hash && nanos_sub(ingest->now, life->renamed_at) < lag;
    if (source == NAME_SET)
        life->renamed_at = ingest->now;
    if (has_name(life, hash) || stale)
        return;
    life->former_name_hash = life->name_hash;
    life->name_hash = hash;
    life->comm_hash = 0;
    life->name_may_be_cut = name.size >= KERNEL_NAME_LENGTH;
    life->cut_name_hash = text_hash((struct text){name.data, MIN(name.size, KERNEL_NAME_LENGTH)});
    struct thread_name entry = {ingest->now, thread, writer_string(ingest->writer, name),
                                source == NAME_INHERITED};
    array_push(&ingest->catalog->names, entry);
}

bool threads_rename_unconfirmed(struct ingest *ingest, thread_id thread, struct text from,
                                struct text to)
{
    struct thread_life *life = life_of(ingest, thread);
    uint64_t old = text_hash(from);
    if (!from.size) {
        threads_name(ingest, thread, to, NAME_SET);
        return true;
    }
    if (life->name_hash && !has_name(life, old) && old != life->unconfirmed.hash)
        return false;
    /* If its old name is not that of its last such rename, that rename was of a sibling. */
    bool gave_away = life->unconfirmed.hash && old != life->unconfirmed.hash;
    threads_name(ingest, thread, from, NAME_SEEN);
    const struct thread_life *clone =
        life->last_clone == NO_ID ? NULL : life_of(ingest, life->last_clone);
    bool may_be_sibling =
        gave_away || (clone && clone->phase <= LIFE_ALIVE && has_name(clone, old));
    life->unconfirmed =
        (struct unconfirmed_name){text_hash(to), ingest->now, writer_string(ingest->writer, to),
                                  !may_be_sibling, to.size >= KERNEL_NAME_LENGTH};
    life->comm_hash = 0;
    return !may_be_sibling;
}

void threads_confirm_rename(struct ingest *ingest, thread_id thread)
{
    struct thread_life *life = life_of(ingest, thread);
    struct unconfirmed_name name = life->unconfirmed;
    if (!name.hash)
        return;
    life->unconfirmed.hash = 0;
    life->renamed_at = name.ts;
    if (has_name(life, name.hash))
        return;
    life->former_name_hash = life->name_hash;
    life->name_hash = life->cut_name_hash = name.hash;
    life->name_may_be_cut = name.may_be_cut;
    life->comm_hash = 0;
    array_push(&ingest->catalog->names, (struct thread_name){name.ts, thread, name.name, false});
}

void threads_suggest_name(struct ingest *ingest, int64_t tid, struct text name)
{
    array_push(&ingest->threads->suggestions,
               (struct suggested_name){tid, writer_string(ingest->writer, name)});
}

void threads_add_suggested_names(struct ingest *ingest)
{
    for (thread_id thread = 0; thread < ingest->threads->lives.count; thread++) {
        struct unconfirmed_name name = life_of(ingest, thread)->unconfirmed;
        if (name.hash && name.is_likely)
            array_push(&ingest->catalog->names,
                       (struct thread_name){name.ts, thread, name.name, false});
    }
    array_each(suggestion, &ingest->threads->suggestions) {
        thread_id thread = threads_find(ingest, suggestion->tid);
        if (thread == NO_ID || life_of(ingest, thread)->name_hash)
            continue;
        nanos since = MAX(thread_of(ingest, thread)->start, ingest->catalog->overview.start);
        array_push(&ingest->catalog->names,
                   (struct thread_name){since, thread, suggestion->name, false});
    }
}

static void init(struct ingest *ingest)
{
    ingest->threads = NEW(struct threads);
}

static void finish(struct ingest *ingest)
{
    array_finish(&ingest->threads->lives);
    array_finish(&ingest->threads->cpus);
    array_finish(&ingest->threads->suggestions);
    map_finish(&ingest->threads->by_tid);
    map_finish(&ingest->threads->by_pid);
    free(ingest->threads);
}

const struct tracker threads_tracker = {.init = init, .finish = finish};
