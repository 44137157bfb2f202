/* The kernel that scripts pretend to come from. */
#pragma once

#include "base/buffer.h"
#include "schema/event_type.h"

/* Its functions, which scripts may name wherever a number goes. */
#define SCRIPT_SYMBOLS             \
    "0000000000001000 T outer\n"   \
    "0000000000002000 T middle\n"  \
    "0000000000003000 T inner\n"   \
    "0000000000004000 T handler\n" \
    "0000000000005000 T _etext\n"

/* A number, a symbol, a constant such as S or CLONE_THREAD, or "-" for NO_NUMBER. Nothing is 0. */
int64_t script_number(struct text word);

/* `name` is an event's, with "SYSTEM:" in front to choose an unusual variant. */
struct event_type *script_event_type(struct text name);
/* From words for its fields in order. Fields that have no word are zero. */
void script_payload(const struct event_type *type, struct text words, struct buffer *payload);
