#include "finding.h"

void finding_put_signature(json_t *object, const Signature *signature) {
    json_put_text(object, "signature", signature->id);
    json_put_count(object, "signature_version", SIGNATURE_VERSION);
    json_put_text(object, "title", signature->title);
    json_put_text(object, "kind", kind_name(signature->kind));
    json_put_text(object, "severity", severity_names[signature->severity]);
    (void) json_object_set_new(object, "weak", json_boolean(signature->weak));
    json_put_text(object, "shape", signature->shape);
    json_put_text(object, "results", signature->results);
    if (signature_has_suspects(signature))
        json_put_strv(object, "suspects", &signature->vote.suspects);
    if (signature->answers)
        (void) json_object_set(object, "answers", signature->answers);
    json_put_text(object, "file", signature->file);
    json_put_count(object, "line", signature->line);
}

static const char *verdict_of(const FindingSummary *finding) {
    if (finding->inconclusive)
        return "inconclusive";
    if (finding->reproduced == 0)
        return "not_reproduced";
    return finding->reproduced == finding->runs ? "reproducible" : "flaky";
}

json_t *finding_event(const FindingSummary *finding, const Options *options) {
    json_t *event = event_new("finding", time_now(), &(EventOrigin){ options->keys.target, ABSENT, ABSENT });
    json_put_text(event, "sha256", finding->sha256);
    json_put_path(event, options->files[0]);
    json_put_text(event, "verdict", verdict_of(finding));
    json_put_count(event, "runs", finding->runs);
    json_put_count(event, "reproduced", finding->reproduced);
    (void) json_object_set_new(event, "seconds",
                               json_real((double) finding->duration / (double) (finding->runs * SECOND)));
    if (finding->reproduced > 0) {
        finding_put_signature(event, &finding->failure.signature);
        json_put_text(event, "report", buffer_text(&finding->failure.report));
    } else if (finding->answers) {
        (void) json_object_set(event, "answers", finding->answers);
    }
    return event;
}

void finding_done(FindingSummary *finding) {
    input_run_done(&finding->failure);
    json_decref(finding->answers);
}
