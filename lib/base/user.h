#pragma once

/* The name of the person at the keyboard, through sudo too, for the caller to free. It is for the
 * record only, and proves nothing. */
char *user_name(void);

/* The name, or else the number, of the user whose rights we have, for the caller to free. */
char *user_effective_name(void);
