#include "compare.h"
#include "html.h"
#include "sections.h"

static void write_card(Site *site, const Round *round, const TargetResult *result, const FailureKind *kind,
                       int level) {
    Buffer *out = &site->page;

    html(out, "<article class='failure %s'", kind->one);
    if (round->newest)
        html(out, " id='%s/%s/%s'", round->project, result->target, kind->one);
    html(out, "><h%d>%s: %s", level, result->target, result_failures(result, kind).text);
    if (failure_is_new(round, result, kind))
        html(out, " <span class='badge bad'>new</span>");
    else if (failure_is_retitled(result, kind))
        html(out, " <span class='badge warn'>another title</span>");
    else if (result->before && result_failed(result->before, kind))
        html(out, " <span class='badge quiet'>also last round</span>");
    html(out, "</h%d>\n", level);

    if (result_sample(result, kind))
        sample_write(site, result, kind);
    else
        html(out, "<p class='quiet'>The round kept no sample.</p>\n");
    html(out, "</article>\n");
}

static void write_cards(Site *site, const Round *round, bool new, int level) {
    for (const FailureKind *kind = failure_kinds; kind->one; kind++)
        for (const TargetResult *result = round->results; result < round->results + round->count; result++)
            if (result_failed(result, kind) && failure_is_new(round, result, kind) == new)
                write_card(site, round, result, kind, level);
}

void failures_write(Site *site, const Round *round, int level) {
    write_cards(site, round, true, level);
    write_cards(site, round, false, level);
}
