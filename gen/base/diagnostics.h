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

/* The kind is what `nvgen check` calls the finding, or null to have that go by the place. */
void diagnose_as(const char *kind, enum severity severity, struct place place, const char *pattern,
                 ...) PRINTF(4);

#define diagnose(...) diagnose_as(NULL, __VA_ARGS__)
#define error_at(...) diagnose(ERROR, __VA_ARGS__)
#define warning_at(...) diagnose(WARNING, __VA_ARGS__)
#define note_at(...) diagnose(NOTE, __VA_ARGS__)
#define error(...) error_at(NOWHERE, __VA_ARGS__)
#define warning(...) warning_at(NOWHERE, __VA_ARGS__)
#define note(...) note_at(NOWHERE, __VA_ARGS__)

/* Reports an error and is false, as in `return failure("cannot read '%s'", path)`. */
#define failure(...) (error(__VA_ARGS__), false)

/* Passes on what another program has written to its stderr. */
void relay(const char *output);

struct diagnostic {
    enum severity severity;
    struct place place;
    const char *text;
    bool is_relayed;
    const char *kind;
};

typedef LIST(struct diagnostic) diagnostics;

/* Between these two calls, diagnostics are collected and not printed. The second gives them, and
 * takes their errors off the count. The caller then reports or drops each. Holds may be nested. */
void hold_diagnostics(void);
diagnostics end_hold(void);
bool are_diagnostics_held(void);
void report_diagnostics(diagnostics list);

/* Sees each one that is not held. If it gives true, that is not printed. */
typedef bool diagnostic_watcher(struct diagnostic diagnostic);
void watch_diagnostics(diagnostic_watcher *function);

unsigned error_count(void);

/* These end the program, so they are for gen/cli, and for bugs in nvgen itself. */
#define fatal(...) (error(__VA_ARGS__), exit_failed())
_Noreturn void exit_failed(void);
void stop_on_errors(void);

/* Says so and ends the program, with no watcher or exit handler, since those need memory. */
_Noreturn void exit_out_of_memory(void);

#endif
