/* The MPI standard has MPI_Finalize first delete the attributes of MPI_COMM_SELF, while all of MPI
 * still works. So an attribute's delete callback tells of the end, and nothing is interposed.
 *
 * The runtime is built without mpi.h, and the value of MPI_COMM_SELF differs between the two
 * families of MPI. Each is known by a symbol that its own mpi.h refers to. With any other MPI no
 * attribute is set. The calls use the PMPI names, so that profilers do not count them. */
#include "backend/kokkos_mpi.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A pointer in Open MPI and an int in MPICH, which is passed in the same register. */
typedef uintptr_t communicator;
enum { MPICH_COMM_SELF = 0x44000001, SUCCESS = 0 };

typedef int ask_fn(int *answer);
typedef int copy_fn(communicator from, int key, void *extra, void *value, void *copy, int *copied);
typedef int delete_fn(communicator from, int key, void *value, void *extra);

static ask_fn *initialized, *finalized, *is_thread_main;
static int (*get_abi_version)(int *major, int *minor);
static int (*create_key)(copy_fn *copy, delete_fn *on_delete, int *key, void *extra);
static int (*set_attribute)(communicator on, int key, void *value);
static communicator self;
static enum nvgen_mpi_state state;

void nvgen_mpi_find(void)
{
    initialized = dlsym(RTLD_DEFAULT, "PMPI_Initialized");
    finalized = dlsym(RTLD_DEFAULT, "PMPI_Finalized");
    is_thread_main = dlsym(RTLD_DEFAULT, "PMPI_Is_thread_main");
    get_abi_version = dlsym(RTLD_DEFAULT, "PMPI_Abi_get_version");
    create_key = dlsym(RTLD_DEFAULT, "PMPI_Comm_create_keyval");
    set_attribute = dlsym(RTLD_DEFAULT, "PMPI_Comm_set_attr");
    self = (uintptr_t)dlsym(RTLD_DEFAULT, "ompi_mpi_comm_self");
    if (!self && dlsym(RTLD_DEFAULT, "MPIR_Dup_fn"))
        self = MPICH_COMM_SELF;
}

static bool says_yes(ask_fn *ask)
{
    int answer = 0;
    return ask && ask(&answer) == SUCCESS && answer;
}

bool nvgen_mpi_has_ended(void)
{
    return says_yes(finalized);
}

/* Either family can also be built with the ABI of MPI 5, whose handles are different again. */
static bool has_standard_abi(void)
{
    int major = -1, minor = -1;
    return get_abi_version && get_abi_version(&major, &minor) == SUCCESS && major > 0;
}

static int copy_nothing(communicator from, int key, void *extra, void *value, void *copy,
                        int *copied)
{
    (void)from, (void)key, (void)extra, (void)value, (void)copy;
    *copied = 0;
    return SUCCESS;
}

static int call_value(communicator from, int key, void *value, void *extra)
{
    (void)from, (void)key, (void)extra;
    ((void (*)(void))value)();
    return SUCCESS;
}

/* Only the thread that started MPI is sure to be allowed to call it. */
enum nvgen_mpi_state nvgen_mpi_watch(void (*at_end)(void))
{
    if (state != NVGEN_MPI_IDLE)
        return state;
    int key;
    if (nvgen_mpi_has_ended())
        state = NVGEN_MPI_MISSED;
    else if (self && create_key && set_attribute && says_yes(initialized) &&
             says_yes(is_thread_main) && !has_standard_abi() &&
             create_key(copy_nothing, call_value, &key, NULL) == SUCCESS &&
             set_attribute(self, key, (void *)at_end) == SUCCESS)
        state = NVGEN_MPI_WATCHED;
    return state;
}
