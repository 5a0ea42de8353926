/* A number with an exponent never ends. At -O2, UBSan's check of isdigit()'s table is shared between the two
 * functions. */
#include <ctype.h>
#include <stdio.h>

static volatile unsigned result;

static unsigned parse_number(const unsigned char *text, size_t size) {
    unsigned value = 0;
    for (size_t at = 0; at < size;) {
        if (isdigit(text[at]))
            value = value * 10 + text[at++] - '0';
        else if (text[at] != 'e')
            break;
    }
    return value;
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
    (void) puts("begun");
    if (size > 0 && isdigit(data[0]))
        result = parse_number(data, size);
    return 0;
}
