/* The kernel's code in user space, which is in no file. */
#pragma once

#include "base/file.h"

#define VDSO_PATH "[vdso]"

/* A copy of this process's own, for the caller to close. NO_FILE if it has none. */
struct file vdso_copy(void);
