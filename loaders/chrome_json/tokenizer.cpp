#include "loaders/chrome_json/tokenizer.h"

#include <simdjson.h>

namespace ondemand = simdjson::ondemand;
using ondemand::json_type;

static_assert(TOKENIZER_PADDING >= simdjson::SIMDJSON_PADDING, "simdjson reads past the end");

/* Anything deeper counts as a fault, which bounds the recursion. */
constexpr uint8_t DEEPEST = 64;

struct tokenizer {
    ondemand::parser parser;
    json_token tokens[TOKENIZER_MAX_SIZE]; /* of the latest object; each takes a byte or more */
    json_token *next;
};

/* Each of these returns false at a fault. */

static bool add_members(tokenizer &to, ondemand::object object, uint8_t depth);
static bool add_elements(tokenizer &to, ondemand::array array, uint8_t depth);

[[gnu::always_inline]] static inline bool add(tokenizer &to, json_token_kind kind, uint8_t depth,
                                              std::string_view text)
{
    *to.next++ = {text.data(), static_cast<uint32_t>(text.size()), static_cast<uint8_t>(kind),
                  depth};
    return true;
}

/* A number keeps its digits. Unless it is a plain count, it is converted to check them. */
[[gnu::always_inline]] static inline bool add_number(tokenizer &to, ondemand::value &value,
                                                     uint8_t depth)
{
    std::string_view digits = value.raw_json_token();
    while (digits.back() == ' ' || digits.back() == '\n' || digits.back() == '\r' ||
           digits.back() == '\t')
        digits.remove_suffix(1);
    bool is_count = digits.front() != '0' || digits.size() == 1;
    for (char digit : digits)
        is_count &= digit >= '0' && digit <= '9';
    return (is_count || !value.get_double().error()) && add(to, TOKEN_NUMBER, depth, digits);
}

[[gnu::always_inline]] static inline bool
add_value(tokenizer &to, simdjson::simdjson_result<ondemand::value> result, uint8_t depth)
{
    json_type type;
    if (result.type().get(type))
        return false;
    ondemand::value &value = result.value_unsafe();
    if (type == json_type::number)
        return add_number(to, value, depth);
    if (std::string_view text; type == json_type::string)
        return !value.get(text) && add(to, TOKEN_STRING, depth, text);
    if (ondemand::object object; type == json_type::object)
        return depth < DEEPEST && !value.get(object) && add(to, TOKEN_OBJECT, depth, "{") &&
               add_members(to, object, depth + 1) && add(to, TOKEN_END, depth, "");
    if (ondemand::array array; type == json_type::array)
        return depth < DEEPEST && !value.get(array) && add(to, TOKEN_ARRAY, depth, "[") &&
               add_elements(to, array, depth + 1) && add(to, TOKEN_END, depth, "");
    if (bool truth; type == json_type::boolean)
        return !value.get(truth) && add(to, TOKEN_BOOLEAN, depth, truth ? "true" : "false");
    bool is_null;
    return !value.is_null().get(is_null) && is_null && add(to, TOKEN_NULL, depth, "null");
}

static bool add_members(tokenizer &to, ondemand::object object, uint8_t depth)
{
    for (auto member : object) {
        std::string_view key;
        if (member.unescaped_key().get(key) || !add(to, TOKEN_KEY, depth, key) ||
            !add_value(to, member.value(), depth))
            return false;
    }
    return true;
}

static bool add_elements(tokenizer &to, ondemand::array array, uint8_t depth)
{
    for (auto element : array)
        if (!add_value(to, element, depth))
            return false;
    return true;
}

tokenizer *tokenizer_create(void)
{
    return new tokenizer;
}

void tokenizer_destroy(tokenizer *tokenizer)
{
    delete tokenizer;
}

void tokenizer_read_array(tokenizer *tokenizer, const char *text, size_t size,
                          object_handler *handler)
{
    ondemand::document document;
    ondemand::array array;
    if (size > TOKENIZER_MAX_SIZE ||
        tokenizer->parser.iterate(text, size, size + TOKENIZER_PADDING).get(document) ||
        document.get(array))
        return;
    for (auto element : array) {
        std::string_view brace;
        ondemand::object object;
        if (element.raw_json_token().get(brace) || element.get(object))
            return;
        handler->begin(handler, brace.data());
        tokenizer->next = tokenizer->tokens;
        if (!add_members(*tokenizer, object, 1))
            return;
        handler->end(handler, tokenizer->tokens,
                     static_cast<size_t>(tokenizer->next - tokenizer->tokens));
    }
}
