/* Every way into the runtime behind one interface, so that a scenario is written once. */
#ifndef WAYS_H
#define WAYS_H

#include "wrapped.h"

struct way {
    const char *name; /* its range is Way::NAME */
    double (*function)(way_action *action, double value, const char *text);
    way_action *leaf; /* makes the range Way::leaf */
};

/* These abort on an unknown name, and on a wrong result. */
const struct way *find_way(const char *name);
void call(const struct way *way, way_action *action);

void nothing(void);

#endif
