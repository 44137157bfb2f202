/* The files in which symbols are looked for: those that the user gave, and those that a recording's
 * paths and build ids lead to. Nothing is ever fetched from a network. */
#pragma once

#include "loaders/loader.h"
#include "loaders/symbols/elf_file.h"
#include "loaders/symbols/searches.h"

/* A file as the recording describes it. */
struct wanted_file {
    const char *path;
    struct build_id build_id;
    uint64_t inode;   /* 0 if unknown */
    bool is_own_vdso; /* it is from the kernel that runs here, for programs of ttv's own kind */
};

struct given_file {
    const char *path;
    struct file file; /* unpacked */
    struct elf_file elf;
    bool is_used;
};

/* Zero all but `source` and `sink`. */
struct shelf {
    const struct source *source;
    struct sink *sink;
    ARRAY(struct given_file) given;
    bool is_unpacked;
    size_t memory_used;     /* by the symbols that have been read */
    struct buffer searches; /* for the source, which gets them at the end */
};

struct elf_symbols {
    struct elf_file elf;
    struct functions functions;
    uint64_t anchor; /* the address of the symbol that was asked for, or 0 */
    bool saw_other_build;
    struct buffer search; /* that found a full table; it matters only if that lacks a name */
};

/* Reports the files that the user gave to no avail. */
void shelf_report_unused(const struct shelf *shelf);
void shelf_finish(struct shelf *shelf);

/* Fails with why no file serves. `anchor` may be NULL. */
bool shelf_read_elf(struct shelf *shelf, const struct wanted_file *wanted, const char *anchor,
                    struct elf_symbols *found, struct error *error);
/* For symbols that lack a name which was asked for. */
void shelf_keep_searching(struct shelf *shelf, struct elf_symbols *symbols);
void elf_symbols_finish(struct elf_symbols *symbols);
/* From perf-PID.map. This machine's is believed only if the recording `is_local`. */
bool shelf_read_jit_map(struct shelf *shelf, int64_t pid, bool is_local,
                        struct functions *functions);

/* What those two would come upon, apart from the files that the user gave. */
void shelf_survey_elf(const struct symbol_search *search, const struct symbol_files *files,
                      struct search_result *result);
void shelf_survey_jit_map(const struct symbol_search *search, const struct symbol_files *files,
                          struct search_result *result);
/* Adds the identity of a regular file that can be read. */
void shelf_survey_path(const char *path, struct search_result *result);

/* The path of a file in perf's build-id cache, for the caller to free. */
char *shelf_cached_path(const struct build_id *id, const char *name);
/* All of a regular file, if it is not too large. */
bool shelf_read_text(const char *path, struct buffer *text);
/* The same for a file that the user named, which may be packed. */
bool shelf_read_given_text(const struct shelf *shelf, const char *path, struct buffer *text,
                           struct error *error);
