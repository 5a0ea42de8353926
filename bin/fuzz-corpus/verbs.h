/* Each verb takes the arguments from its own name on, and returns the exit status. */
#pragma once

int verb_seed(int argc, char **argv);
int verb_publish(int argc, char **argv);
int verb_minimise(int argc, char **argv);
