/* How one program of a target is built and run. A target without variants has one of these, with no name. */
#pragma once

#include "base/list.h"
#include "config/engines.h"
#include "config/settings.h"

typedef LIST_OF(Strv) Commands;

void commands_done(Commands *commands);
bool commands_equal(const Commands *a, const Commands *b);

typedef struct RoundVariant {
    char *name;
    Commands build;
    const EngineTraits *engine;
    Strv fuzzer;
    Strv replayer;
    Strv engine_args;
    Settings settings; /* only env */
} RoundVariant;

typedef LIST_OF(RoundVariant) RoundVariantList;

/* Takes from common what the variant has not given itself, and expands $TARGET and $VARIANT. */
void round_variant_complete(RoundVariant *variant, const RoundVariant *common, const char *target);

/* The variant of that name, or else the first. */
const RoundVariant *round_variant_find(const RoundVariantList *list, const char *name);

void round_variant_done(RoundVariant *variant);
void round_variant_list_done(RoundVariantList *list);
