/* Any other engine: we run its command as it is, but for the words in braces. */
#include <inttypes.h>

#include "base/text.h"
#include "engine/go.h"
#include "engine/libfuzzer.h"

/* What a replayer may take for one input. */
#define TIMEOUT MINUTE

static char *expand(const char *text, const Strv *values) {
    Buffer out = { 0 };
    for (const char *at = text; *at; at++) {
        AUTO_FREE char *name = *at == '{' ? xstrndup(at + 1, strcspn(at + 1, "}=")) : NULL;
        const char *value = name && at[1 + strlen(name)] == '}' ? env_get(values, name) : NULL;
        if (value)
            at += strlen(name) + 1;
        buffer_append(&out, value ?: at, value ? strlen(value) : 1);
    }
    return buffer_take(&out);
}

static int set_up(EngineSetup *setup, const Target *target, const Places *places, Error *error) {
    CLEANUP(strv_done) Strv values = { 0 };

    strv_addf(&values, "corpus=%s", setup->corpus);
    strv_addf(&values, "artifacts=%s", places->artifacts);
    strv_addf(&values, "cpus=%" PRId64, engine_cores(&target->settings));
    STRV_FOREACH (assignment, &target->settings.env) {
        AUTO_FREE char *expanded = expand(assignment, &values);
        env_put(&setup->env, expanded);
    }
    setup->workers = setup->rss_limit = ABSENT;
    setup->timeout = TIMEOUT;

    if (setup->purpose == PURPOSE_FUZZ)
        STRV_FOREACH (word, &target->command)
            strv_take(&setup->command, expand(word, &values));
    else if (target->replayer.count > 0)
        engine_replay_each(setup, &target->replayer, "{input}", false);
    else
        return error_set(error, -EINVAL,
                         "%s: cannot run %s on one input; name a command for that in replayer:",
                         target->origin, target->name);
    return 0;
}

static void read_line(Signs *signs, const char *line) {
    if (go_read_line(signs, line))
        return;

    /* honggfuzz's and LibAFL's. */
    const bool is_status =
        startswith(line, "Sz:") || strstr(line, "] run time: ") || strstr(line, "(GLOBAL) run time: ");

    signs->reports += is_status;
    signs->alive |= is_status || startswith(line, ENGINE_RUNNING);
    signs->limit_reached |= startswith(line, "Summary iterations:") != NULL;
    /* cargo-fuzz, Atheris and Jazzer have libFuzzer inside. */
    libfuzzer_read_line(signs, line);
}

const Engine command_engine = {
    .opaque = true,
    .read_line = read_line,
    .set_up = set_up,
    /* Those of libFuzzer, honggfuzz and Go. */
    .limit_flags = { "-runs=", "-max_total_time=", "--run_time", "fuzztime" },
};
