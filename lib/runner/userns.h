/* The settings by which a host keeps a plain user from making the user namespace that bwrap needs. */
#pragma once

/* What the administrator of this host must do, once bwrap has been refused. */
const char *userns_cure(void);
