/* A function's name and symbols, or why it has none to wrap. */
#ifndef PARSE_LINKAGE_H
#define PARSE_LINKAGE_H

#include "parse/clang.h"

void read_linkage(struct entity *entity);
const char *function_name(CXCursor cursor);
const struct reason *device_obstacle(CXCursor cursor);
bool may_have_virtual_base(CXCursor class);

#endif
