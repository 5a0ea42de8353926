/* The files of a Compose project. Loading resolves no service. So a launch spends time only on the service
 * that it runs, and a broken service does not affect the others. */
#pragma once

#include "compose/canonical.h"

enum {
    COMPOSE_DOCUMENTS_MAX = 256
};

/* Files that share a directory and variables: the project's own, those of one item of include:, or
 * one that extends: names. */
typedef struct FileSet FileSet;

/* One YAML document. */
typedef struct Layer {
    const Node *document;
    const FileSet **includes;
    size_t include_count;
} Layer;

struct FileSet {
    char *path; /* of the first file */
    char *dir;
    Strv variables;
    Layer *layers; /* each lies over those before it */
    size_t layer_count;
    const FileSet *includer;
    const FileSet *extender; /* for a file of extends:, the set whose variables it has */
    FileSet *older;          /* private: links the sets of a project */
};

/* Start it as { 0 }. */
typedef struct Project {
    char *name;
    const FileSet *root;
    Strv files;    /* those that Compose itself would be given: the main one, and its overrides */
    Strv services; /* the names, in the order of the files */
    Strv warnings;
    Strv missing_files; /* the error message for each env_file that does not exist */
    NodePool pool;
    FileSet *newest;
    size_t document_count;
} Project;

/* Loads the file at the absolute path, or the one that Compose would find in that folder, with its
 * .env, its override file and all that it includes. environment stands for the caller's. */
int project_load(Project *project, const char *path, char *const *environment, Error *error);

/* Whether the folder has a file of one of the names that Compose looks for. */
bool project_lies_in(const char *dir);

/* Loads, once, the file that an extends: in from names. */
int project_load_extended(Project *project, const FileSet *from, const char *path, const FileSet **ret_set,
                          Error *error);

FileContext project_context(Project *project, const FileSet *set, Strv *warnings);

void project_done(Project *project);
