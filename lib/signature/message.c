#include "signature/message.h"

enum {
    STEM_WORDS_MAX = 10,
    SENTENCE_WORDS_MAX = 40,
    HEX_DIGITS_MIN = 8, /* a shorter run of a to f may be a word */
};

static bool is_prose(char c) {
    return is_letter(c) || c == '_' || c == '-';
}

/* The phrase "unknown opcode" is followed by the opcode, quoted or not. So the stem ends one word after
 * "unknown" and its like. */
static bool announces_input(Span word) {
    static const Span words[] = { WORD("nknown"), WORD("nexpected"), WORD("nsupported"), WORD("nrecogni") };
    return (span_take(&word, "u") || span_take(&word, "U")) && SPAN_MATCHES(word, MATCH_START, words);
}

/* The opening words, of which there are at most limit. With takes_numbers, a number counts as a word. */
static Span opening_words(Span message, int limit, bool takes_numbers) {
    message = span_trim(message);
    Span stem = { message.at, message.at };
    for (int left = limit; left > 0; left--) {
        const bool is_number = takes_numbers && !span_is_empty(message) && is_digit(*message.at);
        Span word = span_take_while(&message, is_number ? is_word : is_prose);
        while (span_take(&message, "::"))
            word.end = span_take_while(&message, is_prose).end;
        const bool more = span_take(&message, " ");
        if (span_is_empty(word) || !(is_number || is_letter(*word.at)))
            break;
        if (!more && !span_is_empty(message) && !strchr(":,.!(", *message.at))
            break;
        stem.end = word.end;
        if (!more)
            break;
        if (announces_input(word))
            left = MIN(left, 2);
    }
    return stem;
}

Span message_stem(Span message) {
    return opening_words(message, STEM_WORDS_MAX, false);
}

Span message_sequel(Span message) {
    const Span stem = message_stem(message);
    const Span sequel = { stem.end, opening_words(message, SENTENCE_WORDS_MAX, true).end };
    const Span last = span_after_last(sequel, ' ');
    /* "bad length N" says no more than "bad length". */
    const bool is_lone_number = span_size(last) + 1 == span_size(sequel) && is_digit(*last.at);
    return span_is_empty(stem) || is_lone_number ? (Span){ 0 } : sequel;
}

static bool is_hex_digit(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

static bool is_in_number(char c) {
    return is_word(c) || c == '.' || c == '+' || c == '-';
}

static bool take_number(Span *text) {
    Span rest = *text;
    (void) span_take(&rest, "-");
    Span word = span_take_while(&rest, is_word);
    if (span_is_empty(word))
        return false;
    if (is_digit(*word.at))
        (void) span_take_while(&rest, is_in_number);
    else if (!span_is(word, "inf") && !span_is(word, "nan") &&
             (span_size(span_take_while(&word, is_hex_digit)) < HEX_DIGITS_MIN || !span_is_empty(word)))
        return false;
    *text = rest;
    return true;
}

void message_mask(Span message, Buffer *out) {
    while (!span_is_empty(message)) {
        if (take_number(&message)) {
            buffer_puts(out, "N");
            continue;
        }
        const char *start = message.at;
        if (span_is_empty(span_take_while(&message, is_word)))
            message.at++;
        buffer_append(out, start, (size_t) (message.at - start));
    }
}
