/* Findings, as lines or as JSON. */
#include "base/text.h"
#include "cli/output.h"
#include "doctor.h"

static const char *const health_names[] = {
    [HEALTH_SKIPPED] = "skipped",
    [HEALTH_OK] = "ok",
    [HEALTH_WARNING] = "warning",
    [HEALTH_FAILED] = "failed",
};

void report(Doctor *doctor, Health health, const char *cure, const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    AUTO_FREE char *detail = xvasprintf(format, ap);
    va_end(ap);

    if (strv_contains(&doctor->said, detail))
        return;
    strv_add(&doctor->said, detail);
    doctor->counts[health]++;
    if (doctor->json) {
        json_t *object = must_have(json_object());
        json_put_text(object, "check", doctor->check);
        json_put_text(object, "status", health_names[health]);
        json_put_text(object, "detail", detail);
        json_put_text(object, "cure", cure);
        output_json(object);
    } else {
        output_line("%-8s %-14s %s", health_names[health], doctor->check, detail);
        if (cure)
            output_line("%-8s %-14s %s", "", "  cure:", cure);
    }
    (void) fflush(stdout);
}

void report_error(Doctor *doctor, Health health, const char *message) {
    const char *semicolon = strstr(message, "; ");
    if (semicolon)
        report(doctor, health, semicolon + 2, "%.*s", (int) (semicolon - message), message);
    else
        report(doctor, health, "correct that, and run 'fuzzctl doctor' again", "%s", message);
}

void report_summary(const Doctor *doctor) {
    const unsigned failed = doctor->counts[HEALTH_FAILED], warnings = doctor->counts[HEALTH_WARNING];
    if (!doctor->json)
        (void) printf("\n%u failure%s, %u warning%s.\n", failed, failed == 1 ? "" : "s", warnings,
                      warnings == 1 ? "" : "s");
}
