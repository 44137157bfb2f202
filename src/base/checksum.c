#include "base/checksum.h"

#ifdef HAVE_XXH_DISPATCH /* the same hash, by the widest vectors that the processor has */
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif

uint32_t checksum_of(struct bytes bytes)
{
    return (uint32_t)XXH3_64bits(bytes.data, bytes.size);
}
