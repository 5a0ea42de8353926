#include "base/words.h"

#include <ctype.h>
#include <errno.h>

#include "base/buffer.h"
#include "base/text.h"

/* Appends the word at *at, without its quotes, and moves past it. */
static int word_read(const char **at, Buffer *word) {
    const char *s = *at;
    char quote = '\0';        /* ' or ", which are dropped */
    char substitution = '\0'; /* the ` or ) that ends one, which is kept whole */

    for (; *s != '\0'; s++) {
        if (*s == '\\' && quote != '\'') {
            if (*++s == '\0')
                return -EINVAL;
            buffer_append(word, s, 1);
        } else if (quote ? *s == quote : (*s == '"' || *s == '\'') && substitution != ')') {
            quote = (char) (quote ? '\0' : *s);
        } else if (quote) {
            buffer_append(word, s, 1);
        } else if (!substitution && strchr(" \t\r\n;&|<>", *s)) {
            break;
        } else {
            if (*s == substitution)
                substitution = '\0';
            else if (!substitution && *s == '`')
                substitution = '`';
            else if (!substitution && *s == '(' && endswith(buffer_text(word), "$"))
                substitution = ')';
            else if (!substitution && (*s == '(' || *s == ')'))
                return -EINVAL;
            buffer_append(word, s, 1);
        }
    }
    *at = s;
    return quote || substitution ? -EINVAL : 0;
}

int words_split(const char *text, Strv *ret_words, const char **ret_rest) {
    CLEANUP(strv_done) Strv words = { 0 };
    for (;;) {
        CLEANUP(buffer_done) Buffer word = { 0 };
        text += strspn(text, " \t\r\n");
        if (*text == '\0' || strchr(";&|<>", *text))
            break;
        if (word_read(&text, &word) < 0)
            return -EINVAL;
        /* The 2 of 2>file belongs to the redirection. */
        if (*text != '>' || !isdigit((unsigned char) buffer_text(&word)[0]))
            strv_take(&words, buffer_take(&word));
    }
    *ret_words = words;
    *ret_rest = text;
    words = (Strv){ 0 };
    return 0;
}
