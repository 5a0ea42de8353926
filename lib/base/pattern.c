#include "base/pattern.h"

#include <regex.h>

int pattern_check(const char *pattern, Error *error) {
    regex_t regex;
    char why[128];

    const int r = regcomp(&regex, pattern, REG_EXTENDED);
    if (r != 0) {
        (void) regerror(r, &regex, why, sizeof why);
        return error_set(error, -EINVAL, "'%s' is no extended regular expression: %s", pattern, why);
    }
    const int groups = (int) regex.re_nsub;
    regfree(&regex);
    return groups;
}
