/* Who holds a function's address. A caller that asks the loader gets the wrapper's, while a library
 * that binds to itself keeps the function's. Qt tells its signals apart by comparing the two. */
#ifndef ELF_ADDRESSES_H
#define ELF_ADDRESSES_H

#include "elf/image.h"

/* Without asking the loader. */
bool code_holds(struct image *library, uint64_t function);
bool code_or_data_holds(struct image *library, uint64_t function);

/* Whether its code does nothing with a slot of its GOT but call through it, as with -fno-plt. */
bool only_calls_through(struct image *caller, uint64_t slot);

#endif
