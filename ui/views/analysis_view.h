/* A view of an analysis that runs as a job. The job starts only when its result is asked for, so
 * a view that is not on screen costs nothing. */
#pragma once

#include "ui/view.h"

struct analysis_view;

struct analysis_steps {
    /* On the job's thread. Nothing that it reads or writes is touched meanwhile. */
    bool (*compute)(struct analysis_view *view);
    /* Once it has succeeded. */
    void (*adopt)(struct analysis_view *view);
    /* Frees the result, if there is one. */
    void (*discard)(struct analysis_view *view);
};

enum analysis_phase {
    ANALYSIS_STALE,
    ANALYSIS_RUNNING,
    ANALYSIS_READY,
    ANALYSIS_FAILED
};

/* Zero all but the first two. */
struct analysis_view {
    struct view view;
    const struct analysis_steps *steps;
    enum analysis_phase phase;
    struct job job;
    struct scope scope, baseline; /* retained; without a baseline, that has no trace */
    bool succeeded;
    struct error error;
};

/* Whether the result may be read. If it is stale, this starts the job. */
bool analysis_view_ready(struct analysis_view *view);
/* Stops the job and discards the result. Call it before changing the request, and at the end. */
void analysis_view_reset(struct analysis_view *view);

/* For a view that is not ready: what it is waiting for, or why it failed. */
void analysis_view_draw_pending(const struct analysis_view *view, struct canvas *canvas,
                                struct area area);
/* For the same: Enter tries again. False for any other action. */
bool analysis_view_act_pending(struct analysis_view *view, enum action action);
/* For a result with nothing in it: which key widens the scope, or else what to record. */
void analysis_view_draw_empty(const struct analysis_view *view, struct canvas *canvas,
                              struct area area, const char *things, const char *command);
/* Ends a heading with the range and how much was incomplete. */
void analysis_view_draw_caveats(const struct analysis_view *view, struct pen *pen,
                                int64_t incomplete, const char *fate);

/* Members of a view_type. */
void analysis_view_changed(struct view *base, enum change change);
struct job *analysis_view_job(struct view *base);
