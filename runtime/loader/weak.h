/* A program tests a weak reference to learn whether a function is there, and a wrapper must not say
 * so. */
#ifndef NVGEN_WEAK_H
#define NVGEN_WEAK_H

/* Makes null again those that only the wrappers at that address satisfy. For a busy thread. */
void nvgen_clear_weak_references(const void *wrappers);

#endif
