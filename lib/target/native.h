/* Targets that run as a program on this host. */
#pragma once

#include "target/source.h"

/* Makes target run command in dir, with the files that OSS-Fuzz would lay beside its program. The
 * program starts at dir; a bare name that is not there is looked up in PATH. own may be NULL.
 * Whatever is amiss becomes the target's problem. */
void native_set_command(Target *target, const TargetConfig *own, const Strv *command, const char *dir,
                        Strv *warnings);

/* The engine for which a command's program was built; libFuzzer in doubt. */
EngineKind native_engine_of(const char *name, const char *dir);

/* A variant passes over the keys of own that its engine has no use for. This gives all of them a problem if
 * none has a use for one. */
void native_check_keys(Target *variants, size_t count, const TargetConfig *own);

/* Says why the file at path cannot be run. */
int native_check_program(const char *path, Error *error);
