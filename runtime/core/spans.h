/* Unique ranges and resources that are open, by key. Any thread may end what another began. Keys
 * spread over many small tables, each with its own lock. All of this is for busy threads. */
#ifndef NVGEN_SPANS_H
#define NVGEN_SPANS_H

#include "core/stack.h"

/* Whether a span with a label has begun. Until then, no wrapper need look for one to end. */
bool nvgen_spans_begun(void);

/* The spans of one label share a space of keys, in whichever domain each began. `label` is a hash
 * of it. Null until one of them has begun, unless it is to be made. */
struct nvgen_space *nvgen_space_of(uint64_t label, bool make);

/* The spaces of NVGEN_START's ids, and of the integers that nvgen.h gives out. */
extern const struct nvgen_space nvgen_id_space, nvgen_handle_space;

uint64_t nvgen_span_key(const struct nvgen_space *space, uint64_t value);

/* These end what was open under that key, and also an old one where too many are. */
void nvgen_span_start_in(const struct nvgen_space *space, uint64_t key, void *domain,
                         const struct nvgen_event *event);
void nvgen_span_create_resource(uint64_t key, void *domain, const char *label, uint64_t address);

static inline void nvgen_span_start(uint64_t key, void *domain, const struct nvgen_event *event)
{
    nvgen_span_start_in(NULL, key, domain, event);
}

/* Each span that was started in the space and is open. The visitor runs under a table's lock. */
typedef void nvgen_span_visitor(struct nvgen_call *call, uint64_t key, uint64_t serial, long index);
void nvgen_spans_visit(const struct nvgen_space *space, nvgen_span_visitor *visit,
                       struct nvgen_call *call);

/* Tells this use of the key from later ones; 0 if it is not open. */
uint64_t nvgen_span_serial(uint64_t key);

/* Ends it, if it is open and has that serial; 0 matches any. */
void nvgen_span_end(uint64_t key, uint64_t serial);

#endif
