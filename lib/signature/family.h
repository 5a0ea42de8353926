/* One fault has several names: a null pointer is undefined behaviour to UBSan, and a SEGV to other builds. */
#pragma once

#include "signature/report.h"

/* What stands in the key for the failure's type, access and message. NULL if it has no other names. */
const char *family_of(const Failure *failure);
