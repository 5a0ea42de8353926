#include "engine/engine.h"

#include "base/text.h"

static const Engine *const engines[] = { &libfuzzer_engine };

const Engine *engine_find(const char *name) {
    for (size_t i = 0; i < ARRAY_SIZE(engines); i++)
        if (streq(engines[i]->name, name))
            return engines[i];
    return NULL;
}

void engine_setup_done(EngineSetup *setup) {
    strv_done(&setup->inputs);
    strv_done(&setup->direct);
    strv_done(&setup->command);
    strv_done(&setup->env);
    free(setup->corpus);
    *setup = (EngineSetup){ 0 };
}
