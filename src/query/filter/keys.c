#include "query/filter/keys.h"

#include "query/filter/values.h"
#include "query/samples.h"
#include "query/trace/file_facts.h"

#define ROW(id, key_name, key_type, key_scope, evaluator, checker, ...) \
    [FILTER_KEY_##id] = {.name = (key_name),                            \
                         .type = (key_type),                            \
                         .scope = (key_scope),                          \
                         .evaluate = (evaluator),                       \
                         .check_value = (checker),                      \
                         __VA_ARGS__},
const struct filter_key_info filter_keys[FILTER_KEYS] = {EACH_FILTER_KEY(ROW)};
