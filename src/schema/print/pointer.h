/* The kernel's extensions of %p. */
#pragma once

#include "schema/event_type.h"
#include "schema/print/conversion.h"
#include "schema/symbols.h"

enum pointer_style {
    POINTER_ADDRESS,       /* %p, %px, and any extension that is not known */
    POINTER_SYMBOL,        /* %ps, %pf */
    POINTER_SYMBOL_OFFSET, /* %pS, %pF, %pB */

    /* These show what the pointer points to. */
    POINTER_MAC,            /* %pM, %pm */
    POINTER_IPV4,           /* %pI4, %pi4 */
    POINTER_IPV6,           /* %pI6, %pi6 */
    POINTER_SOCKET_ADDRESS, /* %pIS, %piS */
    POINTER_UUID,           /* %pU */
    POINTER_HEX,            /* %*ph */
    POINTER_BITMAP,         /* %*pb, %*pbl */
};

enum pointer_style pointer_style_of(struct text extension);

static inline bool pointer_shows_symbol(enum pointer_style style)
{
    return style == POINTER_SYMBOL || style == POINTER_SYMBOL_OFFSET;
}

static inline bool pointer_shows_target(enum pointer_style style)
{
    return style >= POINTER_MAC;
}

/* Returns whether it wrote a symbol's name, rather than a number. */
bool pointer_write_address(enum pointer_style style, uint64_t address,
                           const struct symbols *symbols, struct buffer *out);

/* Writes "?" if the target is too short. */
void pointer_write_target(enum pointer_style style, const struct conversion *conversion,
                          struct bytes target, struct abi abi, struct buffer *out);
