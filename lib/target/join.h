/* Makes one target of its variants. scan_add() has gathered them, in the order of the configuration. */
#pragma once

#include "target/source.h"

/* Where a source with variant: admits a target's name and did not give it, adds a variant with a problem. A
 * broken source that no target misses gets a warning instead. */
void join_add_missing(Scan *scan);

/* Learns each variant's sanitizers and whether it is out of date, gives them all one corpus and each other's
 * files, and makes the best the main one. */
void join_variants(const Scan *scan, Target *target);
