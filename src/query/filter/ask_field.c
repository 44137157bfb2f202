/* The question about a field: of an event, or of the events that begin and end a slice. */
#include <inttypes.h>

#include "query/calls.h"
#include "query/filter/judge.h"
#include "query/spans/arguments.h"
#include "query/spans/discovery.h"
#include "query/spans/series.h"

const struct term_in_file *judge_fields(struct judge *judge, const struct term *term,
                                        const struct trace_file *file)
{
    struct term_in_file *own = &judge->terms[term->index].files[file->index];
    while (own->fields.count < file->store->catalog.types.count) {
        const struct event_type *type =
            event_reader_type(judge->events, file, (int64_t)own->fields.count);
        array_push(&own->fields, type ? event_type_field(type, term->name) : NULL);
        if (!type || !*array_last(&own->fields))
            continue;
        const struct type_entry *entry = file_type(file, (int64_t)own->fields.count - 1);
        own->on_tracks[entry->meaning.track] |= role_makes_slices(entry->meaning.role);
        for (enum track_type track = 0; entry->is_drawn && track < TRACK_TYPES; track++)
            own->on_tracks[track] |= track_types[track].is_ready_made;
        own->on_tracks[TRACK_SPAN] |= entry->is_drawn || type_may_pair(file, entry);
    }
    return own;
}

/* An integer compares as its number, and as the words that its format prints. */
static bool integer_passes(struct judge *judge, const struct term *term,
                           const struct trace_event *event, const struct field *field,
                           int64_t value)
{
    struct number number = {(uint64_t)value, field->kind == FIELD_SIGNED && value < 0};
    if (number_passes(term, number) || !term_wants_text(term))
        return number_passes(term, number);
    const struct event_type *type = event_reader_type(judge->events, event->file, event->row.type);
    struct kernel_tables tables = event_tables(judge->events, event, type);
    if (!print_label(type, field, event_payload(judge->events, event), tables, &judge->text))
        print_field(field, event_payload(judge->events, event), &judge->text);
    return text_passes(&judge->comparer, term, buffer_text(&judge->text));
}

/* MAYBE stands here for an event that lacks the field. */
static enum truth ask_event_field(struct judge *judge, const struct term *term,
                                  const struct trace_event *event)
{
    const struct term_in_file *own = judge_fields(judge, term, event->file);
    const struct field *field =
        (uint64_t)event->row.type < own->fields.count ? own->fields.items[event->row.type] : NULL;
    struct bytes payload = field ? event_payload(judge->events, event) : (struct bytes){0};
    int64_t value;
    judge->text.size = 0;
    if (field_read_integer(field, payload, &value))
        return term_truth(term, truth_of(integer_passes(judge, term, event, field, value)));
    double real;
    if (field_read_real(field, payload, &real) && real_passes(term, real))
        return term_truth(term, TRUTH_YES);
    if (!field || !print_field(field, payload, &judge->text))
        return TRUTH_MAYBE;
    struct text text = buffer_text(&judge->text);
    text.size -= text.size && text.data[text.size - 1] == '\n';
    return term_truth(term, truth_of(text_passes(&judge->comparer, term, text)));
}

static bool key_passes(struct judge *judge, const struct term *term, struct value key)
{
    if (key.kind == VALUE_TEXT)
        return text_passes(&judge->comparer, term, key.text);
    judge->text.size = 0;
    buffer_printf(&judge->text, "%" PRId64, key.integer);
    return number_passes(term, signed_number(key.integer)) ||
           (term_wants_text(term) &&
            text_passes(&judge->comparer, term, buffer_text(&judge->text)));
}

/* A rule that the user gave may pair any events, of any file. */
static bool has_given_rules(const struct trace *trace)
{
    for (series_id id = NO_ID; series_next(trace, &id);)
        if (series_open(trace, id).given)
            return true;
    return false;
}

/* A call has no arguments worth the unpacking of every payload. */
static bool slices_may_have_field(struct judge *judge, const struct term *term,
                                  const struct subject *subject)
{
    enum track_type type = judge->trace->tracks.items[subject->lane.owner].type;
    if (type == TRACK_SPAN &&
        ((subject->known & KNOWN_ROW) || text_is(term->name, SPAN_KEY_ARGUMENT) ||
         has_given_rules(judge->trace)))
        return true;
    return type != TRACK_FUNCGRAPH && judge_fields(judge, term, subject->file)->on_tracks[type];
}

static enum truth ask_slice_field(struct judge *judge, const struct term *term,
                                  struct subject *subject)
{
    if (!slices_may_have_field(judge, term, subject))
        return TRUTH_NO;
    if (!(subject->known & KNOWN_ROW))
        return TRUTH_MAYBE;
    struct trace_event events[2];
    subject_is_slice(judge, subject);
    struct value key = text_is(term->name, SPAN_KEY_ARGUMENT)
                           ? span_key(judge->trace, &subject->slice)
                           : NULL_VALUE;
    if (key.kind != VALUE_NULL)
        return term_truth(term, truth_of(key_passes(judge, term, key)));
    for (size_t i = 0, count = slice_events(judge->events, &subject->slice, events); i < count;
         i++) {
        enum truth truth = ask_event_field(judge, term, &events[i]);
        if (truth != TRUTH_MAYBE)
            return truth;
    }
    return TRUTH_NO;
}

enum truth ask_field(struct judge *judge, const struct term *term, struct subject *subject)
{
    if (subject->lane.kind == ITEM_SLICE)
        return ask_slice_field(judge, term, subject);
    if (subject->lane.kind != ITEM_EVENT || !(subject->known & KNOWN_TAG))
        return subject->lane.kind == ITEM_EVENT || subject->lane.kind == ITEM_NONE ? TRUTH_MAYBE
                                                                                   : TRUTH_NO;
    if (subject->known & KNOWN_ROW) {
        struct trace_event event = subject_event(subject);
        return truth_of(ask_event_field(judge, term, &event) == TRUTH_YES);
    }
    const struct term_in_file *own = judge_fields(judge, term, subject->file);
    return (uint64_t)subject->row.event.type < own->fields.count &&
                   own->fields.items[subject->row.event.type]
               ? TRUTH_MAYBE
               : TRUTH_NO;
}
