#include "runner/userns.h"

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"

#define APPARMOR_PROFILE "/etc/apparmor.d/bwrap-userns-restrict"

static bool setting_is(const char *name, const char *value) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    AUTO_FREE char *path = xasprintf("/proc/sys/%s", name), *line = xasprintf("%s\n", value);
    return file_read(path, KIB, &text) == 0 && streq(buffer_text(&text), line);
}

const char *userns_cure(void) {
    if (setting_is("user/max_user_namespaces", "0"))
        return "as root, run: echo user.max_user_namespaces=10000 >/etc/sysctl.d/99-userns.conf && sysctl --system";
    /* Debian's kernels have this one. */
    if (setting_is("kernel/unprivileged_userns_clone", "0"))
        return "as root, run: echo kernel.unprivileged_userns_clone=1 >/etc/sysctl.d/99-userns.conf && sysctl --system";
    if (!setting_is("kernel/apparmor_restrict_unprivileged_userns", "1"))
        return "allow user namespaces, and in a container also mounts: see fuzzpipe-hosts(7)";
    /* Ubuntu's. Its profile lifts the restriction for bwrap alone, and not for what bwrap runs. */
    if (access(APPARMOR_PROFILE, F_OK) == 0)
        return "AppArmor restricts user namespaces, so as root, run: apparmor_parser -r " APPARMOR_PROFILE;
    return "AppArmor restricts user namespaces, so as root, run: apt-get install apparmor-profiles && install -m 644 "
           "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d && apparmor_parser -r " APPARMOR_PROFILE;
}
