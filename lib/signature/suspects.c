#include "signature/suspects.h"

#include "base/text.h"
#include "signature/mismatch.h"

Vote suspects_find(const Signature *signature) {
    if (!signature->is_mismatch)
        return (Vote){ 0 };
    STRV_FOREACH (module, &signature->pair)
        if (!answers_have(signature->answers, module))
            return (Vote){ 0 };
    return answers_vote(signature->answers);
}

void suspects_title(const Signature *signature, Buffer *title) {
    const Vote *vote = &signature->vote;
    AUTO_FREE char *names = module_names_join(&vote->suspects);

    if (vote->majority == 0)
        buffer_printf(title, "%s disagree, with no majority", names);
    else
        buffer_printf(title, "%s %s with %zu others", names,
                      vote->suspects.count == 1 ? "disagrees" : "disagree", vote->majority);
    if (signature->message[0] != '\0')
        buffer_printf(title, ": %s", signature->message);
}

static const char *class_of(const json_t *row) {
    const char *result = json_get_text(row, "result") ?: "";
    return result_class(span_of(result, strlen(result)));
}

char *suspects_shape(const Signature *signature) {
    const json_t *answers = signature->answers;
    CLEANUP(strv_done) Strv parts = { 0 };

    STRV_FOREACH (module, &signature->vote.suspects)
        strv_addf(&parts, "%s=%s", module, class_of(answers_find(answers, module)));
    for (size_t i = 0; i < json_array_size(answers); i++) {
        const char *module = json_get_text(json_array_get(answers, i), "module");
        if (answers_have(answers, module) && !strv_contains(&signature->vote.suspects, module)) {
            strv_addf(&parts, "others=%s", class_of(json_array_get(answers, i)));
            break;
        }
    }
    return strv_join(&parts, " ");
}
