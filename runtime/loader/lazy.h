/* Learns which function the loader's resolver has chosen for a lazy slot. */
#ifndef NVGEN_LAZY_H
#define NVGEN_LAZY_H

#include "core/thread.h"
#include "loader/stubs.h"

/* The redirect that a lazy slot's call counts under, or null. Needs a busy thread. */
struct nvgen_redirect *nvgen_resolve_lazy(struct nvgen_redirect *lazy);

#endif
