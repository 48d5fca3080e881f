/* All the locks that nvgen takes to keep runs apart. */
#ifndef HOST_LOCK_H
#define HOST_LOCK_H

#include <stdbool.h>

/* The lock for long work, such as a build, which also serves on file systems that have no locks. A
 * process holds one at a time. False, with the cause in errno, if the file cannot be written. */
bool take_lock(const char *path);
void release_lock(void);

/* The lock for a moment's work, which every host of a shared file system respects. A process holds
 * one at a time. Where it cannot be made, the caller goes on without it. */
void take_turn(const char *path);
void end_turn(void);

enum lock_kind { LOCK_SHARED, LOCK_EXCLUSIVE, LOCK_IF_FREE };

/* Locks an open file or directory until it is closed. The last kind is exclusive, and is the only
 * one that does not wait. */
bool lock_file(int file, enum lock_kind kind);

/* Whether some process holds a lock on that file. */
bool is_locked(const char *path);

/* A mark on a directory lasts until it is removed or its process ends, and makes nobody wait. A
 * process has one at a time. */
void mark_directory(const char *path);
void remove_mark(void);
bool is_marked(const char *path);

/* Where there are no locks, a holder leaves its name: its host and pid. One on another host is
 * never known to be dead. */
const char *own_holder_name(void);
bool is_dead_holder(const char *holder);

#endif
