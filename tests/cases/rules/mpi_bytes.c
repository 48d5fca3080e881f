/* On two ranks. What MPI ignores is null or wild, and only `lenient` returns its errors: a question
 * about a bad handle would end the job. Prints what rank 0 and rank 1 should show, call by call. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int rank;

static void expect(const char *call, long bytes, long received)
{
    printf(received == -2 ? "%d %s bytes=%ld\n" : "%d %s sendbytes=%ld recvbytes=%ld\n", rank, call,
           bytes, received);
    fflush(stdout);
}

#define ONE(call, bytes, ...) (expect(#call, bytes, -2), MPI_##call(__VA_ARGS__))
#define TWO(call, sent, received, ...) (expect(#call, sent, received), MPI_##call(__VA_ARGS__))

int main(void)
{
    static double in[64], out[64];
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Datatype none = MPI_DATATYPE_NULL, wild = (MPI_Datatype)8;
    const int counts[] = {1, 3}, places[] = {0, 8}, ones[] = {1, 1}, *nowhere = (int *)8;
    MPI_Comm lenient, ring, between;
    MPI_Datatype triple;
    MPI_Init(0, 0);
    MPI_Comm_rank(world, &rank);
    MPI_Type_vector(3, 1, 2, MPI_INT, &triple);
    MPI_Type_commit(&triple);

    TWO(Sendrecv, 24, 40, out, 2, triple, !rank, 0, in, 10, MPI_INT, !rank, 0, world,
        MPI_STATUS_IGNORE);
    ONE(Send, 0, out, 2, MPI_INT, MPI_PROC_NULL, 0, world);
    ONE(Allreduce, 40, MPI_IN_PLACE, in, 5, MPI_DOUBLE, MPI_SUM, world);
    if (rank == 0) {
        TWO(Gather, 12, 24, MPI_IN_PLACE, 9, none, in, 3, MPI_INT, 0, world);
        TWO(Gatherv, 4, 16, MPI_IN_PLACE, 9, none, in, counts, places, MPI_INT, 0, world);
        TWO(Scatter, 16, 8, out, 1, MPI_DOUBLE, MPI_IN_PLACE, 9, none, 0, world);
        TWO(Scatterv, 16, 4, out, counts, places, MPI_INT, in, 1, MPI_INT, 0, world);
    } else {
        TWO(Gather, 12, 0, out, 3, MPI_INT, 0, 9, wild, 0, world);
        TWO(Gatherv, 12, 0, out, 3, MPI_INT, 0, nowhere, nowhere, none, 0, world);
        TWO(Scatter, 0, 8, 0, 9, wild, in, 1, MPI_DOUBLE, 0, world);
        TWO(Scatterv, 0, 12, 0, nowhere, nowhere, none, in, 3, MPI_INT, 0, world);
    }
    TWO(Allgather, 8, 16, MPI_IN_PLACE, 9, none, in, 2, MPI_INT, world);
    TWO(Allgatherv, 4 * counts[rank], 16, MPI_IN_PLACE, 9, none, in, counts, places, MPI_INT,
        world);
    TWO(Alltoall, 16, 16, MPI_IN_PLACE, 9, none, in, 2, MPI_INT, world);
    TWO(Alltoallv, 8, 8, MPI_IN_PLACE, nowhere, nowhere, none, in, ones, places, MPI_INT, world);
    const MPI_Datatype to[] = {MPI_INT, MPI_DOUBLE}, from[] = {to[rank], to[rank]};
    TWO(Alltoallw, 12, rank ? 16 : 8, out, ones, places, to, in, ones, places, from, world);

    MPI_Cart_create(world, 2, (int[]){2, 1}, (int[]){1, 0}, 0, &ring);
    TWO(Neighbor_alltoall, 16, 16, out, 1, MPI_INT, in, 1, MPI_INT, ring);
    MPI_Intercomm_create(MPI_COMM_SELF, 0, world, !rank, 0, &between);
    if (rank == 0)
        TWO(Gather, 0, 12, 0, 9, none, in, 3, MPI_INT, MPI_ROOT, between);
    else
        TWO(Gather, 12, 0, out, 3, MPI_INT, 0, 9, none, 0, between);

    MPI_Comm_dup(world, &lenient);
    MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
    if (!ONE(Send, -1, out, 1, none, !rank, 0, lenient) ||
        !ONE(Send, -1, out, 1, (MPI_Datatype)0, !rank, 0, lenient) ||
        !ONE(Send, -1, out, -1, MPI_INT, !rank, 0, lenient))
        abort();
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    if (!TWO(Neighbor_alltoall, -1, -1, out, 1, MPI_INT, in, 1, MPI_INT, world))
        abort();
    return MPI_Finalize();
}
