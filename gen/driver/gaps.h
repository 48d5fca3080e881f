/* Finds the functions that no parse saw, so that none goes without its range in silence. */
#ifndef DRIVER_GAPS_H
#define DRIVER_GAPS_H

#include "parse/unit.h"

/* Gives the unit its unseen branches and, for an overlay, the functions that errors cost. */
void find_gaps(struct unit *unit, const struct parse_request *request);

#endif
