/* What libFuzzer's lines say of its state. */
#include <ctype.h>
#include <stdio.h>

#include "base/path.h"
#include "base/text.h"
#include "engine/complaint.h"
#include "engine/libfuzzer.h"

/* "#123<TAB>EVENT" or "#123: cov:", perhaps behind something that the target printed. */
static bool is_status(const char *line) {
    for (const char *at = line; (at = strchr(at, '#'));) {
        const size_t digits = strspn(++at, "0123456789");
        if (digits > 0 && (at[digits] == '\t' || at[digits] == ':' || at[digits] == ' ') &&
            strstr(at, " exec/s"))
            return true;
    }
    return false;
}

static int64_t number_after(const char *line, const char *label) {
    const char *at = strstr(line, label);
    return at ? MIN(MAX(strtoll(at + strlen(label), NULL, 10), 0), INT32_MAX) : 0;
}

/* The sum of the numbers that follow label, with slashes between them; 0 if the line has none. */
static int64_t sum_after(const char *line, const char *label) {
    const char *at = strstr(line, label);
    int64_t sum = 0;

    for (at = at ? at + strlen(label) : ""; isdigit((unsigned char) *at); at += *at == '/') {
        sum += MIN(strtoll(at, NULL, 10), INT32_MAX);
        at += strspn(at, "0123456789");
    }
    return sum;
}

static void note_artifact(Signs *signs, const char *line) {
    const char *written =
        startswith(line, "artifact_prefix='") ? strstr(line, "; Test unit written to ") : NULL;
    const char *name = written ? path_basename(written + strlen("; Test unit written to ")) : NULL;
    if (name && !strstr(name, "slow-unit-")) {
        (void) snprintf(signs->artifact, sizeof signs->artifact, "%s", name);
        outlived_dismiss(&signs->outlived);
    }
}

void libfuzzer_read_line(Signs *signs, const char *line) {
    const char *rest;

    if (is_status(line)) {
        signs->reports++;
        /* While it loads a large corpus it already prints pulses. In fork mode, the parent reports
         * on a worker that never got that far too. */
        signs->fuzzing |=
            (!strstr(line, "pulse") || strstr(line, " lim: ")) && !strstr(line, ": cov: 0 ft: 0 ");
        signs->alive = true;
        signs->edges = number_after(line, " cov: ");
        signs->inputs = number_after(line, " corp: ");
        signs->failures = sum_after(line, " oom/timeout/crash: ");
        /* It is still running, so any line that looked like its end was printed by the target. */
        signs->limit_reached = false;
        complaint_withdraw(signs);
        outlived_confirm(&signs->outlived);
    } else if ((rest = startswith(line, "INFO: "))) {
        signs->alive |= startswith(rest, "Seed: ") != NULL;
        signs->forked |= startswith(rest, "-fork=") != NULL;
        if (signs->forked && strstr(rest, " seed inputs, starting to fuzz ")) {
            signs->merged = true;
            signs->inputs = number_after(rest, ": ");
        }
        signs->limit_reached |= strstr(rest, ", wrapping up soon") || startswith(rest, "reached ");
    } else if ((rest = startswith(line, "Done ")) && isdigit((unsigned char) rest[0]))
        signs->limit_reached |= strstr(rest, " second(s)") != NULL;
    else {
        signs->interrupted |= strstr(line, "libFuzzer: run interrupted") ||
                              strstr(line, "libFuzzer: a child was interrupted") ||
                              strstr(line, "libFuzzer: exiting as requested");
        /* The second is how bitcoinfuzz refuses a name in MODULES; it then aborts as for a finding. */
        signs->misconfigured |= !signs->fuzzing && (startswith(line, "ERROR: The required directory") ||
                                                    startswith(line, "ERROR: Module '") ||
                                                    startswith(line, "ParseDictionaryFile: "));
        note_artifact(signs, line);
        /* A fork parent passes on only the reports of workers that have saved their input. */
        if (!signs->forked)
            outlived_read_line(&signs->outlived, line);
        signs->has_dictionary |= startswith(line, "Dictionary: ") != NULL;
        if (!signs->alive && startswith(line, "ParseDictionaryFile: ")) {
            signs->blames_dictionary = true;
            complaint_withdraw(signs);
        }
        complaint_read_line(signs, line);
    }
}
