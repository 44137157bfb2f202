#include "loaders/symbols/vdso.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

struct file vdso_copy(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number */
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NO_FILE;
    /* Its section headers come last. */
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    struct file copy = {memfd_create("vdso", MFD_CLOEXEC)};
    if (copy.descriptor >= 0 && write(copy.descriptor, header, size) != (ssize_t)size)
        file_close(&copy);
    return copy;
}
