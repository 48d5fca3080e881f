/* Gives a function that several libraries of a command select to one of them. */
#ifndef DRIVER_OVERLAPS_H
#define DRIVER_OVERLAPS_H

#include "driver/planned.h"

/* The others' sites get a reason. */
void settle_overlaps(jobs list);

#endif
