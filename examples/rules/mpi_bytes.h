/* For mpi.rules, after mpi.h: the bytes that a call's buffers hold.
 *
 * MPI answers a question about a bad handle by calling an error handler, which by default ends the
 * job. So each handle is looked at first, and an error is left to the call itself. */

/* It is compiled with the warnings of the user's build. */
#pragma GCC system_header

#include "helpers.h"

#define BYTES(count, type) nvgen_mpi_bytes(count, type)
#define BYTES_WITH(peer, count, type) ((peer) == MPI_PROC_NULL ? 0 : BYTES(count, type))

/* Over all peers: with one count, a count for each, or also a datatype for each. */
#define EACH(peers, count, type) nvgen_times(peers, BYTES(count, type))
#define SUM(peers, counts, type) nvgen_mpi_sum(0, peers, counts, sizeof *(counts), &(type), 0)
#define SUM_W(peers, counts, types) nvgen_mpi_sum(0, peers, counts, sizeof *(counts), types, 1)
#define OWN_BYTES(comm, counts, type)                                                              \
    nvgen_mpi_sum(nvgen_mpi_rank(comm), 1, counts, sizeof *(counts), &(type), 0)
#define PEERS(comm) nvgen_mpi_peers(comm)
#define SOURCES(comm) nvgen_mpi_neighbors(comm, 0)
#define DESTINATIONS(comm) nvgen_mpi_neighbors(comm, 1)

/* The two sides of a gather or a scatter. Between two groups, the root's group has no share. */
#define AT_ROOT(root, comm, bytes) (nvgen_mpi_is_root(root, comm) ? (bytes) : 0)
#define SHARE(root, comm, buffer, in_place, bytes)                                                 \
    ((root) < 0 ? 0 : (buffer) == MPI_IN_PLACE ? AT_ROOT(root, comm, in_place) : (bytes))

/* An older MPI, or a serial stand-in, has nothing to ask. */
#if !defined(MPI_VERSION) || MPI_VERSION < 3
#define nvgen_mpi_bytes(count, type) (-1LL)
#define nvgen_mpi_sum(...) (-1LL)
#define nvgen_mpi_is_root(root, comm) 1
#define nvgen_mpi_peers(comm) (-1)
#define nvgen_mpi_neighbors(comm, outward) (-1)
#else
NVGEN_MAY_CALL(PMPI_Initialized);
NVGEN_MAY_CALL(PMPI_Finalized);
NVGEN_MAY_CALL(PMPI_Type_size_x);
NVGEN_MAY_CALL(PMPI_Comm_test_inter);
NVGEN_MAY_CALL(PMPI_Comm_rank);
NVGEN_MAY_CALL(PMPI_Comm_size);
NVGEN_MAY_CALL(PMPI_Comm_remote_size);
NVGEN_MAY_CALL(PMPI_Topo_test);
NVGEN_MAY_CALL(PMPI_Cartdim_get);
NVGEN_MAY_CALL(PMPI_Graph_neighbors_count);
NVGEN_MAY_CALL(PMPI_Dist_graph_neighbors_count);

#define NVGEN_ASK(name, ...) (nvgen_PMPI_##name && nvgen_PMPI_##name(__VA_ARGS__) == MPI_SUCCESS)

#if defined(OPEN_MPI)
/* Its null handles are variables, which a preloaded object cannot name. These are Fortran's. */
NVGEN_MAY_CALL(PMPI_Type_f2c);
NVGEN_MAY_CALL(PMPI_Comm_f2c);
#define NVGEN_IS_TYPE(type) ((type) && nvgen_PMPI_Type_f2c && (type) != nvgen_PMPI_Type_f2c(0))
#define NVGEN_IS_COMM(comm) ((comm) && nvgen_PMPI_Comm_f2c && (comm) != nvgen_PMPI_Comm_f2c(2))
#elif defined(MPICH_NAME)
/* A handle has its kind in four bits, as the null one does, below two that are not both 0. */
#define NVGEN_IS_LIKE(handle, null) ((unsigned)(handle) >> 30 && ((handle)&0x3c000000) == (null))
#define NVGEN_IS_TYPE(type) NVGEN_IS_LIKE(type, MPI_DATATYPE_NULL)
#define NVGEN_IS_COMM(comm) NVGEN_IS_LIKE(comm, MPI_COMM_NULL)
#else
#define NVGEN_IS_TYPE(type) ((type) && (type) != MPI_DATATYPE_NULL)
#define NVGEN_IS_COMM(comm) ((comm) && (comm) != MPI_COMM_NULL)
#endif

static int nvgen_has_sessions;

NVGEN_OUT_OF_LINE int nvgen_session_began(void)
{
    __atomic_store_n(&nvgen_has_sessions, 1, __ATOMIC_RELAXED);
    return 1;
}

NVGEN_OUT_OF_LINE int nvgen_mpi_runs(void)
{
    int began = 0, ended = 1;
    return __atomic_load_n(&nvgen_has_sessions, __ATOMIC_RELAXED) ||
           (NVGEN_ASK(Initialized, &began) && began && NVGEN_ASK(Finalized, &ended) && !ended);
}

NVGEN_OUT_OF_LINE long long nvgen_mpi_bytes(long long count, MPI_Datatype type)
{
    MPI_Count size = -1;
    if (!count)
        return 0;
    return nvgen_mpi_runs() && NVGEN_IS_TYPE(type) && NVGEN_ASK(Type_size_x, type, &size)
               ? nvgen_times(count, size)
               : -1;
}

NVGEN_OUT_OF_LINE long long nvgen_mpi_sum(int first, int peers, const void *counts,
                                          unsigned long width, const MPI_Datatype *types,
                                          int has_type_each)
{
    long long sum = 0;
    if (first < 0 || peers < 0 || (peers && !(counts && types)))
        return -1;
    for (int i = first; i < first + peers; i++) {
        long long part = nvgen_integer_at((const char *)counts + i * width, width);
        part = has_type_each ? BYTES(part, types[i]) : part;
        if (part < 0 || __builtin_add_overflow(sum, part, &sum))
            return -1;
    }
    return has_type_each ? sum : BYTES(sum, *types);
}

NVGEN_OUT_OF_LINE int nvgen_mpi_rank(MPI_Comm comm)
{
    int rank = -1;
    return nvgen_mpi_runs() && NVGEN_IS_COMM(comm) && NVGEN_ASK(Comm_rank, comm, &rank) ? rank : -1;
}

NVGEN_OUT_OF_LINE int nvgen_mpi_is_root(int root, MPI_Comm comm)
{
    int inter = 0, rank = nvgen_mpi_rank(comm);
    return rank >= 0 && NVGEN_ASK(Comm_test_inter, comm, &inter) &&
           root == (inter ? MPI_ROOT : rank);
}

NVGEN_OUT_OF_LINE int nvgen_mpi_peers(MPI_Comm comm)
{
    int inter = 0, size = -1;
    return nvgen_mpi_rank(comm) >= 0 && NVGEN_ASK(Comm_test_inter, comm, &inter) &&
                   (inter ? NVGEN_ASK(Comm_remote_size, comm, &size)
                          : NVGEN_ASK(Comm_size, comm, &size))
               ? size
               : -1;
}

NVGEN_OUT_OF_LINE int nvgen_mpi_neighbors(MPI_Comm comm, int outward)
{
    int topology = MPI_UNDEFINED, in = -1, out = -1, weighted, rank = nvgen_mpi_rank(comm);
    if (rank < 0 || !NVGEN_ASK(Topo_test, comm, &topology))
        return -1;
    if (topology == MPI_CART && NVGEN_ASK(Cartdim_get, comm, &in))
        return 2 * in;
    if (topology == MPI_GRAPH && NVGEN_ASK(Graph_neighbors_count, comm, rank, &in))
        return in;
    if (topology == MPI_DIST_GRAPH &&
        NVGEN_ASK(Dist_graph_neighbors_count, comm, &in, &out, &weighted))
        return outward ? out : in;
    return -1;
}
#endif
