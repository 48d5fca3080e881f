/* What names and shapes say of a function, where there is nothing else to go by. */
#ifndef PARSE_CONVENTIONS_H
#define PARSE_CONVENTIONS_H

#include "parse/clang.h"

/* In snake_case or CamelCase. The list has a space on both sides of each word. */
bool has_word(const char *text, const char *list);

bool is_accessor_name(const char *name);
bool is_accessor(CXCursor function);
bool is_cheap_elsewhere(const char *name); /* of a function that is not the library's own */
bool sounds_like_getter(const char *name);
bool handles_element(const char *member);
bool sounds_parallel(const char *name);
bool is_algorithm(const char *name); /* it runs a functor on each element */
bool is_iterator(CXCursor class);

bool is_forced_inline(struct parser *parser, CXCursor definition); /* or a macro's name says so */
bool is_for_device(CXCursor function);

/* The library's macros that stand for __device__ in any branch, active or not. */
struct map device_macros(const struct parser *parser);
bool is_marked_with(struct parser *parser, CXCursor definition, const struct map *macros);

#endif
