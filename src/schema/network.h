/* Internet addresses as text. `extension` is what follows the %p, such as "I6c" or "ISpc".
 * Each returns false, with nothing appended, if the bytes hold no such address. */
#pragma once

#include "base/buffer.h"

bool network_write_ipv4(struct text extension, struct bytes address, enum byte_order host_order,
                        struct buffer *out);
bool network_write_ipv6(struct text extension, struct bytes address, struct buffer *out);

/* From a struct sockaddr_in or sockaddr_in6. */
bool network_write_socket_address(struct text extension, struct bytes address,
                                  enum byte_order host_order, struct buffer *out);
