/* For telling whether kilobytes of a file have changed. */
#pragma once

#include "base/bytes.h"

uint32_t checksum_of(struct bytes bytes);
