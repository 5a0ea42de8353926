/* The files of the site: gathered in memory, and then written. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "event/json.h"

#define SITE_SAMPLES "samples"

/* Start it as { 0 }. */
typedef struct Site {
    Buffer page;
    json_t *samples; /* file name to contents */
} Site;

/* Returns the sample's file name, which its contents decide. */
ShortText site_add_sample(Site *site, const Buffer *input);

/* Writes the samples, replaces the page, and removes the samples of earlier pages. A lock makes other
 * writers of the directory wait. */
int site_write(const Site *site, const char *dir, Error *error);

void site_done(Site *site);
