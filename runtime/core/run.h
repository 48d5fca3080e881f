/* What ties a process to the `nvgen run` that started it, which it may outlive. Both sides use
 * this. */
#ifndef NVGEN_RUN_H
#define NVGEN_RUN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The run's id: its rank, a dash and a random number. The rank's file starts with the same. */
#define RUN_VARIABLE "NVGEN_RUN"
#define RUN_SUFFIX ".run"
#define RUN_FILE "rank-%ld" RUN_SUFFIX
#define TRACE_INDEX "trace.json"
#define OLD_TRACE_SUFFIX ".old"

enum { LONGEST_RUN_ID = 40, LONGEST_COMPLAINT = 160 };

/* A process that cannot be recorded says so in a datagram. The address is in no directory, so it
 * takes no rights and no inherited descriptor to get there. */
static inline socklen_t run_address(const char *id, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "nvgen-%.*s",
                          LONGEST_RUN_ID, id);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

/* Anybody can connect to such an address, or take one that `run` has left. So each end of a
 * connection checks that the other belongs to its own user. */
static inline bool run_peer_is_own_user(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}

#endif
