#include "loaders/chrome_json/micros.h"

#include "base/memory.h"
#include "base/scan.h"

enum {
    MAX_EXPONENT = 400,
    SAFE_DIGITS = 18 /* cannot overflow */
};

static nanos digit_at(struct text whole, struct text fraction, size_t at)
{
    if (at < whole.size)
        return whole.data[at] - '0';
    return at - whole.size < fraction.size ? fraction.data[at - whole.size] - '0' : 0;
}

bool micros_parse(struct text text, nanos *time)
{
    bool negative = SCAN(&text, "-");
    struct text whole = scan_digits(&text);
    struct text fraction = SCAN(&text, ".") ? scan_digits(&text) : TEXT("");
    int64_t exponent = 0;
    bool scaled = SCAN(&text, "e") || SCAN(&text, "E");
    if (whole.size + fraction.size == 0 ||
        (scaled ? !text_to_integer(text, &exponent) : text.size > 0))
        return false;

    int64_t places = (int64_t)whole.size + 3 + CLAMP(exponent, -MAX_EXPONENT, MAX_EXPONENT);
    nanos value = 0;
    int64_t at = 0, safe = MIN(places, SAFE_DIGITS);
    for (; at < MIN(safe, (int64_t)whole.size); at++)
        value = value * 10 + (whole.data[at] - '0');
    for (; at < safe; at++)
        value = value * 10 + digit_at(whole, fraction, (size_t)at);
    for (; at < places; at++)
        value = nanos_add(nanos_times(value, 10), digit_at(whole, fraction, (size_t)at));
    value = nanos_add(value, places >= 0 && digit_at(whole, fraction, (size_t)places) >= 5);
    *time = negative ? -value : value;
    return value != NANOS_MAX;
}
