/* An arena for each thread, and lists that grow in it. Nothing is freed. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* gcc says so with a macro, and clang with a feature. */
#if defined(__SANITIZE_ADDRESS__)
#define HAS_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER
#endif
#endif

/* Zeroed. Ends the program if memory has run out. */
void *allocate(size_t size) __attribute__((returns_nonnull));
#define NEW(type) ((type *)allocate(sizeof(type)))

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A list is empty when zeroed. A zeroed item follows its last, so a list of strings is an argv. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

void *list_reserve(void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

#define push(list, ...)                                                                            \
    ({                                                                                             \
        __auto_type push_list = (list);                                                            \
        __typeof__(*push_list->items) push_item = __VA_ARGS__;                                     \
        push_list->items = list_reserve(push_list->items, push_list->count, &push_list->capacity,  \
                                        sizeof(__typeof__(push_item)[1]));                         \
        push_list->items[push_list->count++] = push_item;                                          \
    })

/* `item` points at each item in turn. The list must not grow meanwhile. */
#define each(item, list)                                                                           \
    for (__typeof__(&*(list).items) item = (list).items;                                           \
         item && item < (list).items + (list).count; item++)

/* `order` is as for qsort, which must not be given the null items of an empty list. */
#define sort_list(list, order)                                                                     \
    ((list).count ? qsort((list).items, (list).count, sizeof(__typeof__(*(list).items)), order)    \
                  : (void)0)

typedef LIST(const char *) strings;

void push_all(strings *list, strings more);
bool contains(strings list, const char *text);

/* A list from its arguments. */
#define STRINGS(...) strings_from((const char *const[]){__VA_ARGS__, NULL})
strings strings_from(const char *const *null_ended);

#endif
