#include "base/nearest.h"

#include <ctype.h>

#include "base/memory.h"

enum {
    LONGEST_NAME = 64
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The fewest letters to add, drop, change or swap with a neighbour. */
static size_t edit_distance(struct text a, struct text b)
{
    size_t rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a.size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b.size; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1,
                         above[j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.size % 3][b.size];
}

void nearest_offer(struct nearest *nearest, struct text name)
{
    if (name.size > LONGEST_NAME || nearest->typed.size > LONGEST_NAME)
        return;
    size_t distance = edit_distance(nearest->typed, name);
    bool close = distance <= (nearest->typed.size + 2) / 3 ||
                 (nearest->typed.size >= 3 && text_contains(name, nearest->typed));
    if (close && (nearest->best.size == 0 || distance < nearest->distance)) {
        nearest->best = name;
        nearest->distance = distance;
    }
}

bool fail_with_nearest(struct error *error, const char *lack, const struct nearest *nearest)
{
    if (nearest->best.size)
        return FAIL(error, "%s '%.*s'; did you mean %.*s?", lack, TEXT_ARGS(nearest->typed),
                    TEXT_ARGS(nearest->best));
    return FAIL(error, "%s '%.*s'", lack, TEXT_ARGS(nearest->typed));
}
