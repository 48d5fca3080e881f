/* What the names that a program made at run time have in common. */
#ifndef REPORT_READ_LABELS_H
#define REPORT_READ_LABELS_H

/* Gives a name without its shown values: Geo::run, for Geo::run(rows=3). */
const char *label_alone(const char *name);

/* That, with '#' for each number: "copy, id = #", for "copy, id = 17". */
const char *group_of(const char *name);

#endif
