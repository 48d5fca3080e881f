/* Paths and whole files. What returns false leaves the cause in errno. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include "base/text.h"

bool is_file(const char *path);
bool is_directory(const char *path);
bool path_exists(const char *path);

enum { LARGEST_FILE = 256 << 20 };

/* Takes regular files only, up to that size: a device may never end. */
bool read_file(const char *path, buffer *contents);
const char *why_unread(void); /* straight after it has failed */

/* A message if a compiler cannot read that file, or might never come to its end; or else null. */
const char *why_no_source(const char *path);

/* All of a file that is open, which this closes. */
buffer drain_file(int descriptor);

bool write_file(const char *path, buffer contents);
bool replace_file(const char *path, buffer contents); /* a reader sees all of it, or none */
bool make_directories(const char *path);

/* Sorted names, without "." and "..". */
strings list_directory(const char *path);

/* Removes a directory and the files directly in it. */
bool remove_directory(const char *path);

/* Removes whatever has that path, with all that is under it. Of a link, only the link goes. */
bool remove_tree(const char *path);

const char *without_byte_order_mark(const char *text);
bool is_utf16(buffer contents);

/* Lines end in LF, CRLF or CR. A byte order mark is dropped. */
strings split_lines(const char *text);

/* Keeps links as they are: a compiler looks for a header's neighbours beside the link. If
 * the working directory is gone, the path stays as it is. */
const char *absolute_path(const char *path);

/* With links resolved, or null if there is no such file. */
const char *real_path(const char *path);

/* With the links to its directory resolved, or unchanged if there is no such file. A link to the
 * file stays one: its name may be a library's, and a header's neighbours are those beside it. */
const char *located(const char *path);
strings all_located(strings paths);

/* Empty unless it is a link. */
const char *link_target(const char *path);

/* `path` as seen from `directory`, unless it is absolute. */
const char *path_from(const char *directory, const char *path);

/* A regular file that this user may run. */
bool is_executable(const char *path);

/* The first of the files in the first of the directories that has one, or null. */
const char *find_in(strings directories, strings files);

const char *base_name(const char *path);
const char *directory_of(const char *path);

/* Without the dot; empty if there is none. */
const char *extension_of(const char *path);

/* By the extension: what is compiled, and what is included. */
bool is_source_name(const char *path);
bool is_header_name(const char *path);

/* A header or a source, by its name or, with no extension, by its text. Never what nvgen wrote. */
bool may_be_included(const char *path);

/* Both paths must be real. */
bool is_under(const char *path, const char *directory);

/* The rest of a path that is under the directory. */
const char *path_below(const char *path, const char *directory);

/* A "../" for each directory in a relative path. */
const char *way_up(const char *path);

/* An environment variable, or null if it is unset or empty. */
const char *variable(const char *name);

/* Gives TMPDIR, or else /tmp. */
const char *temporary_root(void);

/* Of a variable like PATH. An empty part stands for the current directory. */
strings directories_in_variable(const char *name);

#endif
