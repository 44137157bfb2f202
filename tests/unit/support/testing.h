/* cmocka, with the headers that it needs first, and what most tests want beside it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/memory.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(string, part)                                 \
    do {                                                              \
        if (!strstr(string, part))                                    \
            fail_msg("\"%s\" does not contain \"%s\"", string, part); \
    } while (0)

/* The same numbers on every machine. Any seed will do. */
struct dice {
    uint64_t seed;
};

uint64_t dice_bits(struct dice *dice);
/* From 0 to `sides` - 1. */
uint32_t dice_roll(struct dice *dice, uint32_t sides);

/* A new empty folder. Removing it takes all that is in it, and frees the name. */
char *scratch_create(void);
void scratch_remove(char *folder);
/* A file with this content, open for reading and writing. */
struct file scratch_file(const char *folder, const char *name, struct bytes content);
