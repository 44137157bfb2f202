/* The instructions that stacks have held so far, each with the frames that it stands for. */
#pragma once

#include "base/arena.h"
#include "loaders/common/samples.h"
#include "loaders/symbols/dwarf/debug_info.h"

struct named_frame {
    struct text name;
    struct frame_location location;
};

/* An instruction in a stack. All processes that run the same file share it. */
struct code_site {
    struct text name; /* of the function that was called */
    declared_string dso;
    bool has_debug_info, is_in_vmlinux;
    struct linked_address elf;        /* without its file, which can move */
    const struct named_frame *frames; /* NULL until they are needed; the last is not inlined */
};

/* A zeroed one is empty. */
struct code_sites {
    ARRAY(struct code_site *) list;
    struct map by_place;
    struct arena arena;
    size_t size;
};

/* NULL if none has been added under that key. */
struct code_site *code_sites_find(const struct code_sites *sites, uint64_t place);
/* The name is copied. */
struct code_site *code_sites_add(struct code_sites *sites, uint64_t place, struct code_site site);
/* `lines` is as from debug_info_frames(). */
void code_sites_name_frames(struct code_sites *sites, struct code_site *site,
                            const struct source_frame *lines, bool merges_inlined);
bool code_sites_are_too_many(const struct code_sites *sites);
/* Leaves it empty. */
void code_sites_finish(struct code_sites *sites);
