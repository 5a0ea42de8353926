#include "config/recall.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

/* Three lines: the file, state and textfile. It holds no command, since root may read it and the campaigns'
 * user can write it. */
#define NOTE_FILE "directories"

void config_remember(const Config *config) {
    CLEANUP(config_done) Config defaults = { 0 };
    CLEANUP(buffer_done) Buffer noted = { 0 };
    AUTO_FREE char *note = xasprintf("%s\n%s\n%s\n", config->path, config->state, config->textfile);
    Error ignored;

    if (config_parse("", config->path, config->scope, &defaults, &ignored) < 0)
        return;
    AUTO_FREE char *path = path_join(defaults.state, NOTE_FILE);
    (void) file_read(path, 16 * KIB, &noted);
    if (!streq(buffer_text(&noted), note) && directory_make(defaults.state, 0770) == 0)
        (void) file_replace(path, note, strlen(note), 0660);
}

int config_load_or_recall(const ConfigChoice *choice, Config *ret_config, Error *error) {
    CLEANUP(config_done) Config config = { 0 };
    CLEANUP(buffer_done) Buffer noted = { 0 };
    Error ignored;
    Scope scope;

    const int r = config_load(choice, ret_config, error);
    AUTO_FREE char *file = r < 0 ? config_locate(choice, &scope, &(bool){ false }) : NULL;
    if (r >= 0 || config_parse("", file, scope, &config, &ignored) < 0)
        return r;

    AUTO_FREE char *path = path_join(config.state, NOTE_FILE);
    char *rest = file_read(path, 16 * KIB, &noted) == 0 ? noted.data : NULL;
    const char *noted_file = strsep(&rest, "\n"), *state = strsep(&rest, "\n"),
               *textfile = strsep(&rest, "\n");
    if (!noted_file || !textfile || !streq(noted_file, file))
        return r;
    str_replace(&config.state, path_join("/", state));
    str_replace(&config.textfile, path_join("/", textfile));
    *ret_config = config;
    config = (Config){ 0 };
    return 1;
}
