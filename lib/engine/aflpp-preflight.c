/* What AFL++ needs of the host. Nothing here changes it. */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/aflpp.h"
#include "process/child.h"

#define CORE_PATTERN "/proc/sys/kernel/core_pattern"
#define CORE_WAIVER "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES"
#define BANNER "afl-fuzz++"

/* The first version that has -G, and the present names in fuzzer_stats. */
enum {
    MAJOR_MIN = 4,
    MINOR_MIN = 1,
};

static int check_version(const char *program, Error *error) {
    CLEANUP(buffer_done) Buffer said = { 0 };
    CLEANUP(strv_done) Strv argv = { 0 };
    char *end;

    strv_add_all(&argv, program, "-h");
    const int status = child_capture(&argv, MINUTE, &said, &said);
    if (status == -ENOENT)
        return error_set(error, status,
                         "%s is missing; install afl++, or name its directory in engine-path:", program);
    if (status == -ETIMEDOUT)
        return error_set(
            error, status,
            "the host was too slow to answer: %s -h did not end within a minute; try again when it is less busy",
            program);
    if (status < 0)
        return error_set(error, status, "cannot run %s: %m", program);

    const char *banner = strstr(buffer_text(&said), BANNER);
    if (!banner)
        return error_set(error, -EINVAL, "%s is not AFL++; install afl++, or correct engine-path:", program);
    const long major = strtol(banner + strlen(BANNER), &end, 10);
    const long minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    if (major < MAJOR_MIN || (major == MAJOR_MIN && minor < MINOR_MIN))
        return error_set(
            error, -EINVAL,
            "%s is AFL++ %ld.%02ld; install %d.%02d or later, and name its directory in engine-path:",
            program, major, minor, MAJOR_MIN, MINOR_MIN);
    return 0;
}

static int check_core_pattern(const Strv *env, Error *error) {
    CLEANUP(buffer_done) Buffer pattern = { 0 };
    if (env_get(env, CORE_WAIVER) || file_read(CORE_PATTERN, 4 * KIB, &pattern) < 0 ||
        buffer_text(&pattern)[0] != '|')
        return 0;
    /* Ubuntu's apport sets the pattern each time it starts, which at a boot is after sysctl.d has been read.
     */
    const char *first =
        strstr(buffer_text(&pattern), "/apport") ? "systemctl mask --now apport.service && " : "";
    return error_set(
        error, -EINVAL,
        "kernel.core_pattern hands each crash to a program, and AFL++ would take the wait for a "
        "hang; as root, run: %secho kernel.core_pattern=core >/etc/sysctl.d/90-afl.conf && sysctl "
        "--system",
        first);
}

int aflpp_preflight(const Target *target, const Strv *env, char **ret_program, Error *error) {
    AUTO_FREE char *program =
        target->engine_path ? path_join(target->engine_path, "afl-fuzz") : xstrdup("afl-fuzz");
    const int r = check_version(program, error) ?: check_core_pattern(env, error);
    if (r == 0)
        *ret_program = TAKE(program);
    return r;
}
