#include "base/units.h"
#include "cli/command.h"

static bool asks_for(const struct options *options, const char *word)
{
    return options->files.count == 1 && strcmp(options->files.items[0], word) == 0;
}

static bool check(const struct options *options, struct error *error)
{
    return asks_for(options, "list") || asks_for(options, "clear") ||
           FAIL(error, "cache takes one word: list or clear");
}

static void list(const struct cache *cache, enum table_format format)
{
    static const struct column columns[] = {{"file", DISPLAY_PLAIN},
                                            {"size", DISPLAY_SIZE},
                                            {"last_used", DISPLAY_PLAIN},
                                            {"index", DISPLAY_PLAIN}};
    struct cache_listing listing = cache_list(cache);
    struct table table;
    table_init(&table, columns, COUNT_OF(columns));
    array_each(index, &listing.indexes) {
        char used[32];
        strftime(used, sizeof used, "%F %T", localtime_r(&index->used.tv_sec, &(struct tm){0}));
        TABLE_ADD(&table, text_value(text_from(index->label)), integer_value((int64_t)index->size),
                  text_value(text_from(used)), text_value(text_from(index->folder)));
    }
    print_table(stdout, format, &table, UNIT_NANOS);
    table_finish(&table);
    cache_listing_finish(&listing);
}

static void clear(struct cache *cache)
{
    uint64_t freed = cache_trim(cache, 0);
    struct cache_listing left = cache_list(cache);
    printf("freed %s", format_size(freed).text);
    if (left.indexes.count)
        printf("; kept %zu in use", left.indexes.count);
    putchar('\n');
    cache_listing_finish(&left);
}

static enum exit_status run(const struct options *options, struct workspace *workspace)
{
    (void)workspace;
    struct cache cache;
    struct error error;
    bool ready = cache_init(&cache, &error);
    if (ready && asks_for(options, "list"))
        list(&cache, options->format);
    else if (ready)
        clear(&cache);
    cache_finish(&cache);
    return ready ? EXIT_DONE : fail_with(EXIT_CANNOT, error.text);
}

const struct command cache_command = {
    "cache",      "list|clear",   "List the cached indexes of traces, or remove those not in use.",
    TAKES_FORMAT, .check = check, .run = run};
