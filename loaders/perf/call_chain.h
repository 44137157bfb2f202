/* Names the frames of a sample. */
#pragma once

#include "loaders/perf/interpreter.h"

/* The PERF_CONTEXT_... that a record's `misc` stands for. */
uint64_t context_of_mode(uint16_t misc);
/* Gives them to the thread records' sample builder, the leaf first. */
void call_chain_add(struct interpreter *interpreter, const struct attr *attr,
                    const struct decoded *record);
