#include "schema/network.h"

#include <arpa/inet.h>

#include "schema/digits.h"

enum {
    IPV4_SIZE = 4,
    IPV6_SIZE = 16
};

static bool has_option(struct text extension, char letter)
{
    return text_contains(extension, (struct text){&letter, 1});
}

bool network_write_ipv4(struct text extension, struct bytes address, enum byte_order host_order,
                        struct buffer *out)
{
    if (address.size < IPV4_SIZE)
        return false;
    bool is_reversed =
        has_option(extension, 'l') || (has_option(extension, 'h') && host_order == ORDER_LITTLE);
    size_t min_digits = has_option(extension, 'i') ? 3 : 1;
    for (size_t i = 0; i < IPV4_SIZE; i++) {
        if (i > 0)
            buffer_add_char(out, '.');
        uint8_t part = address.data[is_reversed ? IPV4_SIZE - 1 - i : i];
        write_digits(part, RADIX_DECIMAL, min_digits, out);
    }
    return true;
}

bool network_write_ipv6(struct text extension, struct bytes address, struct buffer *out)
{
    if (address.size < IPV6_SIZE)
        return false;
    bool has_colons = has_option(extension, 'I');
    if (has_colons && has_option(extension, 'c')) {
        char compressed[INET6_ADDRSTRLEN];
        buffer_add_string(out, inet_ntop(AF_INET6, address.data, compressed, sizeof compressed));
        return true;
    }
    for (size_t i = 0; i < IPV6_SIZE; i += 2) {
        if (i > 0 && has_colons)
            buffer_add_char(out, ':');
        write_digits(load_u16(address.data + i, ORDER_BIG), RADIX_HEX, 4, out);
    }
    return true;
}

bool network_write_socket_address(struct text extension, struct bytes address,
                                  enum byte_order host_order, struct buffer *out)
{
    struct byte_cursor cursor = {.bytes = address, .order = host_order};
    uint64_t family = cursor_unsigned(&cursor, 2);
    cursor.order = ORDER_BIG;
    uint64_t port = cursor_unsigned(&cursor, 2);
    if (family == AF_INET6)
        cursor_take(&cursor, 4); /* the flow label */
    struct bytes host = cursor_take(&cursor, family == AF_INET6 ? IPV6_SIZE : IPV4_SIZE);
    if (cursor.overrun || (family != AF_INET && family != AF_INET6))
        return false;

    bool shows_port = has_option(extension, 'p');
    if (family == AF_INET) {
        network_write_ipv4(extension, host, host_order, out);
    } else {
        buffer_add_string(out, shows_port ? "[" : "");
        network_write_ipv6(extension, host, out);
        buffer_add_string(out, shows_port ? "]" : "");
    }
    if (shows_port) {
        buffer_add_char(out, ':');
        write_decimal(port, out);
    }
    return true;
}
