/* The database. All SQL is in this folder, a file for each table.
 *
 * A function that fails returns a negative errno and leaves the sentence for it in db_message():
 * -ENOENT for a row that is not there, -ENOSPC for a full disk, -EBUSY after waiting 30 s for a
 * lock, -EACCES, -EBADMSG for a damaged or foreign file, -EIO for an I/O error or a lack of memory,
 * and DB_REJECTED for the rest. */
#pragma once

#include "base/error.h"
#include "base/list.h"
#include "event/json.h"

typedef struct Db Db;

/* SQLite has rejected the statement itself, as for a broken constraint or a missing table. A retry would
 * meet the same, so a program gives up on this error. No other call gives this errno a meaning. */
#define DB_REJECTED (-ENOTRECOVERABLE)

/* The file that we have open has been removed or replaced, so what we wrote to it would be lost. */
#define DB_GONE (-EIDRM)

typedef enum DbAccess {
    DB_READ,   /* a missing database reads as an empty one */
    DB_WRITE,  /* -ENOENT if it is missing */
    DB_CREATE, /* also makes the state directory */
} DbAccess;

/* Opens the database in the state directory. An older one is migrated. A writer sets the umask
 * that lets the directory's group use all that is made there. -EPROTO for a newer one. */
int db_open(const char *state, DbAccess access, Db **ret_db, Error *error);
void db_close(Db *db);
DEFINE_CLEANUP(Db *, db_close)
#define AUTO_DB CLEANUP(db_closep)

/* Whether the state directory has been emptied, repaired or restored since the database was opened.
 * db_begin() then fails with DB_GONE. db_reopen() opens the one that is there now, or a new one. */
bool db_is_gone(const Db *db);
int db_reopen(Db *db);

/* Takes room on the disk for so many bytes of commits, so that they succeed even once the disk is full. */
void db_reserve_room(const Db *db, int64_t size);

const char *db_state(const Db *db);
const char *db_message(const Db *db);

/* Whether the error is temporary: the same call may work later, with no help from the user. */
bool db_error_is_passing(int r);

typedef enum Transaction {
    TRANSACTION_LIGHT,   /* a power cut may undo it: for figures that the next write repeats */
    TRANSACTION_DURABLE, /* on disk before db_end() returns */
} Transaction;

/* Transactions nest, and the outermost decides the kind. db_end() takes the result of the work,
 * commits unless that is negative, and returns it or its own failure. Call it even if db_begin()
 * has failed. */
int db_begin(Db *db, Transaction kind);
int db_end(Db *db, int r);

/* A number that differs once another connection has committed; or a negative errno. */
int64_t db_generation(Db *db);

/* The same, once the tables themselves have been changed. */
int64_t db_schema_version(Db *db);
