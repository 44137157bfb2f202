#include "query/trace/decoder.h"

#include <pthread.h>

struct decoder {
    pthread_mutex_t lock;
    ARRAY(struct event_type *) types;
    struct symbols *symbols[BOOTS];
    struct kernel_strings *strings[BOOTS];
    atomic_bool source_changed;
};

struct decoder *decoder_create(void)
{
    struct decoder *decoder = NEW(struct decoder);
    pthread_mutex_init(&decoder->lock, NULL);
    return decoder;
}

void decoder_destroy(struct decoder *decoder)
{
    array_each(type, &decoder->types)
        event_type_destroy(*type);
    array_finish(&decoder->types);
    for (enum boot boot = 0; boot < BOOTS; boot++) {
        symbols_destroy(decoder->symbols[boot]);
        kernel_strings_destroy(decoder->strings[boot]);
    }
    pthread_mutex_destroy(&decoder->lock);
    free(decoder);
}

atomic_bool *decoder_source_changed(struct decoder *decoder)
{
    return &decoder->source_changed;
}

const struct event_type *decoder_type(struct decoder *decoder, const struct store *store,
                                      type_id type)
{
    if (type >= store->catalog.types.count)
        return NULL;
    const struct type_entry *entry = &store->catalog.types.items[type];
    struct abi abi = {entry->big_endian ? ORDER_BIG : ORDER_LITTLE, entry->long_size};
    pthread_mutex_lock(&decoder->lock);
    array_cover(&decoder->types, type);
    if (!decoder->types.items[type])
        decoder->types.items[type] =
            event_type_parse(store_string(store, entry->system), store_string(store, entry->format),
                             abi, &(struct error){0});
    const struct event_type *parsed = decoder->types.items[type];
    pthread_mutex_unlock(&decoder->lock);
    return parsed;
}

struct kernel_tables decoder_tables(struct decoder *decoder, struct payload_reader *payloads,
                                    enum boot boot)
{
    pthread_mutex_lock(&decoder->lock);
    if (!decoder->symbols[boot]) {
        struct buffer storage = {0};
        string_id given = payloads->store->catalog.overview.given_symbols;
        decoder->symbols[boot] =
            symbols_parse(given ? store_string(payloads->store, given)
                                : payload_read_table(payloads, TABLE_SYMBOLS, &storage));
        decoder->strings[boot] =
            kernel_strings_parse(payload_read_table(payloads, TABLE_STRINGS, &storage));
        if (boot == BOOT_LAST) {
            struct text info =
                store_string(payloads->store, payloads->store->catalog.overview.last_boot);
            kernel_strings_move(decoder->strings[boot],
                                symbols_move_to_boot(decoder->symbols[boot], info));
        }
        buffer_finish(&storage);
    }
    pthread_mutex_unlock(&decoder->lock);
    return (struct kernel_tables){decoder->symbols[boot], decoder->strings[boot]};
}
