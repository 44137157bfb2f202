/* Runs a loader into a sink that counts its events, keeps its problems and drops the rest. */
#pragma once

#include "loaders/loader.h"
#include "workspace/checker.h"

/* False if the listener has stopped it, and the result is then incomplete. */
bool dry_run(const struct loader *loader, struct source source, struct check_listener *listener,
             struct check_result *check_result);
