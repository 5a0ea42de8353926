#include "owner.h"

#include "base/text.h"

int owner_of_replay(const Config *config, const Target *target, Owner *owner, Error *error) {
    Owner found;

    if (geteuid() != 0 || !runner_of(target)->runs_as_caller || getenv(RUN_AS_CALLER_VARIABLE))
        return 0;
    const int r = owner_find(config->state, &found);
    if (r == -EXDEV)
        return error_set(error, r, "%s leads through a link that is neither root's nor its owner's",
                         config->state);
    if (r < 0 && r != -ENOENT)
        return error_set(error, r, "cannot tell who owns %s: %m", config->state);
    if (r == 0 && found.uid != 0)
        *owner = found;
    return 0;
}

int owner_switch_to(Owner owner, const Config *config, const Target *target, Error *error) {
    const Strv *command = target->replayer.count > 0 ? &target->replayer : &target->command;
    const char *const needed[] = { command->items[0], target->directory };

    const int r = owner_become(owner);
    if (r < 0)
        return error_set(error, r, "cannot become the owner of %s: %m", config->state);
    AUTO_FREE char *name = user_effective_name();
    for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
        if (needed[i][0] == '/' && access(needed[i], X_OK) < 0 && errno == EACCES)
            return error_set(error, -EACCES,
                             "%s is replayed as %s, who owns %s, and has no access to %s; give that user "
                             "access, or move it",
                             target->name, name, config->state, needed[i]);
    return 0;
}
