/* With NVGEN_WINDOW: counts the calls of the window's label, and opens and closes the window. */
#ifndef NVGEN_WINDOW_H
#define NVGEN_WINDOW_H

#include "paths.h"

/* Whether events are to be left out of the timeline just now. */
extern bool window_is_shut;

/* Reads the environment. A variable that is set replaces what an earlier call has read. */
void window_choose(void);

bool window_is_chosen(void);
bool window_has_label(const char *label);

/* Before a call of that label reads the clock. True if the window ends with this call. */
bool window_count_call(void);

/* Stands in for that in a rehearsal: it costs about as much, counts nothing and gives false. */
bool window_rehearse_call(void);

/* After that call has been counted as ended. */
void window_close(void);

/* The same for a unique range, which any thread may end. */
void window_close_with(uint64_t id);
void window_note_end(uint64_t id);

/* A range goes on at this path after a fork or a move, so its node's counters do not show that it
 * is open. */
void window_note_inherited(struct path *path);

/* For each new record of the file. These two need the file's lock. */
void window_note_record(struct trace_record *record, uint64_t offset);
void window_forget(void);

/* The window's record is made with the first node, so that a process says that it had no call of
 * the label. Needs the lock. */
void window_write(void);

#endif
