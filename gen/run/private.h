/* nsys puts the command's environment in its report, its export and its temporary files, and makes
 * them readable by all whatever the umask. So it writes where no other user can look. */
#ifndef RUN_PRIVATE_H
#define RUN_PRIVATE_H

#include <stdbool.h>

struct private_place {
    const char *stem;      /* for nsys's output; null after an error */
    const char *temporary; /* its TMPDIR */
};

/* Makes a private place for the files that are to end up with that stem, and sets TMPDIR. */
struct private_place make_private_place(const char *stem);

/* Makes the files their owner's alone, moves them beside the directory, and removes the rest. */
void leave_private_place(struct private_place place);

/* Gives this process the TMPDIR that the user had. */
void restore_temporary_directory(void);

#endif
