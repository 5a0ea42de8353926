#include "target/manifest.h"

#include "base/text.h"

/* Neither a table's name nor a binary's holds a blank or a '#'. */
static void squeeze(char *line) {
    char *to = line;
    for (const char *at = line; *at != '\0' && *at != '#'; at++)
        if (!strchr(" \t\"'", *at))
            *to++ = *at;
    *to = '\0';
}

void manifest_binaries(const char *text, Strv *names) {
    AUTO_FREE char *copy = xstrdup(text);
    bool in_binary = false;

    for (char *rest = copy; rest;) {
        char *line = strsep(&rest, "\n");
        squeeze(line);
        if (line[0] == '[')
            in_binary = streq(line, "[[bin]]");
        else if (in_binary && startswith(line, "name="))
            strv_add(names, line + strlen("name="));
    }
}
