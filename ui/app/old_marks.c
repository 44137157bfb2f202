#include "ui/app/old_marks.h"

#include <inttypes.h>

#include "ui/app/command_list.h"
#include "ui/views/timeline/address.h"
#include "ui/views/timeline/own_address.h"
#include "workspace/user_files.h"

enum {
    OLD_VERSION = 1,
    MAX_OLD_LINES = 100 * 1000
};

/* A mark's row is as the merge had it. Its time is that of its row's file, if the row has one. */
struct old_file {
    struct claim claim;
    struct mark_set marks;
    bool whole;
};

/* What each open file would get. */
struct shares {
    ARRAY(struct mark_set) by_file;
};

static void shares_finish(struct shares *shares)
{
    array_each(set, &shares->by_file)
        mark_set_finish(set);
    array_finish(&shares->by_file);
}

static void share(struct shares *shares, const struct trace_file *file, struct mark mark)
{
    array_cover(&shares->by_file, file->index);
    mark_set_add(&shares->by_file.items[file->index], &mark);
}

static struct range own_bounds(const struct trace_file *file)
{
    const struct overview *overview = file_overview(file);
    return overview->start == NO_TIME
               ? (struct range){0}
               : (struct range){overview->start, nanos_add(overview->end, 1)};
}

/* Whether version 1 would have given this name to the marks of these files. */
static bool has_name(const struct trace_file *files, size_t count, const char *name)
{
    struct range bounds = {0};
    uint64_t events = 0;
    for (size_t i = 0; i < count; i++) {
        struct range own = own_bounds(&files[i]);
        if (range_length(own))
            bounds = range_length(bounds) ? range_hull(bounds, own) : own;
        events += files[i].events.count;
    }
    char *key =
        string_printf("marks-%016" PRIx64,
                      map_key(map_key((uint64_t)bounds.start, (uint64_t)bounds.end), events));
    bool same = strcmp(key, name) == 0;
    free(key);
    return same;
}

static bool has_early_name(const struct trace_file *file, const char *name)
{
    char *key =
        string_printf("marks-from-%" PRId64,
                      file->events.count ? nanos_sub(file_first_event_time(file), file->offset)
                                         : own_bounds(file).start);
    bool same = strcmp(key, name) == 0;
    free(key);
    return same;
}

static bool read_old_file(const char *name, enum time_unit unit, struct old_file *old,
                          struct error *error)
{
    struct buffer text = {0};
    char *path = user_state_path(name, false, error);
    bool read = path && user_file_read(path, &text, error) &&
                (command_list_check(buffer_text(&text), OLD_VERSION, MAX_OLD_LINES, error) ||
                 FAIL_WITHIN(error, "%s", path));
    *old = (struct old_file){.whole = read};
    snprintf(old->claim.name, sizeof old->claim.name, "%s", name);
    snprintf(old->claim.hash, sizeof old->claim.hash, "%016" PRIx64, text_hash(buffer_text(&text)));
    for (struct command_list list = {.rest = buffer_text(&text)}; read && command_list_next(&list);)
        if (!mark_set_add_line(&old->marks, list.line, unit) && old->whole)
            old->whole = FAIL(error, "%s: line %zu is damaged", path, list.number);
    buffer_finish(&text);
    free(path);
    return old->whole;
}

/* The marks whose rows have one file's number are a group. `own_row` is the row without it. */
static size_t group_of(const struct mark *mark, struct buffer *own_row)
{
    own_row->size = 0;
    return address_without_file(text_from(mark->row), own_row);
}

/* Takes the mark to be of the files in their present order. True if its row exists and its time is
 * in the trace; `in_file` is cleared unless the time is also in the file that gets it. */
static bool share_in_order(const struct trace *trace, const struct mark *mark,
                           struct shares *shares, bool *in_file)
{
    struct buffer own = {0};
    struct timeline_row row;
    size_t group = group_of(mark, &own);
    bool exists = row_at_address(trace, text_from(mark->row), &row);
    const struct trace_file *file = &trace->files.items[MIN(group, trace->files.count - 1)];
    nanos offset = file->offset;
    if (exists && trace->files.count > 1)
        offset = row_file(trace, &row) ? row_file(trace, &row)->offset : 0;
    nanos time = nanos_add(mark->time, offset);
    if (exists) {
        own.size = 0;
        file = row_own_address(trace, &row, time, &own);
    }
    share(shares, file,
          (struct mark){nanos_sub(time, file->offset), buffer_string(&own), .note = mark->note});
    buffer_finish(&own);
    *in_file &= range_holds(file->bounds, time);
    return exists && range_holds(trace->bounds, time);
}

static bool group_fits(const struct old_file *old, size_t group, const struct trace_file *file)
{
    struct buffer own = {0};
    bool fits = true;
    array_each(mark, &old->marks.list)
        fits = fits && (group_of(mark, &own) != group || range_holds(own_bounds(file), mark->time));
    struct trace *alone = fits ? trace_of_file(file) : NULL;
    array_each(mark, &old->marks.list)
        fits = fits && (group_of(mark, &own) != group ||
                        row_at_address(alone, buffer_text(&own), &(struct timeline_row){0}));
    trace_release(alone);
    buffer_finish(&own);
    return fits;
}

static void share_group(const struct old_file *old, size_t group, const struct trace_file *file,
                        struct shares *shares)
{
    struct buffer own = {0};
    array_each(mark, &old->marks.list)
        if (group_of(mark, &own) == group)
            share(shares, file, (struct mark){mark->time, buffer_string(&own), .note = mark->note});
    buffer_finish(&own);
}

/* The files may have been named in another order: the marks of each go to a file that they fit. */
static bool share_in_any_order(const struct trace *trace, const struct old_file *old,
                               struct shares *shares)
{
    struct buffer own = {0};
    struct map shared = {0};
    bool fits = true;
    array_each(mark, &old->marks.list) {
        size_t group = group_of(mark, &own), count = trace->files.count;
        if (!fits || map_get(&shared, group) != NO_ID)
            continue;
        fits = false;
        for (size_t i = 0; i < count && group < count && !fits; i++) {
            const struct trace_file *file = &trace->files.items[(group + i) % count];
            bool taken = file->index < shares->by_file.count &&
                         shares->by_file.items[file->index].list.count;
            fits = !taken && group_fits(old, group, file);
            if (fits)
                share_group(old, group, file, shares);
        }
        map_put(&shared, group, true);
    }
    map_finish(&shared);
    buffer_finish(&own);
    return fits;
}

/* Another trace may have the same name. It is told apart if it has none of the marks' owners. */
static bool has_any_owner(const struct trace *trace, const struct old_file *old)
{
    array_each(mark, &old->marks.list) {
        struct text owner = address_owner(text_from(mark->row));
        if (!owner.size || row_at_address(trace, owner, &(struct timeline_row){0}))
            return true;
    }
    return false;
}

/* Most files are of other traces, and this spares the search for their rows. */
static bool times_may_fit(const struct trace *trace, const struct old_file *old)
{
    struct range all = trace->bounds;
    for (size_t i = 0; i < trace->files.count; i++) {
        struct range own = own_bounds(&trace->files.items[i]);
        all = range_length(own) ? range_hull(all, own) : all;
    }
    return range_holds(all, old->marks.list.items[0].time) &&
           range_holds(all, array_last(&old->marks.list)->time);
}

static bool share_among_all(const struct trace *trace, const struct old_file *old,
                            struct shares *shares)
{
    bool named = !old->claim.by_fit, fits = true, in_files = true;
    array_each(mark, &old->marks.list)
        fits = (fits || named) && share_in_order(trace, mark, shares, &in_files) && fits;
    struct shares reordered = {0};
    if (!(fits && in_files) && share_in_any_order(trace, old, &reordered)) {
        shares_finish(shares);
        *shares = reordered;
        return true;
    }
    shares_finish(&reordered);
    return fits || (named && has_any_owner(trace, old));
}

static bool share_with_one(const struct trace_file *file, const struct old_file *old,
                           struct shares *shares)
{
    struct trace *alone = trace_of_file(file);
    bool belongs = has_any_owner(alone, old);
    trace_release(alone);
    share_group(old, 0, file, shares);
    return belongs;
}

/* A trace with the file's name may take it from one that it only fitted. One that has taken it
 * does so again if an earlier ttv has changed it since. */
static bool is_claimed(const struct notes *notes, const struct claim *wanted)
{
    bool by_this = false, by_other = false;
    array_each(own, &notes->files) {
        array_each(claim, &own->claims)
            if (strcmp(claim->name, wanted->name) == 0)
                return true;
        array_each(index, &own->stored)
            array_each(claim, &notes->stored.items[*index].claims) {
                if (strcmp(claim->name, wanted->name) != 0)
                    continue;
                if (strcmp(claim->hash, wanted->hash) == 0)
                    return true;
                by_this = true;
            }
    }
    array_each(stored, &notes->stored)
        array_each(claim, &stored->claims)
            by_other |=
                strcmp(claim->name, wanted->name) == 0 && (wanted->by_fit || !claim->by_fit);
    return by_other && !by_this;
}

/* The claim goes with the last share, as files are saved in their order. */
static void take_shares(struct notes *notes, const struct shares *shares, struct claim claim)
{
    for (file_index file = 0; file < shares->by_file.count; file++)
        array_each(mark, &shares->by_file.items[file].list)
            notes_add(notes, file, mark);
    if (shares->by_file.count)
        array_push(&notes->files.items[shares->by_file.count - 1].claims, claim);
}

static bool adopt(struct notes *notes, const struct trace *trace, const char *name,
                  struct error *error)
{
    struct old_file old;
    struct error fault;
    read_old_file(name, trace->unit, &old, &fault);
    bool in_time = old.marks.list.count && times_may_fit(trace, &old);
    bool of_all = has_name(trace->files.items, trace->files.count, name);
    const struct trace_file *only = NULL;
    for (size_t i = 0; i < trace->files.count && !only && !of_all; i++)
        only = has_name(&trace->files.items[i], 1, name) ? &trace->files.items[i] : NULL;
    bool named =
        only || of_all || ((in_time || !old.whole) && has_early_name(&trace->files.items[0], name));
    old.claim.by_fit = !named;

    struct shares shares = {0};
    bool unclaimed = (named || (old.whole && in_time)) && !is_claimed(notes, &old.claim);
    if (unclaimed &&
        (only ? share_with_one(only, &old, &shares) : share_among_all(trace, &old, &shares)))
        take_shares(notes, &shares, old.claim);
    shares_finish(&shares);
    mark_set_finish(&old.marks);
    return !unclaimed || old.whole || FAIL(error, "%s", fault.text);
}

bool old_marks_adopt(struct notes *notes, const struct trace *trace, struct error *error)
{
    struct state_names names;
    bool understood = user_state_list(&names, error);
    array_each(name, &names.list)
        if (text_starts_with(text_from(*name), "marks-") && !strpbrk(*name, ".~ ") &&
            strlen(*name) < sizeof(struct claim){0}.name && range_length(trace->bounds))
            understood &= adopt(notes, trace, *name, error);
    state_names_finish(&names);
    return understood;
}
