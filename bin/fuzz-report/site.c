#include "site.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/text.h"
#include "digest/digest.h"

enum {
    NAME_DIGITS = 32,
};

/* A web server sends this as bytes to be saved. Without a suffix, a browser might guess at HTML. */
#define SUFFIX ".bin"

ShortText site_add_sample(Site *site, const Buffer *input) {
    char sha256[SHA256_HEX_SIZE + 1];
    ShortText name;

    (void) SHA256Data((const uint8_t *) buffer_text(input), input->size, sha256);
    (void) snprintf(name.text, sizeof name.text, "%.*s" SUFFIX, NAME_DIGITS, sha256);
    if (!site->samples)
        site->samples = must_have(json_object());
    (void) json_object_set_new(site->samples, name.text,
                               must_have(json_stringn_nocheck(buffer_text(input), input->size)));
    return name;
}

static int write_file(const char *dir, const char *name, const char *data, size_t size, Error *error) {
    AUTO_FREE char *path = xasprintf("%s/%s", dir, name);
    const int r = file_replace(path, data, size, 0644);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", path) : 0;
}

static int write_samples(const Site *site, const char *dir, Error *error) {
    const char *name;
    json_t *input;

    int r = site->samples ? directory_make(dir, 0755) : 0;
    if (r < 0)
        return error_set(error, r, "cannot make the directory %s: %m", dir);
    json_object_foreach (site->samples, name, input) {
        r = write_file(dir, name, json_string_value(input), json_string_length(input), error);
        if (r < 0)
            return r;
    }
    return 0;
}

static bool is_sample_name(const char *name) {
    return strspn(name, "0123456789abcdef") == NAME_DIGITS &&
           (streq(name + NAME_DIGITS, SUFFIX) || streq(name + NAME_DIGITS, SUFFIX ".tmp"));
}

/* What cannot be removed does no harm, and the next run tries again. */
static void prune_samples(const Site *site, const char *dir) {
    CLEANUP(closedirp) DIR *listing = opendir(dir);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (is_sample_name(entry->d_name) && !json_object_get(site->samples, entry->d_name))
            (void) unlinkat(dirfd(listing), entry->d_name, 0);
}

int site_write(const Site *site, const char *dir, Error *error) {
    AUTO_FREE char *samples = xasprintf("%s/" SITE_SAMPLES, dir);

    int r = directory_make(dir, 0755);
    if (r < 0)
        return error_set(error, r, "cannot make the directory %s: %m", dir);
    AUTO_CLOSE int lock = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return error_set(error, negative_errno(), "cannot open %s: %m", dir);
    /* NFS locks no directory, and a lone writer needs no lock. */
    (void) flock(lock, LOCK_EX);

    r = write_samples(site, samples, error);
    if (r == 0)
        r = write_file(dir, "index.html", site->page.data, site->page.size, error);
    if (r == 0)
        prune_samples(site, samples);
    return r;
}

void site_done(Site *site) {
    buffer_done(&site->page);
    json_decref(TAKE(site->samples));
}
