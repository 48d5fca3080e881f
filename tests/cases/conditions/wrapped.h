/* The ways in that are wrappers. Each runs the action, and gives the value plus one. */
// nvgen: file name=Way scoped
#ifndef WRAPPED_H
#define WRAPPED_H

typedef void way_action(void);

double way_wrapper(way_action *action, double value, const char *text);
double way_thunk(way_action *action, double value, const char *text, ...);
// nvgen: args=value,text
double way_wrapper_args(way_action *action, double value, const char *text);
// nvgen: args=value,text
double way_thunk_args(way_action *action, double value, const char *text, ...);

void way_leaf(void);

#endif
