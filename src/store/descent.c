#include "store/descent.h"

#include "store/subtree.h"

enum {
    KEYS_AT_ONCE = 256
};

/* A subtree, and the keys that lie inside it. */
struct holder {
    struct subtree tree;
    uint32_t first_key, end_key;
};

struct level {
    struct holder holders[KEYS_AT_ONCE];
    size_t count;
};

struct descent {
    const struct lane *lane;
    int64_t keys[KEYS_AT_ONCE]; /* on the lane's own clock */
    uint32_t rows[KEYS_AT_ONCE];
};

/* Answers the keys from `key` on that come before the subtree, and gives it those inside it.
 * Returns the next. */
static uint32_t take_keys(struct descent *descent, struct subtree tree, uint32_t key, uint32_t end,
                          struct level *level)
{
    for (; key < end && descent->keys[key] <= tree.summary->first; key++)
        descent->rows[key] = tree.first;
    uint32_t first = key;
    while (key < end && descent->keys[key] < tree.summary->reach)
        key++;
    if (key > first)
        level->holders[level->count++] = (struct holder){tree, first, key};
    return key;
}

static void open_holder(struct descent *descent, struct holder holder, struct level *below)
{
    struct node node = subtree_open_node(descent->lane, holder.tree);
    for (uint32_t key = holder.first_key, next; key < holder.end_key; key = next) {
        struct subtree child = node_child(&node, node_first_reaching(&node, descent->keys[key]));
        next = take_keys(descent, child, key, holder.end_key, below);
        if (next == key) /* only a damaged node falls short of its own summary */
            descent->rows[next++] = child.first;
    }
}

static void expect_level(const struct lane *lane, const struct level *level)
{
    place places[KEYS_AT_ONCE];
    for (size_t i = 0; i < level->count; i++)
        places[i] = level->holders[i].tree.summary->child;
    image_expect(lane->image, places, level->count, NODE_ENTRIES * sizeof(struct summary));
}

/* Returns the one of the two levels that has the blocks. All keys but theirs are answered. */
static const struct level *descend(struct descent *descent, const int64_t *keys, uint32_t count,
                                   struct level levels[static 2])
{
    const struct lane *lane = descent->lane;
    for (uint32_t key = 0; key < count; key++) {
        descent->keys[key] = nanos_sub(keys[key], lane->shift);
        descent->rows[key] = lane->count;
    }
    uint32_t height = height_for_rows(lane->count);
    levels[height % 2].count = 0;
    if (lane->count)
        take_keys(descent, subtree_root(lane), 0, count, &levels[height % 2]);
    for (; height > 0; height--) {
        struct level *level = &levels[height % 2], *below = &levels[(height - 1) % 2];
        below->count = 0;
        for (size_t i = 0; i < level->count; i++)
            open_holder(descent, level->holders[i], below);
        expect_level(lane, below);
    }
    return &levels[0];
}

void lane_first_reaching_each(const struct lane *lane, const int64_t *keys, size_t count,
                              uint32_t *rows)
{
    struct descent descent;
    struct level levels[2];
    descent.lane = lane;
    for (size_t done = 0; done < count; done += KEYS_AT_ONCE) {
        uint32_t taken = (uint32_t)MIN(count - done, KEYS_AT_ONCE);
        const struct level *blocks = descend(&descent, keys + done, taken, levels);
        for (size_t i = 0; i < blocks->count; i++) {
            struct holder holder = blocks->holders[i];
            struct block block;
            subtree_open_block(lane, holder.tree, &block);
            for (uint32_t key = holder.first_key; key < holder.end_key; key++)
                descent.rows[key] = holder.tree.first +
                                    block_first_reaching(&block, lane->shape, descent.keys[key]);
        }
        memcpy(rows + done, descent.rows, taken * sizeof *rows);
    }
}

void lane_expect_keys(const struct lane *lane, const int64_t *keys, size_t count)
{
    struct descent descent;
    struct level levels[2];
    descent.lane = lane;
    for (size_t done = 0; done < count && lane->count > BLOCK_ROWS; done += KEYS_AT_ONCE)
        descend(&descent, keys + done, (uint32_t)MIN(count - done, KEYS_AT_ONCE), levels);
}
