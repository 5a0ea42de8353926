/* A tab is never skipped. At -O1, the argument of peek() is set once for a call in the loop and one after it.
 */
#include <stdio.h>

typedef struct Text {
    const unsigned char *data;
    size_t size, at;
} Text;

static volatile int result;

__attribute__((noinline)) static int peek(const Text *text) {
    return text->at < text->size ? text->data[text->at] : -1;
}

static void skip_blanks(Text *text) {
    while (peek(text) == ' ' || peek(text) == '\t')
        if (peek(text) != '\t')
            text->at++;
}

__attribute__((noinline)) static int next_token(Text *text) {
    int empty = 0;
    do {
        skip_blanks(text);
        if (peek(text) != ';')
            break;
        empty++;
    } while (++text->at < text->size);
    return empty;
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
    (void) puts("begun");
    result = next_token(&(Text){ data, size, 0 });
    return 0;
}
