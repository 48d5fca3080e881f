/* The calls between the objects of one process: which of them provides what the others import. */
#ifndef ELF_REFERENCES_H
#define ELF_REFERENCES_H

#include "base/text.h"

struct import {
    const char *symbol;
    bool is_called; /* by its name; otherwise only its address is taken */
};

typedef LIST(struct import) imports;

struct loaded_object {
    const char *path;
    bool is_left_out; /* its imports do not count, nor does any function that it defines */
    bool is_user;     /* the program, or what it will load: the others' imports are not from here */

    struct image *image;
    imports provided;
    bool serves_user;
};

typedef LIST(struct loaded_object) loaded_objects;

/* They are in the loader's order. */
void resolve_references(loaded_objects objects);

#endif
