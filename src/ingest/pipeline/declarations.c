#include "ingest/pipeline/declarations.h"

#include "ingest/pipeline/problems.h"
#include "ingest/trackers/direct_records.h"
#include "ingest/trackers/threads.h"

static struct text keep(struct declarations *declarations, struct text text)
{
    declarations->size += text.size;
    return arena_copy(&declarations->texts, text);
}

void declarations_add(struct declarations *declarations, struct declaration declaration)
{
    struct track_declaration *track = &declaration.track;
    struct problem_report *problem = &declaration.problem;
    switch (declaration.kind) {
    case DECLARES_STRING:
        declaration.string = keep(declarations, declaration.string);
        break;
    case DECLARES_TYPE:
        break;
    case DECLARES_TRACK:
        track->name = keep(declarations, track->name);
        track->unit = keep(declarations, track->unit);
        track->scale_group = keep(declarations, track->scale_group);
        break;
    case DECLARES_PROBLEM:
        problem->kind = keep(declarations, text_from(problem->kind)).data;
        problem->detail = keep(declarations, text_from(problem->detail)).data;
        break;
    case DECLARES_NAME:
        declaration.name.text = keep(declarations, declaration.name.text);
        break;
    }
    declarations->size += sizeof declaration;
    array_push(&declarations->list, declaration);
}

static void add_type(struct ingest *ingest, const struct bound_type *bound)
{
    const struct event_type *type = bound->type;
    struct type_entry entry = {.meaning = bound->meaning,
                               .long_size = type->abi.long_size,
                               .big_endian = type->abi.order == ORDER_BIG,
                               .tracked = bound->rule != NULL};
    entry.system = writer_string(ingest->writer, text_from(type->system));
    entry.name = writer_string(ingest->writer, text_from(type->name));
    entry.format = writer_string(ingest->writer, type->format);
    array_push(&ingest->catalog->types, entry);
}

static void apply(const struct declaration *declaration, struct ingest *ingest)
{
    switch (declaration->kind) {
    case DECLARES_STRING:
        array_push(&ingest->declared_strings, writer_string(ingest->writer, declaration->string));
        break;
    case DECLARES_TYPE:
        add_type(ingest, &ingest->types.items[declaration->type]);
        break;
    case DECLARES_TRACK:
        direct_records_declare(ingest, &declaration->track);
        break;
    case DECLARES_PROBLEM:
        problems_report(ingest, &declaration->problem);
        break;
    case DECLARES_NAME:
        threads_suggest_name(ingest, declaration->name.tid, declaration->name.text);
        break;
    }
}

void declarations_apply(struct declarations *declarations, struct ingest *ingest)
{
    array_each(declaration, &declarations->list)
        apply(declaration, ingest);
    array_finish(&declarations->list);
    arena_finish(&declarations->texts);
    declarations->size = 0;
}
