#include "specimen.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "ingest/ingest.h"
#include "loaders/loaders.h"
#include "targets.h"

static void write_members(struct specimen *specimen, struct bytes input)
{
    struct members *members = &specimen->members;
    struct error error;
    for (struct text rest = bytes_as_text(input); rest.size;) {
        const char *end = memmem(rest.data, rest.size, NEXT_FILE, strlen(NEXT_FILE));
        struct text content = {rest.data, end ? (size_t)(end - rest.data) : rest.size};
        char name[32];
        snprintf(name, sizeof name, "stream_%zu", members->list.count);
        require(
            !content.size ||
                (file_write(specimen->source.file, members->size, text_as_bytes(content), &error) &&
                 members_add(members, members->loader ? name : specimen->loader->folder_marker,
                             content.size, &error)),
            &error);
        rest = text_skip(rest, content.size + strlen(NEXT_FILE));
    }
    specimen->source = members_as_source(members, specimen->source.file, false);
}

bool specimen_init(struct specimen *specimen, const struct loader *loader, struct bytes input)
{
    struct error error = {"$TTV_CACHE_DIR must name a folder"};
    struct folder folder = {.path = getenv("TTV_CACHE_DIR")};
    *specimen =
        (struct specimen){.loader = loader, .source = {.file = NO_FILE, .size = input.size}};
    if (loader_for((struct bytes){input.data, MIN(input.size, PROBE_SIZE)}, &error) != loader)
        return false;
    require(folder.path && file_create_temporary(folder, &specimen->source.file, &error), &error);
    if (loader->folder_marker)
        write_members(specimen, input);
    else
        require(file_write(specimen->source.file, 0, input, &error), &error);
    specimen->source.scratch = folder;
    return true;
}

void specimen_finish(struct specimen *specimen)
{
    if (specimen->trace) {
        trace_release(specimen->trace);
        store_release(specimen->file.store);
        decoder_destroy(specimen->file.decoder);
    }
    file_close(&specimen->source.file);
    members_finish(&specimen->members);
}

bool specimen_index(struct specimen *specimen)
{
    struct error error = {""};
    struct store_writer *writer = writer_create(specimen->source.scratch, &error);
    require(writer, &error);
    char *columns = store_columns_path(specimen->source.scratch.path);
    unlink(columns);
    free(columns);
    if (ingest_source(specimen->loader, specimen->source, writer, &(struct ingest_watcher){0},
                      &error)) {
        writer_begin_snapshot(writer);
        specimen->file =
            (struct trace_file){writer_end_snapshot(writer, &error), specimen->source.file,
                                .decoder = decoder_create(), .path = "input"};
        require(specimen->file.store, &error);
        specimen->trace = trace_create(&specimen->file, 1, true);
    }
    require(specimen->trace || error.text[0], &(struct error){"it is refused without a cause"});
    writer_destroy(writer);
    return specimen->trace;
}

struct buffer read_input(const char *path)
{
    struct error error = {"cannot open the input"};
    struct buffer input = {0};
    struct stat status;
    struct file file = {open(path, O_RDONLY | O_CLOEXEC)};
    require(fstat(file.descriptor, &status) == 0 &&
                file_read(file, 0, (size_t)status.st_size, &input, &error),
            &error);
    file_close(&file);
    return input;
}
