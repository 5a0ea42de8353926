#include "process/cgroup.h"

#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/text.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

/* Our directory in the hierarchy that holds controller, or NULL. */
static char *controller_directory(const char *controller) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    const char *unified = NULL;
    if (file_read("/proc/self/cgroup", 64 * KIB, &text) < 0)
        return NULL;

    /* Each line is NUMBER:CONTROLLER,...:PATH, and that of the unified hierarchy names none. */
    for (char *rest = text.data; rest;) {
        char *line = strsep(&rest, "\n");
        (void) strsep(&line, ":");
        char *names = strsep(&line, ":");
        if (line && names[0] == '\0')
            unified = line;
        while (line && names)
            if (streq(strsep(&names, ","), controller))
                return xasprintf(CGROUP_ROOT "/%s%s", controller, line);
    }
    return unified ? xasprintf(CGROUP_ROOT "%s", unified) : NULL;
}

/* The number that follows key in a file; ABSENT for "max", -1 and version 1's near-infinity. */
static int64_t read_number(const char *directory, const char *name, const char *key) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    AUTO_FREE char *path = path_join(directory, name);
    const char *at = file_read(path, 64 * KIB, &text) == 0 ? strstr(buffer_text(&text), key) : NULL;
    if (!at)
        return ABSENT;

    char *end;
    at += strlen(key);
    const int64_t value = strtoll(at, &end, 10);
    return end == at || value < 0 || value > INT64_MAX / 2 ? ABSENT : value;
}

static int64_t read_millicores(const char *directory) {
    /* MAX() takes whichever version's file is there. */
    const int64_t quotas[] = { read_number(directory, "cpu.max", ""),
                               read_number(directory, "cpu.cfs_quota_us", "") };
    const int64_t periods[] = { read_number(directory, "cpu.max", " "),
                                read_number(directory, "cpu.cfs_period_us", "") };
    const int64_t quota = MAX(quotas[0], quotas[1]), period = MAX(periods[0], periods[1]);
    return quota > 0 && period > 0 ? quota * 1000 / period : ABSENT;
}

static int64_t read_memory(const char *directory) {
    const int64_t limit = read_number(directory, "memory.max", "");
    return limit != ABSENT ? limit : read_number(directory, "memory.limit_in_bytes", "");
}

static int64_t read_tasks(const char *directory) {
    return read_number(directory, "pids.max", "");
}

static int64_t tightest(CgroupReach reach, const char *controller,
                        int64_t (*read_limit)(const char *directory)) {
    AUTO_FREE char *directory = controller_directory(controller);
    int64_t least = ABSENT;

    for (; directory && startswith(directory, CGROUP_ROOT);
         str_replace(&directory, path_dirname(directory))) {
        if (reach == CGROUP_ABOVE_UNIT && startswith(path_basename(directory), "fuzz@"))
            continue;
        const int64_t limit = read_limit(directory);
        if (limit != ABSENT && (least == ABSENT || limit < least))
            least = limit;
    }
    return least;
}

Limits cgroup_limits(CgroupReach reach) {
    return (Limits){
        .millicores = tightest(reach, "cpu", read_millicores),
        .memory = tightest(reach, "memory", read_memory),
        .tasks = tightest(reach, "pids", read_tasks),
    };
}

int64_t cgroup_oom_kills(void) {
    AUTO_FREE char *directory = controller_directory("memory");
    if (!directory)
        return ABSENT;
    const int64_t kills = read_number(directory, "memory.events", "oom_kill ");
    return kills != ABSENT ? kills : read_number(directory, "memory.oom_control", "oom_kill ");
}

int64_t host_oom_kills(void) {
    return read_number("/proc", "vmstat", "\noom_kill ");
}
