/* Sanitizers' reports that did not end the engine, which has therefore saved no input for them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Start it as { 0 }. */
typedef struct Outlived {
    int64_t count;
    int64_t pending; /* reports since the engine's last sign of life, which may yet end it */
    bool unfinished; /* the last of those is still being printed */
} Outlived;

/* Takes a line that is none of the engine's own. */
void outlived_read_line(Outlived *outlived, const char *line);

/* The engine has shown that it goes on. */
void outlived_confirm(Outlived *outlived);

/* The engine has saved the input, or has died. */
void outlived_dismiss(Outlived *outlived);

/* It was stopped from outside, which may have cut short a report that would have ended it. */
void outlived_interrupt(Outlived *outlived);
