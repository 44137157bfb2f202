/* Formats that ttv does not read but knows, so that it can say what to do with them. */
#pragma once

#include "base/file.h"

/* Both give a sentence that starts "it is", or NULL. */
const char *foreign_file(struct bytes head);
const char *foreign_folder(struct file folder);

/* Whether it starts an object of JSON, and has no member of a trace's. */
bool is_other_json(struct text head);
