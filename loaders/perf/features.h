/* The optional parts of the header: the machine, the command, build ids and events' names. */
#pragma once

#include "loaders/perf/session.h"

enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OSRELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_NRCPUS = 7,
    FEATURE_CPUDESC = 8,
    FEATURE_CMDLINE = 11,
    FEATURE_EVENT_DESC = 12,
    FEATURE_CPU_TOPOLOGY = 13,
    FEATURE_AUXTRACE = 18,
    FEATURE_STAT = 19,
    FEATURE_SAMPLE_TIME = 21,
    FEATURE_MEM_TOPOLOGY = 22,
    FEATURE_DIR_FORMAT = 24,
    FEATURE_BPF_PROG_INFO = 25,
    FEATURE_BPF_BTF = 26,
    FEATURE_CLOCK_DATA = 29,
    FEATURE_PMU_CAPS = 31,
    KNOWN_FEATURES
};

/* `offset` is where the bytes are in the source. */
void feature_apply(struct session *session, uint64_t feature, struct bytes bytes, uint64_t offset);
void feature_check_zeros(struct session *session, uint64_t feature, struct bytes bytes,
                         uint64_t offset);
void features_add_build_ids(struct session *session, struct bytes records);
/* Tells the sink what is known so far. */
void features_describe(struct session *session);
