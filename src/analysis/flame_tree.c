#include "analysis/flame_tree.h"

static flame_id add_node(struct flame_tree *tree, flame_id parent, name_id name)
{
    uint16_t depth = parent == NO_ID ? 0 : (uint16_t)(tree->flame.nodes.items[parent].depth + 1);
    array_push(&tree->name_ids, name);
    array_push(&tree->flame.nodes,
               (struct flame_node){
                   .parent = parent, .first_child = NO_ID, .next_sibling = NO_ID, .depth = depth});
    return (flame_id)tree->flame.nodes.count - 1;
}

void flame_tree_init(struct flame_tree *tree)
{
    *tree = (struct flame_tree){0};
    add_node(tree, NO_ID, NO_ID);
}

void flame_tree_finish(struct flame_tree *tree)
{
    flame_finish(&tree->flame);
    array_finish(&tree->name_ids);
    map_finish(&tree->children);
}

flame_id flame_tree_child(struct flame_tree *tree, flame_id parent, name_id name)
{
    uint64_t key = map_key(parent, name);
    flame_id child = map_get(&tree->children, key);
    if (child == NO_ID) {
        child = add_node(tree, parent, name);
        map_put(&tree->children, key, child);
    }
    return child;
}

void flame_node_offer_longest(struct flame_node *node, const struct item *call)
{
    if (node->longest.lane.kind == ITEM_NONE ||
        range_length(call->range) > range_length(node->longest.range))
        node->longest = *call;
}

static void add_inverted_stack(struct flame_tree *to, const struct flame_tree *from, flame_id last)
{
    const struct flame_node *nodes = from->flame.nodes.items, *leaf = &nodes[last];
    flame_id type = last;
    while (nodes[type].parent != FLAME_ROOT)
        type = nodes[type].parent;
    flame_id id = flame_tree_child(to, FLAME_ROOT, from->name_ids.items[type]);
    for (flame_id frame = last; frame != type; frame = nodes[frame].parent) {
        id = flame_tree_child(to, id, from->name_ids.items[frame]);
        struct flame_node *node = &to->flame.nodes.items[id];
        node->calls += leaf->calls;
        node->incomplete |= leaf->incomplete;
        flame_node_offer_longest(node, &leaf->longest);
    }
    to->flame.nodes.items[id].self = leaf->self;
    to->flame.nodes.items[id].baseline_self = leaf->baseline_self;
}

void flame_tree_invert(struct flame_tree *tree)
{
    struct flame_tree top_down = *tree;
    flame_tree_init(tree);
    for (flame_id id = FLAME_ROOT + 1; id < top_down.flame.nodes.count; id++)
        if (top_down.flame.nodes.items[id].calls || top_down.flame.nodes.items[id].baseline_self)
            add_inverted_stack(tree, &top_down, id);
    flame_tree_finish(&top_down);
}

static void sum_weights(struct flame *flame)
{
    for (size_t id = flame->nodes.count; id-- > FLAME_ROOT + 1;) {
        struct flame_node *node = &flame->nodes.items[id];
        struct flame_node *parent = &flame->nodes.items[node->parent];
        node->weight = nanos_add(node->weight, node->self);
        node->baseline = nanos_add(node->baseline, node->baseline_self);
        parent->weight = nanos_add(parent->weight, node->weight);
        parent->baseline = nanos_add(parent->baseline, node->baseline);
    }
}

static void name_nodes(struct flame_tree *tree, const struct lexicon *names)
{
    struct flame *flame = &tree->flame;
    struct text *copies = NEW_ARRAY(struct text, names->texts.count);
    for (size_t id = 0; id < names->texts.count; id++)
        copies[id] = arena_copy(&flame->names, names->texts.items[id]);
    flame->nodes.items[FLAME_ROOT].name = TEXT("all");
    for (size_t id = FLAME_ROOT + 1; id < flame->nodes.count; id++)
        flame->nodes.items[id].name = copies[tree->name_ids.items[id]];
    free(copies);
}

static int compare_siblings(const void *left, const void *right)
{
    const struct flame_node *a = *(struct flame_node *const *)left;
    const struct flame_node *b = *(struct flame_node *const *)right;
    return a->parent != b->parent ? COMPARE(a->parent, b->parent) : text_compare(a->name, b->name);
}

static void link_nodes(struct flame *flame)
{
    ARRAY(struct flame_node *) sorted = {0};
    array_each(node, &flame->nodes)
        if (node->parent != NO_ID && flame_node_width(node) > 0)
            array_push(&sorted, node);
    array_sort(&sorted, compare_siblings);
    for (size_t i = sorted.count; i-- > 0;) {
        struct flame_node *node = sorted.items[i], *parent = &flame->nodes.items[node->parent];
        node->next_sibling = parent->first_child;
        parent->first_child = (flame_id)(node - flame->nodes.items);
        flame->depth = MAX(flame->depth, node->depth);
    }
    array_finish(&sorted);
}

struct flame flame_tree_publish(struct flame_tree *tree, const struct lexicon *names)
{
    sum_weights(&tree->flame);
    name_nodes(tree, names);
    link_nodes(&tree->flame);
    struct flame flame = tree->flame;
    tree->flame = (struct flame){0};
    return flame;
}
