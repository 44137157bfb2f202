#include "cli/span_options.h"

#include "base/safe_text.h"

enum exit_status give_span_rules(const struct options *options, struct workspace *workspace)
{
    struct span_rules *rules = &workspace->span_builder.given;
    array_each(rule, &options->spans) {
        struct error error;
        size_t at, before = rules->list.count;
        if (!span_rules_add(rules, text_from(*rule), &error, &at))
            return fail_at(error.text, text_from(*rule), at);
        if (rules->list.count <= before)
            return fail_at("an earlier --span has this name", text_from(*rule), 0);
    }
    return EXIT_DONE;
}

enum exit_status report_span_failure(const struct options *options, struct workspace *workspace)
{
    struct span_builder *span_builder = &workspace->span_builder;
    span_builder->failure_is_new = false;
    if (span_builder->failure == SPANS_MADE)
        return EXIT_DONE;
    if (options->spans.count)
        return fail_with(span_builder->failure == SPANS_BAD_RULE ? EXIT_USAGE : EXIT_CANNOT,
                         span_builder->error.text);
    warn_user("warning: %s", span_builder->error.text);
    return EXIT_DONE;
}
