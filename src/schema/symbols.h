/* What a kernel's addresses stand for. Both tables are immutable once they are shared. */
#pragma once

#include "base/text.h"

struct symbol {
    struct text name;
    struct text module;   /* empty in the kernel proper */
    uint64_t start, size; /* it is taken to reach the next symbol, if that is near */
};

/* From the text of /proc/kallsyms. Lines that make no sense are skipped. The text is not kept. */
struct symbols *symbols_parse(struct text kallsyms);
void symbols_destroy(struct symbols *symbols);
bool symbols_are_empty(const struct symbols *symbols);
/* The symbol that holds `address`. `symbols` may be NULL. */
bool symbols_find(const struct symbols *symbols, uint64_t address, struct symbol *found);
/* The address of a global variable, or zero. `symbols` may be NULL. */
uint64_t symbols_variable_address(const struct symbols *symbols, struct text name);

/* Moves the symbols to where they were in an earlier boot, by the text of that buffer's
 * last_boot_info, and drops those of modules that it does not list. Returns what it added to the
 * addresses of the kernel proper. */
uint64_t symbols_move_to_boot(struct symbols *symbols, struct text last_boot_info);

/* From the text of tracefs's printk_formats: the strings that events record by address. */
struct kernel_strings *kernel_strings_parse(struct text printk_formats);
/* Adds to every address. */
void kernel_strings_move(struct kernel_strings *strings, uint64_t distance);
void kernel_strings_destroy(struct kernel_strings *strings);
/* `strings` may be NULL. */
bool kernel_strings_find(const struct kernel_strings *strings, uint64_t address,
                         struct text *found);
