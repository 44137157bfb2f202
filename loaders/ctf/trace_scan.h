/* A trace is a folder with a file named "metadata". Each other file in it is part of a stream. */
#pragma once

#include "loaders/ctf/folder.h"

/* Finds the traces and their stream files. Whatever cannot be read is reported and left out. */
void ctf_trace_scan(struct ctf_folder *folder);
