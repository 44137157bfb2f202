/* trace-cmd's trace.dat, versions 6 and 7. */
#pragma once

#include "loaders/loader.h"

extern const struct loader tracedat_loader;
