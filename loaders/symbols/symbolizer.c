#include "loaders/symbols/symbolizer.h"

#include <inttypes.h>
#include <sys/utsname.h>

#include "base/arena.h"
#include "loaders/symbols/address_spaces.h"
#include "loaders/symbols/code_sites.h"
#include "loaders/symbols/kernel.h"
#include "loaders/symbols/symbol_locator.h"
#include "schema/digits.h"

enum {
    MAX_BINARIES = 1 << 17,
    MAX_PATHS_SIZE = 32 << 20,
    MAX_PATH_SIZE = 4096,
    LOADER_ENTRY_SIZE = 80 /* _start and _dl_start_user */
};

#define KERNEL_PATH "[kernel.kallsyms]"

struct binary {
    struct wanted_file wanted;
    bool is_anonymous; /* memory that a JIT compiler may have filled */
    bool is_function;
    bool is_native_vdso; /* for programs with addresses as wide as ttv's */
    bool is_reported;
    struct elf_symbols *symbols; /* NULL until they are looked for */
    declared_string dso;         /* 0 until a frame needs it */
};

struct symbolizer {
    struct symbol_locator locator;
    struct debug_info debug_info;
    struct address_spaces spaces;
    struct address_cache cache; /* forgotten whenever the spaces change */
    struct code_sites sites;
    ARRAY(struct binary) binaries;
    struct map binary_of; /* by all that describes it */
    ARRAY(struct build_id) path_ids;
    struct map id_of_path;
    ARRAY(struct functions) jit_maps;
    struct map jit_map_of; /* by pid */
    struct arena arena;
    size_t paths_size;
    struct buffer name;

    struct wanted_kernel wanted_kernel;
    struct kernel_symbols kernel;
    bool was_kernel_searched, lacks_symbols;
};

struct symbolizer *symbolizer_create(const struct source *source, struct sink *sink)
{
    struct symbolizer *symbolizer = NEW(struct symbolizer);
    symbolizer->locator = (struct symbol_locator){.source = source, .sink = sink};
    symbolizer->debug_info.locator = &symbolizer->locator;
    return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    debug_info_finish(&symbolizer->debug_info);
    symbolizer_drop_sites(symbolizer);
    address_cache_finish(&symbolizer->cache);
    buffer_finish(&symbolizer->name);
    if (symbolizer->lacks_symbols)
        symbol_locator_report_unused(&symbolizer->locator);
    array_each(binary, &symbolizer->binaries)
        if (binary->symbols)
            elf_symbols_finish(binary->symbols);
    array_each(functions, &symbolizer->jit_maps)
        functions_finish(functions);
    array_finish(&symbolizer->binaries);
    array_finish(&symbolizer->path_ids);
    array_finish(&symbolizer->jit_maps);
    map_finish(&symbolizer->binary_of);
    map_finish(&symbolizer->id_of_path);
    map_finish(&symbolizer->jit_map_of);
    kernel_symbols_finish(&symbolizer->kernel);
    address_spaces_finish(&symbolizer->spaces);
    symbol_locator_finish(&symbolizer->locator);
    arena_finish(&symbolizer->arena);
    free(symbolizer);
}

void symbolizer_set_host(struct symbolizer *symbolizer, struct text host)
{
    struct utsname here;
    symbolizer->wanted_kernel.is_local = uname(&here) == 0 && text_is(host, here.nodename);
}

void symbolizer_set_release(struct symbolizer *symbolizer, struct text release)
{
    struct utsname here;
    symbolizer->wanted_kernel.is_other_release = uname(&here) || !text_is(release, here.release);
}

void symbolizer_set_kallsyms(struct symbolizer *symbolizer, const struct member *kallsyms)
{
    symbolizer->wanted_kernel.kallsyms = kallsyms;
}

void symbolizer_identify_path(struct symbolizer *symbolizer, struct text path,
                              struct bytes build_id)
{
    struct build_id id = build_id_from(build_id);
    uint32_t index = map_get(&symbolizer->id_of_path, text_hash(path));
    if (index != NO_ID) {
        /* Containers have different files under one path, and nothing says which is which. */
        if (!build_id_equal(&id, &symbolizer->path_ids.items[index]))
            symbolizer->path_ids.items[index] = (struct build_id){0};
    } else if (symbolizer->path_ids.count < MAX_BINARIES) {
        map_put(&symbolizer->id_of_path, text_hash(path), (uint32_t)symbolizer->path_ids.count);
        array_push(&symbolizer->path_ids, id);
    }
}

static bool is_anonymous(struct text path)
{
    static const char *const starts[] = {
        "//anon", "/anon_hugepage", "/dev/zero", "/memfd:", "/SYSV", "[anon", "[heap]", "[stack"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(path, starts[i]))
            return true;
    return path.size == 0;
}

/* NO_ID past the limits. */
static uint32_t binary_for(struct symbolizer *symbolizer, struct text path, struct bytes build_id,
                           uint64_t inode)
{
    path.size = MIN(path.size, MAX_PATH_SIZE);
    struct build_id id = build_id_from(build_id);
    uint32_t known = map_get(&symbolizer->id_of_path, text_hash(path));
    if (id.size == 0 && known != NO_ID)
        id = symbolizer->path_ids.items[known];
    uint64_t key =
        map_key(text_hash(path),
                id.size ? text_hash((struct text){(const char *)id.bytes, id.size}) : inode);
    uint32_t index = map_get(&symbolizer->binary_of, key);
    if (index != NO_ID || symbolizer->binaries.count >= MAX_BINARIES ||
        symbolizer->paths_size > MAX_PATHS_SIZE)
        return index;
    index = (uint32_t)symbolizer->binaries.count;
    map_put(&symbolizer->binary_of, key, index);
    symbolizer->paths_size += path.size;
    array_push(
        &symbolizer->binaries,
        (struct binary){.wanted = {arena_copy(&symbolizer->arena, path).data, id, .inode = inode},
                        .is_anonymous = is_anonymous(path)});
    return index;
}

static void report_missing(struct symbolizer *symbolizer, bool is_wrong, const char *path,
                           const struct build_id *id, const char *cause, const char *remedy)
{
    report_problem(symbolizer->locator.sink, is_wrong ? "wrong_symbols" : "missing_symbols",
                   SEVERITY_NOTE, 1, "no symbols for %s%s%s%s: %s; give %s", path,
                   id->size ? " (build id " : "", build_id_format(id).text, id->size ? ")" : "",
                   cause, remedy);
    symbolizer->lacks_symbols = true;
}

static void load_kernel_symbols(struct symbolizer *symbolizer)
{
    struct sink *sink = symbolizer->locator.sink;
    bool is_given = symbolizer->locator.source->symbols.kallsyms;
    struct error error;
    symbolizer->was_kernel_searched = true;
    if (kernel_symbols_read(&symbolizer->kernel, &symbolizer->locator, &symbolizer->wanted_kernel,
                            &error))
        return;
    report_missing(symbolizer, is_given || symbolizer->kernel.vmlinux.saw_other_build, "the kernel",
                   &symbolizer->wanted_kernel.build_id, error.text,
                   "--kallsyms with a copy of /proc/kallsyms from the recorded boot, or "
                   "--binary vmlinux");
    if (is_given)
        sink->add_table(sink, TABLE_SYMBOLS, (struct extent){0}, 0);
}

static void add_mapping(struct symbolizer *symbolizer, int64_t pid, struct mapping mapping)
{
    address_cache_forget(&symbolizer->cache);
    if (!address_spaces_map(&symbolizer->spaces, pid, mapping) || mapping.binary == NO_ID)
        report_note(symbolizer->locator.sink, "too_many_mappings",
                    "there are too many memory mappings, so addresses in the rest are not named");
}

void symbolizer_map(struct symbolizer *symbolizer, int64_t pid, const struct mapped_file *file)
{
    struct mapping mapping = {
        .start = file->start,
        .end = file->start + MIN(file->size, UINT64_MAX - file->start),
        .offset = file->is_image ? 0 : file->offset,
        .is_image = file->is_image,
    };
    /* perf maps "[kernel.kallsyms]_text", with that symbol's address for an offset. */
    bool is_kernel = pid == KERNEL_PID && text_starts_with(file->path, KERNEL_PATH);
    /* Programs of 32 and of 64 bits each have a vdso, and only its address tells them apart. Old
     * kernels give that for its offset. */
    bool is_vdso = text_is(file->path, VDSO_PATH), is_wide = file->start > UINT32_MAX;
    mapping.offset = is_vdso ? 0 : mapping.offset;
    mapping.binary = binary_for(symbolizer, is_kernel ? TEXT(KERNEL_PATH) : file->path,
                                file->build_id, is_vdso ? is_wide : file->inode);
    if (is_vdso && mapping.binary != NO_ID)
        symbolizer->binaries.items[mapping.binary].is_native_vdso =
            is_wide == (UINTPTR_MAX > UINT32_MAX);
    struct wanted_kernel *kernel = &symbolizer->wanted_kernel;
    if (is_kernel && mapping.binary != NO_ID && !kernel->anchor) {
        kernel->build_id = symbolizer->binaries.items[mapping.binary].wanted.build_id;
        kernel->anchor =
            arena_copy(&symbolizer->arena, text_skip(file->path, strlen(KERNEL_PATH))).data;
        kernel->anchor_address = kernel->anchor[0] ? file->offset : 0;
        /* A given list is checked at once, since it also names the fields of tracepoints. */
        if (symbolizer->locator.source->symbols.kallsyms && !symbolizer->was_kernel_searched)
            load_kernel_symbols(symbolizer);
    }
    if (is_kernel) {
        mapping.start = file->offset < mapping.end ? MAX(file->offset, file->start) : file->start;
        mapping.offset = 0;
    }
    add_mapping(symbolizer, pid, mapping);
}

void symbolizer_map_function(struct symbolizer *symbolizer, int64_t pid,
                             const struct mapped_file *function)
{
    symbolizer_map(symbolizer, pid, function);
    const struct mapping *found = address_spaces_find(&symbolizer->spaces, pid, function->start);
    if (found && function->size)
        symbolizer->binaries.items[found->binary].is_function = true;
}

void symbolizer_unmap(struct symbolizer *symbolizer, int64_t pid, uint64_t start)
{
    const struct mapping *found = address_spaces_find(&symbolizer->spaces, pid, start);
    address_cache_forget(&symbolizer->cache);
    if (found)
        address_spaces_map(&symbolizer->spaces, pid,
                           (struct mapping){found->start, found->end, .binary = NO_ID});
}

void symbolizer_identify(struct symbolizer *symbolizer, int64_t pid, uint64_t start,
                         struct bytes build_id)
{
    const struct mapping *found = address_spaces_find(&symbolizer->spaces, pid, start);
    if (!found)
        return;
    struct mapping mapping = *found;
    struct wanted_file wanted = symbolizer->binaries.items[mapping.binary].wanted;
    mapping.binary = binary_for(symbolizer, text_from(wanted.path), build_id, wanted.inode);
    add_mapping(symbolizer, pid, mapping);
}

void symbolizer_fork(struct symbolizer *symbolizer, int64_t parent, int64_t child)
{
    address_cache_forget(&symbolizer->cache);
    address_spaces_fork(&symbolizer->spaces, parent, child);
}

void symbolizer_forget(struct symbolizer *symbolizer, int64_t pid)
{
    address_cache_forget(&symbolizer->cache);
    address_spaces_forget(&symbolizer->spaces, pid);
}

/* Where the file's own symbols put the byte at `offset`. */
static bool linked_address(const struct elf_file *elf, bool is_image, uint64_t offset,
                           uint64_t *address)
{
    array_each(segment, &elf->segments) {
        if (is_image || (segment->is_code && offset - segment->offset < segment->size)) {
            *address = segment->address + offset - (is_image ? 0 : segment->offset);
            return true;
        }
    }
    return false;
}

static struct elf_symbols *symbols_of(struct symbolizer *symbolizer, struct binary *binary)
{
    if (binary->symbols)
        return binary->symbols;
    const struct wanted_file *wanted = &binary->wanted;
    struct error error;
    binary->wanted.is_own_vdso =
        binary->is_native_vdso && kernel_is_running(&symbolizer->wanted_kernel);
    binary->symbols = ARENA_NEW(&symbolizer->arena, struct elf_symbols, 1);
    binary->is_reported =
        !symbol_locator_read_elf(&symbolizer->locator, wanted, NULL, binary->symbols, &error);
    if (binary->is_reported)
        report_missing(symbolizer, binary->symbols->saw_other_build, wanted->path,
                       &wanted->build_id, error.text,
                       wanted->build_id.size ? "--binary FILE or --symfs DIR"
                       : strcmp(wanted->path, VDSO_PATH) == 0
                           ? "--binary with a copy named vdso, as perf keeps in ~/.debug"
                           : "--symfs DIR, or --binary with a file of that name");
    return binary->symbols;
}

/* An address, with what is mapped there. */
struct place {
    int64_t pid;
    uint64_t address, offset;
    struct binary *binary;     /* NULL if nothing is */
    struct linked_address elf; /* without a file, unless it is in the code of one that is here */
    bool has_debug_info;
};

static struct place place_of(struct symbolizer *symbolizer, int64_t pid, uint64_t address)
{
    const struct mapping *mapping = address_spaces_find(&symbolizer->spaces, pid, address);
    struct place place = {pid, .address = address};
    if (!mapping)
        return place;
    place.binary = &symbolizer->binaries.items[mapping->binary];
    place.offset = address - mapping->start + mapping->offset;
    place.elf.binary = mapping->binary;
    if (pid == KERNEL_PID || place.binary->is_anonymous || place.binary->is_function)
        return place;
    const struct elf_file *elf = &symbols_of(symbolizer, place.binary)->elf;
    if (linked_address(elf, mapping->is_image, place.offset, &place.elf.address)) {
        place.elf.file = &place.binary->wanted;
        place.has_debug_info = elf->has_debug_info;
    }
    return place;
}

static bool find_in_binary(struct symbolizer *symbolizer, const struct place *place,
                           struct text *name)
{
    struct binary *binary = place->binary;
    const struct wanted_file *wanted = &binary->wanted;
    if (place->elf.file && (functions_find(&binary->symbols->functions, place->elf.address, name) ||
                            functions_find(&binary->symbols->stubs, place->elf.address, name)))
        return true;
    symbol_locator_keep_searching(&symbolizer->locator, binary->symbols);
    if (!binary->is_reported && !binary->symbols->elf.has_symtab)
        report_missing(symbolizer, false, wanted->path, &wanted->build_id,
                       "it is stripped, and names only what it exports",
                       "its debug file with --binary");
    binary->is_reported = true;
    return false;
}

static bool find_in_jit_map(struct symbolizer *symbolizer, int64_t pid, uint64_t address,
                            struct text *name)
{
    uint32_t index = map_get(&symbolizer->jit_map_of, (uint64_t)pid);
    if (index == NO_ID) {
        index = (uint32_t)symbolizer->jit_maps.count;
        if (index >= MAX_BINARIES)
            return false;
        map_put(&symbolizer->jit_map_of, (uint64_t)pid, index);
        array_cover(&symbolizer->jit_maps, index);
        if (!symbol_locator_read_jit_map(&symbolizer->locator, pid,
                                         symbolizer->wanted_kernel.is_local,
                                         &symbolizer->jit_maps.items[index])) {
            char *remedy = string_printf("--binary perf-%" PRId64 ".map", pid);
            report_missing(symbolizer, false, "generated code", &(struct build_id){0},
                           "the JIT compiler's map file was not found", remedy);
            free(remedy);
        }
    }
    return functions_find(&symbolizer->jit_maps.items[index], address, name);
}

/* "[virtio_ring]" and "/lib/modules/6.1.0/virtio_ring.ko.xz" are both virtio_ring. */
static struct text module_name(const char *path)
{
    struct text name = text_from(basename(path));
    if (strcmp(path, KERNEL_PATH) == 0 || (path[0] != '[' && !strstr(path, ".ko")))
        return TEXT("");
    name = text_skip(name, path[0] == '[');
    return text_split(&name, path[0] == '[' ? ']' : '.');
}

static bool find_in_kernel(struct symbolizer *symbolizer, const struct binary *binary,
                           uint64_t address, struct text *name)
{
    if (!symbolizer->was_kernel_searched)
        load_kernel_symbols(symbolizer);
    return kernel_symbols_find(&symbolizer->kernel, address,
                               binary ? module_name(binary->wanted.path) : TEXT(""), name);
}

static bool find_name(struct symbolizer *symbolizer, const struct place *place, struct text *name)
{
    const struct binary *binary = place->binary;
    if (binary && binary->is_function) {
        *name = text_from(binary->wanted.path);
        return true;
    }
    if (place->pid == KERNEL_PID)
        return find_in_kernel(symbolizer, binary, place->address, name);
    return binary &&
           (binary->is_anonymous ? find_in_jit_map(symbolizer, place->pid, place->address, name)
                                 : find_in_binary(symbolizer, place, name));
}

static bool is_in_vmlinux(const struct place *place)
{
    return place->pid == KERNEL_PID && place->binary &&
           strcmp(place->binary->wanted.path, KERNEL_PATH) == 0;
}

/* Empty if nothing is mapped there. Valid until the next call. */
static struct text name_of(struct symbolizer *symbolizer, const struct place *place)
{
    const struct binary *binary = place->binary;
    struct buffer *out = &symbolizer->name;
    struct text name;
    if (find_name(symbolizer, place, &name))
        return name;
    if (!binary)
        return TEXT("");
    out->size = 0;
    buffer_add_string(out, binary->is_anonymous   ? "[jit]"
                           : is_in_vmlinux(place) ? "[kernel]"
                                                  : basename(binary->wanted.path));
    buffer_add_char(out, '+');
    write_hex(binary->is_anonymous ? place->address : place->offset, out);
    return buffer_text(out);
}

bool symbolizer_name(struct symbolizer *symbolizer, int64_t pid, uint64_t address,
                     struct buffer *out)
{
    struct place place = place_of(symbolizer, pid, address);
    struct text name = name_of(symbolizer, &place);
    buffer_add(out, name);
    return name.size;
}

bool symbolizer_is_mapped(const struct symbolizer *symbolizer, int64_t pid, uint64_t address)
{
    return address_spaces_find(&symbolizer->spaces, pid, address);
}

static declared_string dso_of(struct symbolizer *symbolizer, const struct place *place)
{
    struct binary *binary = place->binary;
    struct sink *sink = symbolizer->locator.sink;
    if (binary && !binary->dso)
        binary->dso =
            sink->add_string(sink, binary->is_anonymous  ? TEXT("[jit]")
                                   : binary->is_function ? TEXT(KERNEL_PATH)
                                                         : text_from(binary->wanted.path));
    return binary ? binary->dso : 0;
}

/* Of the instruction that is meant, in the file that may have its line. */
static struct place instruction_at(struct symbolizer *symbolizer, struct code_address code)
{
    struct place place = place_of(symbolizer, code.pid, code.address - code.is_return);
    const struct kernel_symbols *kernel = &symbolizer->kernel;
    if (is_in_vmlinux(&place) && !symbolizer->was_kernel_searched)
        load_kernel_symbols(symbolizer);
    if (kernel->vmlinux.elf.has_debug_info && kernel->vmlinux.anchor && is_in_vmlinux(&place)) {
        place.elf.address = place.address + kernel->shift;
        place.elf.file = &kernel->vmlinux_file;
        place.has_debug_info = true;
    }
    return place;
}

static struct code_site describe_site(struct symbolizer *symbolizer, struct code_address code,
                                      const struct place *place)
{
    /* A call may end its function. But a signal's handler returns to the start of one, and the
     * kernel's chains do not tell calls from interrupts. */
    struct text name;
    if ((code.is_return && code.pid == KERNEL_PID) || !find_name(symbolizer, place, &name)) {
        struct place exact = place_of(symbolizer, code.pid, code.address);
        name = name_of(symbolizer, &exact);
    }
    if (place->has_debug_info)
        debug_info_expect(&symbolizer->debug_info, place->elf);
    return (struct code_site){name, dso_of(symbolizer, place), place->has_debug_info,
                              is_in_vmlinux(place),
                              .elf = {place->elf.address, place->elf.binary, NULL}};
}

struct code_site *symbolizer_site(struct symbolizer *symbolizer, struct code_address code)
{
    struct cached_address *cached = address_cache_find(&symbolizer->cache, code);
    if (cached->site)
        return cached->site;
    struct place place = instruction_at(symbolizer, code);
    const uint64_t parts[] = {place.binary ? place.elf.binary : NO_ID, place.offset,
                              place.elf.file ? place.elf.address : place.address,
                              place.elf.file ? 0 : (uint64_t)code.pid, code.is_return};
    uint64_t key = text_hash((struct text){(const char *)parts, sizeof parts});
    struct code_site *site = code_sites_find(&symbolizer->sites, key);
    if (!site)
        site = code_sites_add(&symbolizer->sites, key, describe_site(symbolizer, code, &place));
    return cached->site = site;
}

static const struct source_frame *lines_of(struct symbolizer *symbolizer,
                                           const struct code_site *site)
{
    static const struct source_frame unknown;
    if (!site->has_debug_info)
        return &unknown;
    struct linked_address at = site->elf;
    at.file = site->is_in_vmlinux ? &symbolizer->kernel.vmlinux_file
                                  : &symbolizer->binaries.items[at.binary].wanted;
    return debug_info_frames(&symbolizer->debug_info, at);
}

void symbolizer_add_frames(struct symbolizer *symbolizer, struct code_site *site,
                           struct sample_builder *samples)
{
    if (!site->frames)
        code_sites_name_frames(&symbolizer->sites, site, lines_of(symbolizer, site),
                               symbolizer->locator.source->symbols.merges_inlined);
    const struct named_frame *frame = site->frames;
    do
        sample_add_located_frame(samples, frame->name, frame->location);
    while (frame++->location.is_inlined);
}

bool symbolizer_has_too_many_sites(const struct symbolizer *symbolizer)
{
    return code_sites_are_too_many(&symbolizer->sites);
}

void symbolizer_drop_sites(struct symbolizer *symbolizer)
{
    address_cache_forget(&symbolizer->cache);
    code_sites_finish(&symbolizer->sites);
}

/* The dynamic linker has no unwind table there. */
static bool is_in_loader_entry(const struct place *place)
{
    return text_starts_with(text_from(basename(place->binary->wanted.path)), "ld-") &&
           place->elf.address - place->binary->symbols->elf.entry < LOADER_ENTRY_SIZE;
}

const struct frame_rule *symbolizer_rule(struct symbolizer *symbolizer, int64_t pid,
                                         uint64_t address)
{
    static const struct frame_rule none = {.kind = RULE_NONE}, outermost = {.kind = RULE_OUTERMOST};
    if (symbolizer->debug_info.has_forgotten)
        address_cache_forget(&symbolizer->cache);
    symbolizer->debug_info.has_forgotten = false;
    struct cached_address *cached =
        address_cache_find(&symbolizer->cache, (struct code_address){pid, address, false});
    if (cached->rule)
        return cached->rule;
    struct place place = place_of(symbolizer, pid, address);
    if (!place.elf.file)
        return place.binary && place.binary->is_anonymous ? &none : NULL;
    const struct frame_rule *rule = debug_info_rule(&symbolizer->debug_info, place.elf);
    cached->rule = rule->kind == RULE_NONE && is_in_loader_entry(&place) ? &outermost : rule;
    return cached->rule;
}
