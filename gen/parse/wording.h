/* Chooses a range's name among those that its opener may give, and splits it into pieces. */
#ifndef PARSE_WORDING_H
#define PARSE_WORDING_H

#include "parse/values.h"

struct wording {
    terms labels;
    terms printed;   /* a printf's format and its arguments */
    bool is_assumed; /* --range says where the name is */
};

void choose_name(struct trail *trail, const struct wording *wording, struct event *event);

#endif
