/* What the user is told of an engine that runs, but not as they would expect. */
#include "campaign/describe.h"
#include "launch.h"
#include "target/dictionary.h"

void warn_at_start(const Launch *launch, const Result *result) {
    if (result->number > 1)
        return;

    AUTO_FREE char *options = options_note(&launch->run.setup.env);
    STRV_FOREACH (warning, &launch->run.warnings)
        log_warning("%s", warning);
    if (launch->supervised && !launch->run.enforced)
        log_warning("the limits on cpus and memory are not enforced: %s has no cgroup controllers for them",
                    launch->runner->limited_by);
    if (options)
        log_warning("%s: %s", launch->target_name, options);
}

void warn_about_dictionary(const Launch *launch, const Result *result) {
    const Signs *signs = &result->signs;
    /* The user cannot mend one that we have made. */
    const bool is_due = result->number == 1 && !launch->run.made_dictionary;
    AUTO_FREE char *dictionary = is_due ? dictionary_names(&launch->target) : NULL;

    if (dictionary && signs->dictionary_fault[0])
        log_warning("%s does not use all of its dictionary %s: %s", launch->target_name, dictionary,
                    signs->dictionary_fault);
    else if (dictionary && launch->run.engine->tells_dictionary && !signs->has_dictionary)
        log_warning("%s has found no entry in its dictionary %s; give each a line, in quotes and ended by LF",
                    launch->target_name, dictionary);
}
