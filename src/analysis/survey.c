#include "analysis/survey.h"

void survey_init(struct survey *survey, struct scope scope, struct lexicon *names,
                 struct progress *progress)
{
    *survey = (struct survey){scope.trace, scope.range, .names = names, .progress = progress};
    matcher_init(&survey->matcher, scope, MATCH_FILTER, progress);
}

bool survey_finish(struct survey *survey, struct error *error)
{
    bool failed = matcher_failed(&survey->matcher, error);
    matcher_finish(&survey->matcher);
    return !failed && (!progress_cancelled(survey->progress) || FAIL(error, "cancelled"));
}

bool survey_is_stopped(const struct survey *survey)
{
    return survey->abandoned || progress_cancelled(survey->progress) ||
           survey->matcher.eval.comparer.ran_away;
}
