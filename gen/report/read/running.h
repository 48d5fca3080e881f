/* Whether a recorded run is still going, where its threads are, and otherwise how it ended. */
#ifndef REPORT_READ_RUNNING_H
#define REPORT_READ_RUNNING_H

#include "report/read/profile.h"
#include "run/directory.h"

/* Marks the files whose processes are alive. Until the command has ended, it also moves their last
 * sign of life up to now. */
void find_running(struct profile *profile, const struct trace_index *index);

/* Sets how the command ended, or that it has not. It comes after find_running. */
void read_ending(struct profile *profile, const struct trace_index *index);

/* Takes a node that has open calls. They are a problem only if their thread or process is gone. */
void note_open_calls(struct profile *profile, const struct process_file *file, uint64_t thread,
                     const struct range *range, uint64_t count);

/* Brings a thread's position up to date with one more of its nodes. */
void follow_thread(struct position *position, const struct node *node,
                   const struct trace_node *record);

/* Takes a thread's last call that was only counted, or null. Nothing tells whether it returned. */
void note_counted_call(struct profile *profile, const struct process_file *file,
                       struct position *position, const struct node *counted);

/* Lists a running thread's position, unless it is an idle thread beside the main one. */
void add_position(struct profile *profile, const struct process_file *file,
                  struct position position);

#endif
