#include "db/damage.h"

#include <sys/stat.h>

#include "base/path.h"
#include "db/query.h"

int damage_note(Db *db, const char *what) {
    AUTO_FREE char *mark = path_join(db->state, DATABASE_DAMAGED);
    if (!db_is_gone(db))
        (void) mknod(mark, S_IFREG | 0660, 0);
    return error_set(&db->error, -EBADMSG, "%s: %s; " DAMAGE_CURE, db->path, what);
}

bool damage_is_known(const char *state) {
    AUTO_FREE char *mark = path_join(state, DATABASE_DAMAGED);
    return access(mark, F_OK) == 0;
}

void damage_forget(const char *state) {
    AUTO_FREE char *mark = path_join(state, DATABASE_DAMAGED);
    (void) unlink(mark);
}

int damage_search(Db *db, bool is_thorough) {
    int64_t faults = 0;
    const int r =
        db_integer(db, &faults,
                   is_thorough ? "SELECT count(*) FROM pragma_integrity_check WHERE integrity_check != 'ok'"
                               : "SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok'");
    return r == 0 && faults > 0 ? damage_note(db, "some of its pages are damaged") : r;
}
