/* The cache of --auto's tables: a file for each object that a process has loaded. */
#ifndef DRIVER_TABLES_H
#define DRIVER_TABLES_H

#include "driver/survey.h"

struct tables {
    const struct survey *survey;
    const char *directory; /* one for each request */
};

/* Removes the tables whose shipped rules would now be used otherwise. Null after an error. */
const struct tables *open_tables(const struct survey *survey);

struct wanted_table {
    const char *path;
    uint64_t key;
};

typedef LIST(struct wanted_table) wanted_tables;

/* Those that are not there yet, several at a time. Gives a sentence for each that it cannot write.
 */
strings write_tables(const struct tables *tables, wanted_tables list);

/* The table's flags; 0 if there is none. */
uint32_t flags_of_table(const struct tables *tables, uint64_t key);

/* What a table's MESSAGE_MATCHED calls one of the user's rules. */
const char *name_of_rule(size_t file, const struct rule *rule);

#endif
