/* Takes a kernel's name apart, as nsys or libstdc++ has demangled it, or as it is in a symbol. */
#ifndef REPORT_READ_KERNEL_WORDS_H
#define REPORT_READ_KERNEL_WORDS_H

#include "base/text.h"

struct kernel_word {
    const char *text; /* interned */
    enum word_role {
        WORD_NAME,   /* a type or a function in the template arguments, without its scopes */
        WORD_DETAIL, /* anything else there, such as a number, a namespace or a lambda's number */
        WORD_PARAMETER, /* a whole parameter of the kernel */
    } role;
    int depth;          /* in angle brackets */
    bool has_arguments; /* it is a template or a function */
    bool is_shown;
};

struct kernel_words {
    const char *function; /* with its named scopes, and without template arguments */
    LIST(struct kernel_word) words;
};

/* A name that is no C++ declaration, such as "[memcpy HtoD]", is its own function. */
struct kernel_words read_kernel_name(const char *name);

#endif
