/* A flame while it grows: only self weights are kept, and nodes know only their parents. */
#pragma once

#include "analysis/flame.h"
#include "analysis/lexicon.h"

struct flame_tree {
    struct flame flame;
    ARRAY(name_id) name_ids; /* by node */
    struct map children;     /* by parent and name */
};

/* With the root alone. */
void flame_tree_init(struct flame_tree *tree);
void flame_tree_finish(struct flame_tree *tree);

/* Adds it if it is new, which moves the other nodes. */
flame_id flame_tree_child(struct flame_tree *tree, flame_id parent, name_id name);
void flame_node_offer_longest(struct flame_node *node, const struct item *call);

/* Turns each stack round, below its type. */
void flame_tree_invert(struct flame_tree *tree);
/* Sums, names and links the nodes, and hands them over. */
struct flame flame_tree_publish(struct flame_tree *tree, const struct lexicon *names);
