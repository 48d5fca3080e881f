/* Builds jansson values from users' text, which need not be UTF-8. They live in the arena. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/text.h"

#include <jansson.h>

/* Once, before any other use of jansson. */
void json_use_arena(void);

/* A null text leaves the key out. */
void put_text(json_t *object, const char *key, const char *text);
void put_number(json_t *object, const char *key, uint64_t number);
void put_flag(json_t *object, const char *key, bool flag);
void add_text(json_t *array, const char *text);

/* For templates only: the bytes as they are, since a path must stay the same path. */
void put_bytes(json_t *object, const char *key, const char *text);
void put_byte_list(json_t *object, const char *key, strings list);

/* These return the new, empty value. */
json_t *put_array(json_t *object, const char *key);
json_t *add_object(json_t *array);

/* Null unless the key holds a string. */
const char *get_text(const json_t *object, const char *key);

/* Null after an error, which ends in the advice. */
json_t *read_json(const char *path, const char *advice);

/* An object with a line for each key and for each item of its arrays, to read and to diff. */
buffer json_lines(json_t *object);

#endif
