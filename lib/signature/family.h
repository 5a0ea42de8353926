/* Different builds report one fault under different names: a null pointer is undefined behaviour to UBSan,
 * and a SEGV to other builds. A family is the set of names for one fault. */
#pragma once

#include "signature/report.h"

#define FAMILY_SEGV "SEGV"
#define FAMILY_ARRAY_BOUNDS "array bounds"

/* The name of the failure's family, which replaces its type, access and message in the key. NULL if it is in
 * no family. */
const char *family_of(const ReportedFailure *failure);
