/* Once each module of a mismatch has been asked alone, the bug is named after the suspects: the modules
 * outside the majority. */
#pragma once

#include "base/buffer.h"
#include "signature/signature.h"

/* The vote on a signature's answers. It is empty if the answers do not confirm the mismatch, because a module
 * of the printed pair gave no answer when it was asked alone. */
Vote suspects_find(const Signature *signature);

/* These two are for a signature that has suspects. */
void suspects_title(const Signature *signature, Buffer *title);

/* Such as "Embit=rejected others=value". The caller frees it. */
char *suspects_shape(const Signature *signature);
