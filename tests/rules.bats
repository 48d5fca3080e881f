#!/usr/bin/env bats
# Rules files, and those that are shipped.
# shellcheck disable=SC2154,SC2046,SC2016

load support/common

@test "later lines win, rules win over comments, and # is a comment unless it is a colour" {
    cp "$CASES/geo/geo.h" .
    cat >a.rules <<'END'
# Geo's ranges
FILE name=G prefix=geo
geo_mesh_*      unique color = #010203 # the mesh
geo_mesh_s*     skip#all of them
geo_mesh_s[i]ze level=all
geo_solve       domain="a # b" \
                label=solver::run
geo_version
END
    echo 'geo_mesh_create mark' >b.rules
    run -0 --separate-stderr listed '[.label, .kind, .domain, .color, .reason] | map(. // empty) | join("|")' --rules a.rules --rules b.rules geo.h
    same "$stderr" ""
    same "$output" "G::mesh::create|mark|G|#010203
G::mesh::refine|unique|G|#010203
skip: as annotated
G::solver::run|unique|a # b|#102030
G::tick|mark|G
skip: as annotated
G::version|scoped|G"
    expected=$(nvgen list --json --rules a.rules geo.h)
    sed -i '1s/^/\xef\xbb\xbf# M\xfcller\n/; s/  */\t/; s/$/\r/' a.rules
    same "$(nvgen list --json --rules a.rules geo.h)" "$expected"
}

@test "patterns match classes and namespaces, and only an exact name selects what is private" {
    echo 'namespace n { namespace detail { void d(); } class Long { void a(); void b(); public: void c(); int operator[](int); void in() {} }; }' >a.hpp
    printf 'n::Long scoped label=L\nn::Long::a\nn::Long::b*\n"n::Long::operator[]" skip\nn::detail mark\n' >a.rules
    same "$(listed 'select(.label) | .label + " " + .level' --rules a.rules a.hpp)" $'n::detail::d internal\nn::L::a api\nn::L::c api'
    echo 'n::Long::in' >>a.rules
    refuses 1 "a.rules:6:1: error: cannot wrap 'n::Long::in'" nvgen list --rules a.rules a.hpp
}

@test "blanks or a comment may follow the backslash that continues a rule" {
    echo 'void f(void);' >a.h
    printf 'f \\ \t\n  level=user \\ # why\n  label=g\n' >a.rules
    has "$(nvgen list --rules a.rules a.h)" "::g  scoped, user"
}

@test "mistakes in rules have their place, and an idle pattern gets a warning" {
    cp "$CASES/geo/geo.h" .
    echo '  goe_* scoped' >a.rules
    refuses 0 "a.rules:1:3: warning: 'goe_*' matches nothing" nvgen list --rules a.rules geo.h
    refuses 1 "name the header too" nvgen list --rules a.rules
    printf 'geo_* scopd\nlevel=user\n' >a.rules
    refuses 1 "a.rules:1:7: error: unknown word" nvgen list --rules a.rules geo.h
    has "$output" "a.rules:2:1: error: a rule starts with a pattern"
    iconv -f utf8 -t utf16 a.rules >wide.rules
    refuses 1 "UTF-16" nvgen list --rules wide.rules geo.h
    refuses 1 "not a regular file" nvgen list --rules /dev/zero geo.h
    refuses 1 "one of: blas, cublas, cuda, " nvgen list --rules mpl
    refuses 0 "lapack, mpi, nccl, sqlite3" nvgen run --help
}

@test "a rules file with a header is a library of its own, beside others, and renews the cache" {
    use_geo
    mkdir rules
    mv geo.h libgeo.so rules
    printf 'file header=geo.h library=libgeo.so\ngeo_version\n' >rules/geo.rules
    echo 'int geo_version(void); const char *zlibVersion(void), *sqlite3_libversion(void); int main(void) { return !(geo_version() && zlibVersion() && sqlite3_libversion()); }' >main.c
    cc main.c -Lrules -lgeo -Wl,-rpath,rules -lz -lsqlite3 -o app
    nvgen run --rules rules/geo.rules --rules sqlite3 --all zlib.h -- ./app
    same "$(calls Geo::version) $(calls SQLite::libversion) $(calls zlib::Version)" "1 1 1"
    echo 'geo_version label=v' >>rules/geo.rules
    nvgen run --rules rules/geo.rules --rules sqlite3 --all zlib.h -- ./app
    same "$(calls Geo::v)" 1
    nvgen build --rules rules/geo.rules --rules sqlite3 sqlite3.h
    cc main.c @nvgen.out/Geo.ldflags @nvgen.out/SQLite.ldflags -Lrules -lgeo -Wl,-rpath,rules -lz -lsqlite3 -o app
    spy ./app
    same "$(shape)" "Geo::v()SQLite::libversion()"
}

@test "of several libraries with one interface, preload mode needs none, and link mode takes the first" {
    echo 'const char *zlibVersion(void), *absent(void);' >a.h
    printf 'file name=A header=a.h library=z,nowhere\n* scoped\n' >a.rules
    prints "A::zlibVersion A::absent" labels --mode preload --rules a.rules
    prints "A::zlibVersion" labels --rules a.rules
}

builds_quietly() {
    for compiler in ${COMPILERS:-gcc clang}; do
        CC=$compiler run -0 --separate-stderr nvgen build --mode preload --rules "$1" -- -O0 "${STRICT[@]}"
        same "$stderr" ""
    done
    LD_PRELOAD=$(echo "$PWD"/nvgen.out/lib*.nvgen.so) /bin/true
}

# agrees NAME HEADER FLAG...: the rules leave no gap in the header, and erroneous calls return their error.
agrees() {
    builds_quietly "$1"
    prints "" "$PYTHON" "$CASES/rules/audit.py" "$@"
    cc -w -shared -fPIC mock.c -o libmock.so
    cc -w "${@:3}" calls.c -L. -lmock -o calls
    spy LD_PRELOAD="$(echo "$PWD"/nvgen.out/lib*.nvgen.so)" ./calls
    has "$(shape)" "{"
    rm -r nvgen.out
}

@test "braces give alternatives, and are idle only if all of those are" {
    echo 'void a(void), ab(void), ac(void), b_x(void), c(void);' >a.h
    printf '%s\n' '{a,z}{,b} scoped' '{y,b}_*' '{p,q} scoped' >a.rules
    run -0 --separate-stderr labels --name L --rules a.rules a.h
    same "$output" "L::a L::ab L::b_x"
    same "$(grep warning <<<"$stderr" | cut -d: -f2)" 3
    printf '{a,b}%.0s' {1..40} >a.rules
    refuses 1 "a.rules:1:1: error: this pattern's braces stand for too much" nvgen list --rules a.rules a.h
}

@test "one call begins a span for each element, or ends all of a label, typed or through the thunk" {
    cat >a.h <<'END'
int make(int n, const long *keys), make_any(int n, const long *keys, ...), other(long key);
int reset(int fails), reset_any(int fails, ...);
END
    cat >a.rules <<'END'
file name=A
make*   begin=thing($last, n) when=result
other   begin=other($last)
reset*  end=thing(*) when=!result
END
    sed 's/^int //; s/), */)\n/g; s/;//' a.h | sed 's/.*(\(int\|long\) \(\w*\).*/int & { return \2; }/' >a.c
    cat >main.c <<'END'
#include "a.h"
int main(void) {
    long keys[] = {0, -1, 7};
    reset(0), make(0, 0), make(3, keys), other(7), reset(1), reset(0), make_any(2, keys), reset_any(0);
}
END
    nvgen build --rules a.rules a.h -- "${STRICT[@]}"
    cc main.c @nvgen.out/A.ldflags a.c -o app
    spy ./app
    same "$(shape | sed 's/A:://g; s/()/ /g')" "reset make make thing{thing{thing{other other{reset reset }}}make_any thing{thing{reset_any }}"
    echo 'other begin=other(*)' >b.rules
    refuses 1 "'*' stands for all keys only in 'end=other(*)'" nvgen list --rules b.rules a.h
    echo "inline int reset(int n) $LOOP inline int make(int n, const long *keys) $LOOP" >a.hpp
    printf 'make begin=thing(keys, n)\nreset end=thing(*)\n' >b.rules
    refuses 1 "a guard cannot end all spans of a label" nvgen list --mode overlay --rules b.rules a.hpp
    has "$output" "a guard cannot begin a span for each element"
}

@test "sqlite3's rules agree with its header, and show each statement's life" {
    agrees sqlite3 sqlite3.h
    same "$(nvgen run --rules sqlite3 -- sqlite3 :memory: 'create table t(a); select 1; select 2')" $'1\n2'
    same "$(calls SQLite::statement) $(calls SQLite::connection) $(nvgen report --format json | jq -c .problems)" "3 1 []"
    printf '#include <sqlite3.h>\nint main(void) { sqlite3 *db; sqlite3_stmt *s; sqlite3_open(":memory:", &db); return sqlite3_prepare_v2(db, "select 1, 2", 8, &s, 0); }' >main.c
    cc main.c -lsqlite3 -o app
    spy nvgen run --rules sqlite3 -- ./app
    [ ! -e "$NVTX/nvtx3/nvToolsExtPayload.h" ] || has "$(cat spy.log)" "zSql='select 1'"
}

@test "CUDA's rules agree with the toolkit's headers" {
    need_cuda
    agrees cuda cuda_runtime_api.h -I"$CUDA/include"
    agrees cublas cublas_half.h -I"$CUDA/include" -I"$ROOT/examples/rules"
    agrees curand curand.h -I"$CUDA/include"
    same "$(listed 'select(.name == "cudaMemcpy") | .symbols[]' --rules cuda | paste -sd' ')" "cudaMemcpy cudaMemcpy_ptds"
}

@test "CUDA's rules see a <<<>>> launch on either default stream, an array, and a reset" {
    need_cuda
    echo '__global__ void k(int) {} int main() { k<<<dim3(2, 3), 32>>>(1); }' >k.cu
    for stream in legacy per-thread; do
        nvcc -cudart shared --default-stream $stream k.cu -o app
        spy nvgen run --rules cuda -- ./app
        same "$(shape)" "cuda::LaunchKernel()"
        [ ! -e "$NVTX/nvtx3/nvToolsExtPayload.h" ] || has "$(cat spy.log)" "blocks=6 threads=32"
    done
    cat >mock.c <<'END'
static char *next = (char *)4096;
int cudaMalloc(void **p) { return *p = next++, 0; }
int cudaMallocArray(void **p) { return *p = next++, 0; }
int cudaDeviceReset(void) { return 0; }
END
    cat >main.c <<'END'
#include <cuda_runtime_api.h>
int main(void) {
    void *p;
    cudaArray_t array;
    struct cudaChannelFormatDesc format = {.x = 16, .y = 16};
    for (int i = 0; i < 3; i++) cudaMalloc(&p, 1000), cudaMallocArray(&array, &format, 5, 0, 0), cudaDeviceReset();
}
END
    cc -shared -fPIC mock.c -o libmock.so
    cc -I"$CUDA/include" main.c -L. -lmock -o app
    nvgen run --rules cuda -- ./app
    same "$(report '[.memory[].peak_bytes, .problems]')" "[1020,[]]"
}

@test "the rules of cuFFT, cuSPARSE and cuSOLVER agree with the toolkit's headers" {
    need_cuda
    COMPILERS=gcc agrees cufft cufftXt.h -I"$CUDA/include"
    COMPILERS=gcc agrees cusparse cusparse.h -I"$CUDA/include"
    COMPILERS=gcc agrees cusolver cusolverDn.h,cusolverSp.h,cusolverRf.h -I"$CUDA/include"
}

@test "the rules of FFTW and HDF5 agree with their headers" {
    COMPILERS=clang agrees fftw fftw3.h
    COMPILERS=clang agrees hdf5 hdf5.h $(pkg-config --cflags hdf5)
}

@test "NCCL's rules agree with its header" {
    need_cuda
    [ -e "$CUDA/include/nccl.h" ] || [ -e /usr/include/nccl.h ] || skip "needs NCCL in the CUDA Toolkit"
    agrees nccl nccl.h -I"$CUDA/include"
}

on_two_ranks() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm_rsh_agent='' OMPI_MCA_btl=self,vader
    nvgen run --rules mpi -- mpirun --oversubscribe -n 2 "$@"
}

@test "MPI's rules agree with its header, follow persistent requests, and leave an error to the library" {
    agrees mpi mpi.h $(pkg-config --cflags mpi) -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX
    cat >main.c <<'END'
#include <mpi.h>
int main(void) {
    int in, out = 1, done;
    MPI_Request requests[2];
    MPI_Comm copy;
    MPI_Init(0, 0);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    MPI_Recv_init(&in, 1, MPI_INT, 0, 0, copy, &requests[0]);
    MPI_Send_init(&out, 1, MPI_INT, 0, 0, copy, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        if (!MPI_Test(requests, 0, MPI_STATUS_IGNORE) || !MPI_Wait(0, MPI_STATUS_IGNORE) ||
            !MPI_Waitsome(2, requests, &done, 0, MPI_STATUSES_IGNORE))
            return 1;
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(requests);
    return MPI_Finalize();
}
END
    mpicc main.c -o app
    on_two_ranks ./app
    same "$(calls MPI::request) $(calls MPI::persistent) $(calls MPI::communicator) $(report .problems)" "12 4 2 []"
}

@test "MPI's rules list only MPI's functions, take a build's warnings, and fit a serial stand-in" {
    nvgen build --all --rules mpi -- -O0 -std=c99 -pedantic -Wconversion -Wdeclaration-after-statement "${STRICT[@]}"
    prints "" jq -r '.functions[].name | select(test("MPI_") and (startswith("nvgen") | not) | not)' nvgen.out/MPI.nvgen.json
    mkdir serial
    echo 'enum { MPI_SUCCESS, MPI_PROC_NULL = -1 };
#define MPI_IN_PLACE ((void *)1)
int MPI_Bcast(void *, int, int, int, int), MPI_Gatherv(void *, int, int, void *, int *, int *, int, int, int);' >serial/mpi.h
    echo 'int MPI_Bcast() { return 0; }' | cc -shared -fPIC -xc - -o libserial.so
    echo '#include "serial/mpi.h"
int main(void) { return MPI_Bcast(0, 3, 0, 0, 0); }' >main.c
    cc main.c -L. -lserial -o app
    spy nvgen run --show --rules mpi serial/mpi.h --library libserial.so -- ./app
    prints 'MPI::Bcast(count=3, root=0, bytes=-1)()' shape
}

@test "MPI's rules show requests from their start to their wait, and one range a call from Fortran" {
    cat >main.c <<'END'
#include <mpi.h>
int main(void) {
    int rank, in[3], out = 1, done, which[2];
    MPI_Request requests[4];
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 2; i++) MPI_Irecv(&in[i], 1, MPI_INT, !rank, i, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < 2; i++) MPI_Isend(&out, 1, MPI_INT, !rank, i, MPI_COMM_WORLD, &requests[2 + i]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Ibarrier(MPI_COMM_WORLD, &requests[1]);
    MPI_Waitsome(2, requests, &done, which, MPI_STATUSES_IGNORE);
    return MPI_Finalize();
}
END
    mpicc main.c -o app
    on_two_ranks ./app
    same "$(calls MPI::Isend) $(calls MPI::request) $(nvgen report --format json | jq -c .problems)" "4 10 []"
    for _ in 1 2 3; do
        run -0 mpirun --oversubscribe -n 2 nvgen run --rules mpi -- ./app
        same "$(grep -c 'in 2 processes' <<<"$output") $(calls MPI::request)" "1 10"
    done
    printf 'use mpi\ncall MPI_Init(i)\ncall MPI_Barrier(MPI_COMM_WORLD, i)\ncall MPI_Finalize(i)\nend\n' >main.f90
    mpifort main.f90 -o app
    on_two_ranks ./app
    same "$(calls MPI::Barrier)" 2
    # --auto also sees the bindings' libraries, of which mpi_f08 has two.
    sed 's/use mpi/&_f08/' main.f90 >modern.f90
    mpifort modern.f90 -o modern
    for program in app modern; do
        run -0 nvgen run --auto -- mpirun --oversubscribe -n 2 "./$program"
        same "$(report '[.ranges[] | select(.label | test("barrier"; "i")) | .label, .calls]')" '["MPI::Barrier",2]'
        lacks "$output" binding
    done
}

@test "among many rules, each kind of pattern finds its functions, and the last one wins" {
    printf 'namespace n { struct Box { void open(), operator*(); }; }\n' >a.hpp
    seq 300 | sed 's/.*/void big_f&(int);/' >>a.hpp
    {
        echo '* level=all'
        seq 100 | sed 's/.*/big_f& level=user/'
        seq 101 200 | sed 's/.*/*_f& level=api/'
        printf '%s\n' 'b?g*f2[0-4]? level=internal' 'big_f1 skip' '*f10[1] skip' 'n::Box level=user' '*Box::op?n level=api' 'n::Box::operator\* skip'
    } >a.rules
    same "$(listed '.level // "skip"' --rules a.rules a.hpp | uniq -c | awk '{ print $1, $2 }' | paste -sd,)" \
        "1 api,2 skip,99 user,1 skip,98 api,50 internal,51 all"
}

write_overloads() {
    cat >a.hpp <<'END'
namespace geo {
struct Tree {
    Tree() {}
    ~Tree() {}
    int query(int *, int) { return 1; }
    int query(int *, int) const { return 2; }
    int query(int, int) const { return 3; }
    int query(double) { return 4; }
    int operator()() { return 5; }
    int operator()(int) { return 6; }
};
}
END
}

@test "a rule picks one overload by its parameters" {
    write_overloads
    picked() {
        printf '%s\n' "$@" >a.rules
        listed 'select(.status == "wrapped") | .line' --mode overlay --rules a.rules a.hpp | paste -sd' '
    }
    prints 5 picked '"geo::Tree::query(int *, int)"'
    prints 6 picked '"geo::Tree::query (int*,  int)const"'
    prints 7 picked 'geo::Tree::query(int,int)'
    prints '5 6 7' picked '"geo::Tree::query(*, int)"'
    prints '5 6 8' picked geo::Tree::query '"*::qu*(int, int)" skip'
    prints '9 10' picked 'geo::Tree::operator()'
    prints 10 picked 'geo::Tree::operator()(int)'

    picked '"geo::Tree::query(int *, int)" label=Tree::fill' '"geo::Tree::query(double)" label=Tree::near'
    echo '#include <a.hpp>
int main() { geo::Tree tree; tree.query(nullptr, 1); tree.query(1, 1); tree.query(0.5); }' >main.cpp
    overlay --rules a.rules a.hpp -I.
    c++ "${FLAGS[0]}" main.cpp "${FLAGS[1]}" -o app
    spy ./app
    same "$(shape)" 'geo::Tree::fill()geo::Tree::near()'
    echo 'geo::Tree::query(int, int) skip' >a.rules
    refuses 1 "a.rules:1:1: error: a pattern with spaces goes in quotes" nvgen list --rules a.rules a.hpp
}

@test "a pattern that matches nothing is reported with the nearest names, overloads or labels" {
    write_overloads
    printf '%s\n' geo::Tree::Tree geo::Tree::qeury Tree::query '"geo::Tree::query(doubel)"' label:geo::Tre::query >a.rules
    run -0 nvgen list --mode overlay --rules a.rules a.hpp
    has "$output" "'geo::Tree::qeury' matches nothing; the nearest are 'geo::Tree::query', "
    has "$output" "'Tree::query' matches nothing; the nearest are 'geo::Tree::query', "
    has "$output" "'geo::Tree::query(doubel)' matches nothing; the nearest are 'geo::Tree::query(double)', 'geo::Tree::query("
    has "$output" "'label:geo::Tre::query' matches nothing; the nearest are 'label:geo::Tree::query', "
}

@test "a class's label names its constructor and destructor only with structors=yes" {
    write_overloads
    named() {
        printf '%s\n' "$1" 'geo::Tree::{Tree,~Tree}' >a.rules
        labels --mode overlay --rules a.rules a.hpp
    }
    prints 'geo::BVH::Tree geo::BVH::~Tree' named 'geo::Tree label=BVH'
    prints 'geo::BVH::BVH geo::BVH::~BVH' named 'geo::Tree label=BVH structors=yes'
    sed -i 's|^struct|// nvgen: label=Spatial::BVH structors=Yes\n&|' a.hpp
    prints 'geo::Spatial::BVH::BVH geo::Spatial::BVH::~BVH' named ''
    prints 'geo::Spatial::BVH::Tree geo::Spatial::BVH::~Tree' named 'geo::Tree structors=no'
    printf '// nvgen: structors=maybe\nstruct a {};\n// nvgen: structors=yes\nint f();' >b.hpp
    refuses 1 "b.hpp:1:21: error: 'maybe' is neither yes nor no" nvgen list b.hpp
    has "$output" "b.hpp:3:10: error: 'structors=' belongs on a class"
}

@test "a shipped expression that does not fit the header costs one function its fields or its spans" {
    cat >cusolverDn.h <<'END'
enum { CUSOLVER_STATUS_SUCCESS };
struct pair { int a, b; };
int cusolverDnSpotrf(int renamed), cusolverDnDpotrf(int n), cusolverDnCpotrf(struct pair n), cusolverDnXlarft(int n);
int cusolverDnCreate(void **handle), cusolverDnDestroy(void *handle), cusolverSpCreate(int handle), cusolverSpDestroy(double handle);
void cusolverRfCreate(void **handle);
END
    touch cusolverSp.h cusolverRf.h
    grep -o 'cusolver[A-Za-z]*' cusolverDn.h | sed 's/.*/int &() { return 0; }/' | cc -shared -fPIC -xc - -o libstub.so
    echo '#include "cusolverDn.h"
int main(void) { void *h = &h; cusolverDnCreate(&h); cusolverDnSpotrf(1); cusolverDnDpotrf(2); cusolverDnCpotrf((struct pair){0});
    cusolverDnXlarft(3); cusolverSpCreate(4); cusolverSpDestroy(4); cusolverRfCreate(&h); return cusolverDnDestroy(h); }' >main.c
    cc main.c -L. -lstub -o app
    run -0 nvgen build --rules cusolver -I. --library libstub.so -- "${STRICT[@]}"
    same "$(sed -n "s/.* note: 'cusolver\(.*\)' gets its range without \([a-z]*\),.*/\1:\2/p" <<<"$output" | paste -sd' ')" \
        "DnSpotrf:fields DnCpotrf:fields DnXlarft:fields SpCreate:spans SpDestroy:spans RfCreate:spans"
    has "$output" "its parameters are renamed"
    spy nvgen run --show --rules cusolver -I. --library libstub.so -- ./app
    same "$(shape | sed 's/cusolver:://g')" \
        "DnCreate()handle{DnSpotrf()DnDpotrf(n=2)()DnCpotrf()DnXlarft()SpCreate()SpDestroy()RfCreate()DnDestroy()}"

    echo 'cusolverDnDpotrf args=m' >mine.rules
    refuses 1 "mine.rules:1:23: error: " nvgen list --rules cusolver --rules mine.rules -I. --library libstub.so
    cp "$ROOT/examples/rules/cusolver.rules" copy.rules
    refuses 1 "error: for 'cusolverDnSpotrf'" nvgen list --rules copy.rules -I. --library libstub.so
}

@test "every shipped expression fits the installed headers" {
    fits() {
        for name; do
            run -0 --separate-stderr nvgen list --rules "$name"
            lacks "$stderr" "does not fit"
        done
    }
    fits blas lapack fftw hdf5 mpi sqlite3
    need_cuda
    fits cuda cublas cufft curand cusolver cusparse
}

@test "the rules for cuSOLVER and cuSPARSE fit versions that name or order parameters differently" {
    touch cusolverSp.h cusolverRf.h
    echo 'int cusolverDnXlarft(void *handle, void *params, int direct, int storev, long N, long K);' >cusolverDn.h
    echo 'typedef enum { CUSPARSE_STATUS_SUCCESS } cusparseStatus_t; typedef struct context *cusparseHandle_t; struct operation; struct plan;
int cusparseSpMVOp_createDescr(struct context *handle, struct operation **desc);
int cusparseSpMVOp_createPlan(struct context *handle, struct operation *desc, struct plan **plan);' >cusparse.h
    printf 'int %s() { return 0; }\n' cusolverDnXlarft cusparseSpMVOp_create{Descr,Plan} | cc -shared -fPIC -xc - -o libstub.so
    prints "n k" listed 'select(.name == "cusolverDnXlarft") | .args | join(" ")' --rules cusolver -I. --library libstub.so
    prints $'descriptor\ndescriptor' listed 'select(.label) | .begin' --rules cusparse -I. --library libstub.so
}

@test "HDF5's rules begin a span only where the result is an identifier" {
    echo '#include <hdf5.h>' | cc -E -P $(pkg-config --cflags hdf5) - | tr '\n' ' ' | grep -oP '\bhid_t +\KH5\w+(?= *\()' | sort -u >makers
    listed 'select(.begin) | .name' --rules hdf5 | sort >beginners
    grep -qx H5Dget_space beginners
    prints "" comm -13 makers beginners
}

@test "check --binary reads \$ORIGIN in a run path as the loader does" {
    mkdir lib bin binAL
    echo 'int geo_f(int);' >geo.h
    nvgen build --all --mode ship -o out geo.h
    echo 'int geo_f(int x) { return x; }' | cc -shared -fPIC -xc - -xnone @out/geo.ldflags -o lib/libgeo.so
    cp out/*.so* lib
    cp lib/* binAL
    for path in '$ORIGIN/../lib' '${ORIGIN}/../lib' '/nowhere:/.${ORIGIN}/../lib' '${ORIGIN}AL' '$ORIGINAL'; do
        echo 'int geo_f(int); int main(void) { return geo_f(0); }' | cc -xc - -Llib -lgeo -Wl,-rpath,"$path" -o bin/app
        same "$path $(nvgen check --all --mode ship --binary bin/app geo.h >&2 && echo found)" "$path $(bin/app && echo found)"
    done
}
