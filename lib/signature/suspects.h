/* A mismatch whose modules have been asked goes by those that are outside the majority. */
#pragma once

#include "base/buffer.h"
#include "signature/signature.h"

/* The vote on a signature's answers. It is empty if they do not bear the mismatch out: a module that the
 * driver has named gives no answer alone. */
Vote suspects_find(const Signature *signature);

/* These two are for a signature that has suspects. */
void suspects_title(const Signature *signature, Buffer *title);

/* Such as "Embit=rejected others=value". The caller frees it. */
char *suspects_shape(const Signature *signature);
