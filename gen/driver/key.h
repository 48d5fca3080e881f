/* The key under which the cache keeps what was made for a request. */
#ifndef DRIVER_KEY_H
#define DRIVER_KEY_H

#include "driver/options.h"

/* One hash of all the options, with each path as the file that it names from here. It is the same
 * in every working directory from which the options lead to the same files. */
uint64_t key_of_request(option_sets libraries);

/* For output that spells paths as the user did, and so serves only this working directory. */
uint64_t key_as_spelt(option_sets libraries);

/* Adds one library, which has been split already, to a key. */
uint64_t key_of_library(uint64_t key, const struct job_options *library);

#endif
