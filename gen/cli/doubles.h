/* Calls that would be counted twice, since the command has wrappers of its own. */
#ifndef CLI_DOUBLES_H
#define CLI_DOUBLES_H

#include "base/text.h"

/* Those see fewer calls than preloaded ones, so neither can yield. It goes by LD_PRELOAD. */
void warn_of_doubles(strings command);

#endif
