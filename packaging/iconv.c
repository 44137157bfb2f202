/* Linked into the static program only. The C library would load its converter of UTF-16 from the
 * machine, where it may be missing or of another release. That of UCS-2 is built in, and differs
 * only in having no characters past U+FFFF. */
#include <iconv.h>
#include <string.h>

iconv_t real_iconv_open(const char *to, const char *from) __asm__("__real_iconv_open");
iconv_t wrapped_iconv_open(const char *to, const char *from) __asm__("__wrap_iconv_open")
    __attribute__((used));

iconv_t wrapped_iconv_open(const char *to, const char *from)
{
    return real_iconv_open(to, strcmp(from, "UTF-16LE") == 0   ? "UCS-2LE"
                               : strcmp(from, "UTF-16BE") == 0 ? "UCS-2BE"
                                                               : from);
}
