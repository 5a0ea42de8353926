/* The keys of fuzzpipe.yaml that define variants. */
#pragma once

#include "config/entries.h"

KeyReader config_read_variant_name; /* char * */
KeyReader config_read_variants;     /* takes a whole TargetConfig */

void config_variants_done(TargetConfig *target);
