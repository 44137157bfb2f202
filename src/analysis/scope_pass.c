#include "analysis/scope_pass.h"

void scope_pass_init(struct scope_pass *scope_pass, struct scope scope, struct name_table *names,
                     struct progress *progress)
{
    *scope_pass =
        (struct scope_pass){scope.trace, scope.range, .names = names, .progress = progress};
    matcher_init(&scope_pass->matcher, scope, MATCH_FILTER, progress);
}

bool scope_pass_finish(struct scope_pass *scope_pass, struct error *error)
{
    bool failed = matcher_failed(&scope_pass->matcher, error);
    matcher_finish(&scope_pass->matcher);
    return !failed && (!progress_cancelled(scope_pass->progress) || FAIL(error, "cancelled"));
}

bool scope_pass_is_stopped(const struct scope_pass *scope_pass)
{
    return scope_pass->abandoned || progress_cancelled(scope_pass->progress) ||
           scope_pass->matcher.eval.comparer.ran_away;
}
