/* Writes the output of gen and build. An overlay whose inputs and output are as the last run left
 * them needs no parse. */
#ifndef DRIVER_RERUN_H
#define DRIVER_RERUN_H

#include "driver/job.h"

/* Gives a line for each library. Warnings are repeated, whether or not anything is parsed. */
const char *update_output(option_sets libraries);

#endif
