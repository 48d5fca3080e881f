/* Steps without which a command cannot go on. Each ends the program if it fails. */
#ifndef CLI_REQUIRE_H
#define CLI_REQUIRE_H

#include "driver/job.h"

requests require_requests(option_sets libraries);

/* One job for each library. It goes on after errors in annotations. */
jobs require_plans(option_sets libraries);

/* The same, but it ends the program on those too. */
jobs require_sound_plans(option_sets libraries);

#endif
