/* Learns what a build checks from its program, without running it. */
#pragma once

/* The Sanitizers of the program at path; SANITIZER_UNKNOWN for a script, or whatever else cannot be judged.
 * It reads the program's code and constants at most once, and never its debug information. */
unsigned sanitizers_of_program(const char *path);
