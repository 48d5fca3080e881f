/* Messages on stderr, in a compiler's form. Errors are counted, so a run can report them all. */
#ifndef BASE_DIAGNOSTICS_H
#define BASE_DIAGNOSTICS_H

#include "base/text.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

/* With no file, the message is nvgen's own. Lines and columns count from 1, columns in bytes. */
struct place {
    const char *file;
    unsigned line, column;
};

#define NOWHERE ((struct place){0})

enum severity { NOTE, WARNING, ERROR };

void diagnose(enum severity severity, struct place place, const char *pattern, ...) PRINTF(3);

#define error_at(...) diagnose(ERROR, __VA_ARGS__)
#define warning_at(...) diagnose(WARNING, __VA_ARGS__)
#define note_at(...) diagnose(NOTE, __VA_ARGS__)
#define error(...) error_at(NOWHERE, __VA_ARGS__)
#define warning(...) warning_at(NOWHERE, __VA_ARGS__)
#define note(...) note_at(NOWHERE, __VA_ARGS__)
#define fatal(...) (error(__VA_ARGS__), exit_failed())

/* Sees each one first. If it gives true, that is not printed. */
typedef bool diagnostic_watcher(enum severity severity, struct place place, const char *message);
void watch_diagnostics(diagnostic_watcher *function);

_Noreturn void exit_failed(void);

/* Says so and ends the program, with no watcher or exit handler, since those need memory. */
_Noreturn void exit_out_of_memory(void);

unsigned error_count(void);
void stop_on_errors(void);

#endif
