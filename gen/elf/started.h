/* The programs that a command will start, as far as its words tell. */
#ifndef ELF_STARTED_H
#define ELF_STARTED_H

#include "base/text.h"

/* The programs among a command's words. A script stands for its interpreter. */
struct started {
    strings launchers; /* as mpirun and env */
    strings programs;  /* the first word, those behind a launcher, and paths among the rest */
    strings others;    /* words that may only happen to be a program's name */
    const char *library_path; /* an LD_LIBRARY_PATH that a launcher is told to set, or null */
};

struct started started_by(strings command);

/* The libraries that are loaded at the start of each program among the command's words, so also of
 * one behind a launcher. No program is run. */
strings libraries_loaded_by(strings command);

/* Those programs. */
strings programs_among(strings command);

/* Whether a program of the command, or a library that one loads at its start, is in the active
 * conda environment. */
bool runs_in_conda(strings command);

/* By its name: it starts a program that its arguments name. */
bool is_launcher(const char *path);

#endif
