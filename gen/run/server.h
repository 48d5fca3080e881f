/* The process that serves the command while `nvgen run` waits for it. It writes the tables that the
 * command's processes ask for, and collects what they have to say. */
#ifndef RUN_SERVER_H
#define RUN_SERVER_H

#include "driver/tables.h"

struct server {
    long pid; /* 0 if there is none */
    int lifeline, log;
};

/* Puts its address into the environment. `tables` is null without --auto. */
struct server start_server(const struct tables *tables);

/* Gives the messages of table_format.h, each with its letter and only once, in their order. */
strings stop_server(struct server server);

#endif
