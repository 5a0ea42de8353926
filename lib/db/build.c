#include "db/build.h"

#include "db/query.h"

static const Column columns[] = {
    PRIVATE(Build, name, TEXT),
    PRIVATE(Build, digest, TEXT),
    PRIVATE(Build, stamp, TEXT),
    PRIVATE(Build, modules, TEXT),
    PRIVATE(Build, build_args, TEXT),
    PRIVATE(Build, revision, TEXT),
    { 0 },
};

static const RowType type = { sizeof(Build), columns };

int build_record(Db *db, const Build *build, int64_t *ret_id) {
    /* The update changes nothing, but makes a known row give its id too. */
    return db_integer(db, ret_id,
                      "INSERT INTO build (name, digest, stamp, modules, build_args, revision)"
                      " VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
                      " ON CONFLICT DO UPDATE SET name = name RETURNING id",
                      TEXT(build->name), TEXT(build->digest), TEXT(build->stamp), TEXT(build->modules),
                      TEXT(build->build_args), TEXT(build->revision ?: ""));
}

int build_get_by_stamp(Db *db, const char *stamp, Build *build) {
    return db_row(db, &type, build, "SELECT * FROM build WHERE stamp = ?1", TEXT(stamp));
}

int build_find_id(Db *db, const char *stamp, int64_t *ret_id) {
    return db_integer(db, ret_id, "SELECT max(id) FROM build WHERE stamp = ?1", TEXT(stamp));
}

int build_last_id(Db *db, int64_t *ret_id) {
    return db_integer(db, ret_id, "SELECT max(id) FROM build");
}
