#include "ui/actions.h"

#include <stdio.h>

#include "base/memory.h"

#define HEADING_ENTRY(title) {ACTION_NONE, NULL, "", title},
#define ACTION_ENTRY(id, command, keys, help, ...) {ACTION_##id, command, keys, help},

const struct action_entry action_entries[] = {EACH_ACTION(HEADING_ENTRY, ACTION_ENTRY)};
const size_t action_entry_count = COUNT_OF(action_entries);

enum action action_named(struct text command)
{
    for (size_t i = 0; i < action_entry_count; i++)
        if (action_entries[i].command && text_is(command, action_entries[i].command))
            return action_entries[i].action;
    return ACTION_NONE;
}

const char *action_command(enum action action)
{
    size_t i = 0;
    while (action_entries[i].action != action)
        i++;
    return action_entries[i].command;
}

static keypress take_key(struct text *keys)
{
    keypress key;
    keys_take(keys, &key, &(struct error){0});
    return key;
}

void keymap_init(struct keymap *keymap)
{
    *keymap = (struct keymap){0};
    for (size_t i = 0; i < action_entry_count; i++)
        for (struct text keys = text_from(action_entries[i].keys); keys.size;)
            keymap_bind(keymap, take_key(&keys), action_entries[i].action, TEXT(""));
}

void keymap_finish(struct keymap *keymap)
{
    array_each(binding, &keymap->bindings)
        free(binding->command);
    array_finish(&keymap->bindings);
}

void keymap_bind(struct keymap *keymap, keypress key, enum action action, struct text command)
{
    size_t kept = 0;
    array_each(binding, &keymap->bindings) {
        if (binding->key == key)
            free(binding->command);
        else
            keymap->bindings.items[kept++] = *binding;
    }
    keymap->bindings.count = kept;
    if (action != ACTION_NONE || command.size)
        array_push(&keymap->bindings,
                   (struct binding){key, action, command.size ? text_duplicate(command) : NULL});
}

const struct binding *keymap_find(const struct keymap *keymap, keypress key)
{
    array_each(binding, &keymap->bindings)
        if (binding->key == key)
            return binding;
    return NULL;
}

struct label keymap_key(const struct keymap *keymap, enum action action)
{
    array_each(binding, &keymap->bindings)
        if (binding->action == action)
            return key_label(binding->key);
    return (struct label){""};
}

struct label keymap_all_keys(const struct keymap *keymap, enum action action)
{
    struct label label = {""};
    array_each(binding, &keymap->bindings) {
        size_t used = strlen(label.text);
        if (binding->action == action)
            snprintf(label.text + used, sizeof label.text - used, "%s%s", used ? " " : "",
                     key_label(binding->key).text);
    }
    return label;
}
