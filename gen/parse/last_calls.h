/* The calls that an optimizing compiler may turn into jumps. */
#ifndef PARSE_LAST_CALLS_H
#define PARSE_LAST_CALLS_H

#include "parse/clang.h"

cursors last_calls_in(CXCursor body);

#endif
