/* This process's file in the trace. It is made when the first record is. */
#ifndef NVGEN_FILE_H
#define NVGEN_FILE_H

#include "trace_format.h"

#include <stdbool.h>
#include <stddef.h>

/* Reads the environment. False if no trace directory is named, and none was at an earlier call. */
bool file_choose_directory(void);

/* Guards the file, and whatever else the recorder's threads share. No call of a known range on a
 * known path takes it. */
void file_lock(void);
void file_unlock(void);

/* Appends `fixed` and the null-ended list of strings. Returns the record's place in the mapping and
 * its offset, or null where the file cannot grow. Needs the lock. */
void *file_append(const struct trace_record *fixed, size_t fixed_size, const char *const *strings,
                  uint64_t *offset);

/* The same for a record of `size` bytes, which are zero after `fixed`. */
void *file_reserve(const struct trace_record *fixed, size_t fixed_size, size_t size);

bool file_exists(void);

/* Makes the file ahead of its first record. Takes the lock. */
void file_start(void);

/* UINT64_MAX until there is a file. */
uint64_t file_start_ticks(void);

/* A word that `nvgen run` changes whenever it looks at the process. Needs a file. */
const uint64_t *file_pulse(void);

/* When this process was forked; 0 if it has not been since its exec. */
uint64_t file_fork_ticks(void);

/* Holds for the file of this process, whenever that is made. */
void file_set_flag(uint32_t flag);

/* These need the lock. A child of fork forgets its parent's file and makes its own. */
void file_note_exit(void);
void file_forget(void);

#endif
