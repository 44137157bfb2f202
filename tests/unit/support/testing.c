#include "support/testing.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>

#include "base/map.h"

uint64_t dice_bits(struct dice *dice)
{
    return dice->seed = map_key(dice->seed, 1);
}

uint32_t dice_roll(struct dice *dice, uint32_t sides)
{
    return (uint32_t)(dice_bits(dice) % sides);
}

char *scratch_create(void)
{
    const char *parent = getenv("TMPDIR");
    char *folder = string_printf("%s/ttv-test-XXXXXX", parent && *parent ? parent : P_tmpdir);
    assert_non_null(mkdtemp(folder));
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void scratch_remove(char *folder)
{
    assert_int_equal(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    free(folder);
}

struct file scratch_file(const char *folder, const char *name, struct bytes content)
{
    char *path = string_printf("%s/%s", folder, name);
    struct file file = {open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)};
    assert_true(file_write(file, 0, content, &(struct error){0}));
    free(path);
    return file;
}
