/* --gdb: a replay that a person attends. */
#pragma once

#include "runner/runner.h"

/* For the target's environment: a sanitizer is to stop the program where gdb sees it. */
void debug_set_variables(Strv *env);

/* Before check(). commands are for gdb; without any, it runs the input and prints the stack. */
int debug_prepare(Run *run, const Strv *commands, Error *error);

/* Runs gdb on our own streams until it quits. Returns the exit status. */
int debug_run(Run *run, int signals);
