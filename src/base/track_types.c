#include "base/track_types.h"

#define ROW(id, type_name, type_number, ...) \
    [id] = {.name = (type_name), .number = (type_number), __VA_ARGS__},
const struct track_type_info track_types[TRACK_TYPES] = {EACH_TRACK_TYPE(ROW)};

#define NUMBERED(id, name, number, ...) [number] = (id),
enum track_type track_type_numbered(uint32_t number)
{
    /* The compiler objects to a number that is taken twice, or that leaves a gap. */
    static const enum track_type types[TRACK_TYPES] = {EACH_TRACK_TYPE(NUMBERED)};
    return types[number];
}
