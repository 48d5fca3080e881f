#!/usr/bin/env bats
# Which bodies an overlay guards when nobody has named them.
# shellcheck disable=SC2154,SC2016

load support/common

# Each function's level, or why it is left out.
choices() {
    listed '"\(.name | sub("^a::"; "")) \(.reason // .level | sub("; annotate.*"; ""))"' --mode overlay --all "$@"
}

# traced HEADER STATEMENTS [ARGUMENTS...]: the ranges of a program, at every level.
traced() {
    printf '#include <%s>\nint main() { using namespace a; %s }\n' "$1" "$2" >main.cpp
    overlay --quiet --all -I. "$1" "${@:3}"
    c++ "${FLAGS[0]}" main.cpp "${FLAGS[1]}" -o app
    spy NVGEN_LEVEL=all ./app
    shape
}

write_solver() {
    cat >a.hpp <<'END'
#include <vector>
namespace a {
using row = std::vector<double>;
inline double norm(const row &r) { double sum = 0; for (double x : r) sum += x * x; return sum; }
inline double damp(double x) { x *= 2; x += 1; x /= 3; x -= 4; x *= 5; return x; }
inline void relax(row &r) { for (auto &x : r) x = damp(x); }
inline void smooth(row &r, int level) { for (unsigned i = 0; i < r.size(); i++) r[i] += level; }
inline void norms(const std::vector<row> &rows, row &out) { for (unsigned i = 0; i < rows.size(); i++) out[i] = norm(rows[i]); }
inline void square(std::vector<row> &m) { for (auto &r : m) for (auto &x : r) x *= x; }
inline void solve(row &r, int count, int levels) {
    for (int i = 0; i < count; i++) relax(r);
    for (int l = 0; l < levels; l++) smooth(r, l);
}
inline void batch(std::vector<std::vector<row>> &all) { for (auto &m : all) square(m); }
}
END
}

@test "what an inner loop calls is left out, and the steps of an outer loop stay" {
    write_solver
    same "$(choices a.hpp)" "norm per element: a::norms calls it in a loop
damp per element: a::relax calls it in a loop
relax api
smooth api
norms api
square api
solve api
batch api"
    prints 'a::solve(a::relax()a::relax()a::smooth())a::norms()' traced a.hpp 'row r(50); solve(r, 2, 1); norms({r, r}, r);'
}

@test "a loop is over elements if it is a for whose body uses its counter" {
    elements=('for (int i = 0; i < n; i++, p++) *p = f(p, 9);' 'for (int i = 0; i < n; i += 2) p[i] = f(p, 9);'
        'EACH(i, n) p[i] = f(p, 9);' 'for (int i = 0; i < n; i++) k += f(p, i);'
        'for (int step = 0; step < n; step++) p[step] = f(p, n);' 'for (; *p; p = p + 1) f(p, n);')
    rounds=('for (int i = 0; i < 3; i++) p[i] = f(p, n);' 'double t = 0, t_end = n; while (t < t_end) t += f(p, n);'
        'for (;;) if (f(p, n)) break;' 'while (f(p, n) > k) /* switch p[n++] */;'
        'do *p = f(p, n); while (k--);' 'for (int i = 0; i < n; i += k) f(p + i, k);'
        'for (int r = 0; r < k; r++) { for (int i = 0; i < n; i++) p[i] = 0; f(p, n); }')
    printf '#include <stdio.h>\n#define EACH(i, n) for (int i = 0; i < n; i++)\n' >a.h
    count=0
    for form in "${elements[@]}" "${rounds[@]}"; do
        count=$((count + 1))
        echo "int f$count(int *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += p[i]; return s; }
void g$count(int *p, int n, int k) { ${form//f(/f$count(} }" >>a.h
    done
    same "$(labels --mode overlay --all a.h | tr ' ' '\n' | grep ::f | paste -sd' ')" "$(echo a::f{7..13})"
}

@test "a public step stays under a loop over objects, and a comparison or a hash goes" {
    cat >a.hpp <<'END'
#include <vector>
namespace a {
struct solver {
    std::vector<int> v;
    void solve() { for (int &x : v) x *= 2; }
    void add_points(const std::vector<int> &more) { v.insert(v.end(), more.begin(), more.end()); }
    bool operator<(const solver &other) const { for (int x : v) if (x < other.v[0]) return true; return false; }
};
struct hash { int operator()(const solver &s) const { int sum = 0; for (int x : s.v) sum += x; return sum; } };
inline void batch(std::vector<solver> &all) { for (auto &s : all) s.solve(); }
}
END
    same "$(labels --mode overlay --all a.hpp)" "a::solver::solve a::solver::add_points a::batch"
}

@test "an annotation, an exact name or an exact label wins, and a pattern or a level does not" {
    write_solver
    call='row r(1); norms({r}, r);'
    for rule in a::norm label:a::norm; do
        echo $rule >a.rules
        prints 'a::norms(a::norm())' traced a.hpp "$call" --rules a.rules
    done
    echo 'a::nor* level=all' >a.rules
    prints 'a::norms()' traced a.hpp "$call" --rules a.rules
    sed -i 's|^inline double norm(|// nvgen: scoped\n&|' a.hpp
    prints 'a::norms(a::norm())' traced a.hpp "$call"
}

@test "recursion, direct, mutual or in a template, is left out below its entry point" {
    cat >a.hpp <<'END'
namespace a {
struct node { node *left, *right; int keys[40], count; };
inline int scan(node *n) { int sum = 0; for (int i = 0; i < n->count; i++) sum += n->keys[i]; return sum; }
template <class N> int walk(N *n) { return n ? scan(n) + walk(n->left) + walk(n->right) : 0; }
inline int odd(int n);
inline int even(int n) { return n ? odd(n - 1) : 1; }
inline int odd(int n) { return n ? even(n - 1) : 0; }
inline int total(node *root) { return walk(root) + even(4); }
inline int forest(node **roots, int n) { int sum = 0; for (int i = 0; i < n; i++) sum += total(roots[i]); return sum; }
inline void cycle(double **grids, int n, int level) { if (level) cycle(grids, n / 2, level - 1); for (int i = 0; i < n; i++) grids[level][i] = 0; }
}
END
    same "$(choices a.hpp)" "scan per element: a::walk calls it, and runs that often
walk per element: it is recursive
odd per element: it is recursive
even per element: it is recursive
total api
forest api
cycle api"
}

@test "functors, lambdas and functions that an algorithm is given, and what they call" {
    cat >a.hpp <<END
#include <algorithm>
#include <cstdlib>
template <class F> void parallel_for(int n, F f);
namespace a {
inline int in_lambda(int n) $LOOP
inline int in_named_lambda(int n) $LOOP
inline int in_functor(int n) $LOOP
inline int once(int n) $LOOP
inline int compare(const void *p, const void *) { int n = *(const int *)p; while (n > 0) n--; return n; }
template <class T> struct body { T operator()(T n) const { return in_functor(n); } };
template <class T> struct self { void run(T n) { parallel_for(n, *this); } void operator()(T n) const { while (n) n--; } };
struct solver { void operator()(int n) { for (int i = 0; i < n; i++) once(n); } };
template <class T> void run(T *v, int n) {
    std::transform(v, v + once(n), v, [](T x) { return in_lambda(x); });
    auto each = [&](int i) { v[i] = in_named_lambda(i); };
    parallel_for(n, each);
    parallel_for(n, body<T>{});
}
inline void order(int *v, int n) { qsort(v, n, sizeof(int), compare); }
}
END
    same "$(choices a.hpp | grep -v ^parallel_for)" "in_lambda per element: a::run calls it in a loop
in_named_lambda per element: a::run calls it in a loop
in_functor per element: a::body::operator() calls it, and runs that often
once api
compare per element: a::order passes it to another function
body::operator() per element: it is a functor, or gives an element
self::run api
self::operator() per element: it is a functor, or gives an element
solver::operator() api
run api
order api"
}

@test "forced inlining, element access, iterators, and the members of a class that is made per element" {
    cat >a.hpp <<END
#ifdef _MSC_VER
#define A_KEYWORD \\
    __forceinline
#else
#define A_KEYWORD inline
#endif
#define A_QUICK A_KEYWORD
void flush(int);
namespace a {
__attribute__((always_inline)) inline int forced(int n) $LOOP
A_QUICK int by_macro(int n) $LOOP
struct cursor { int n; int operator*() const; cursor &operator++() { while (n & 3) n++; return *this; } };
struct cell { int *p; cell(int n) : p(nullptr) { p = new int[n]; } ~cell() { delete[] p; } };
struct table {
    int *p, n;
    table(int n) { p = new int[n]; }
    ~table() { delete[] p; }
    int &operator()(int i, int j) { i *= n; i += j; i %= 7; i += 1; return p[i]; }
    int &operator[](int);
    void push_back(int x) { int *q = new int[n + 1]; q[n++] = x; p = q; }
    void add_all(const int *v, int count) { for (int i = 0; i < count; i++) p[i] += *cell(v[i]).p; }
};
}
END
    same "$(choices a.hpp | grep -v 'no body')" "forced per element: it is forced inline
by_macro per element: it is forced inline
cursor::operator++ per element: it is part of an iterator
cell::cell per element: a::table::add_all calls it in a loop
cell::~cell per element: its class is constructed that often
table::table api
table::~table api
table::operator() per element: it is a functor, or gives an element
table::push_back per element: it is a container's member, and has no loop
table::add_all api"
}

@test "what device code can call is left out, and what launches stays, even in a loop or forced inline" {
    need_cuda
    cat >a.cuh <<END
#ifdef __CUDACC__
#define A_BOTH __host__ __device__
#else
#define A_BOTH
#endif
#define A_MATH A_BOTH inline
namespace a {
A_MATH float mix(float x) { x *= 2; x += 1; x /= 3; x -= 4; x *= 5; return x; }
#ifdef __CUDACC__
A_MATH int count(int n) $LOOP
template <class T> __global__ void kernel(T *p) { *p = count(*p); }
template <class T> __forceinline__ void launch(T *p) { kernel<<<1, 1>>>(p); }
template <class T> void each(T **p, int n) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) launch(p[i] + j); }
#endif
int work(int n) $LOOP
}
END
    same "$(choices a.cuh | cut -d: -f1,2)" "mix per element: device code can call it
count per element: device code can call it
kernel kernel: it is launched, and nsys -t cuda shows that
launch api
each api
work api"
    same "$(choices -x c++ a.cuh)" "mix per element: device code can call it
work api"
}

@test "a loop in one source counts for a function in another, and for a static one" {
    echo 'double a_weight(const double *v, int n); void a_step(double *v, int n); void a_run(double *v, int n);' >a.h
    echo '#include "a.h"
double a_weight(const double *v, int n) { double s = 0; for (int i = 0; i < n; i++) s += v[i]; return s; }' >weight.c
    echo '#include "a.h"
static void clear(double *v, int n) { for (int i = 0; i < n; i++) v[i] = 0; }
void a_step(double *v, int n) { for (int i = 0; i < n; i++) v[i] = a_weight(v + i, 3); }
void a_run(double *v, int n) { while (v[0] > 1) { clear(v, n); a_step(v, n); } }' >run.c
    same "$(choices a.h weight.c run.c)" "a_weight per element: a_step calls it in a loop
a_step api
a_run api
clear internal"
}

@test "an entry point is not hot because something below it has its name" {
    cat >a.hpp <<'END'
namespace a {
struct leaf { int keys[99], n; int query(int key) const { int hits = 0; for (int i = 0; i < n; i++) hits += keys[i] == key; return hits; } };
namespace detail { template <class L> int search(const L *leaves, int n, int key) { int hits = 0; for (int i = 0; i < n; i++) hits += leaves[i].query(key); return hits; } }
template <class L> struct tree { L *leaves; int n; int query(int key) const { return detail::search(leaves, n, key); } };
}
END
    same "$(choices a.hpp)" "leaf::query per element: a::detail::search calls it in a loop
detail::search internal
tree::query api"
}

@test "an overload that only forwards shows one range, unless the other has none or looks different" {
    cat >a.hpp <<END
namespace a {
inline int f(int n, int) $LOOP
inline int f(int n) { return f(n, 0); }
inline int f() { return f(3); }
template <class T> T g(T n, T, T) $LOOP
template <class T> T g(T n) { T zero = 0; return a::g(n, zero, zero); }
template <class T> T h(T n, int *) $LOOP
template <class T> T h(T n, char *) { return n; }
template <class T> T h(T n) { return a::h(n, (T *)0); }
namespace detail { template <class T> T away(T n, T) { return n.work(); } }
struct job { int work() { return 1; } operator int() { return 1; } job(int = 0) {} };
inline int away(int n, int) $LOOP
template <class T> T away(T n) { using detail::away; return away(n, n); }
inline int twice(int n, int) $LOOP
inline int twice(int n) { return twice(n, 0) + twice(n, 1); }
inline int maybe(int n, int) $LOOP
inline int maybe(int n) { return n ? maybe(n, 0) : 0; }
// nvgen: skip
inline int hidden(int n, int) $LOOP
inline int hidden(int n) { return hidden(n, 0); }
// nvgen: domain=Other
inline int other(int n, int) $LOOP
inline int other(int n) { return other(n, 0); }
inline int told(int n, int) $LOOP
// nvgen: args=n
inline int told(int n) { return told(n, 0); }
}
END
    prints 'a::f()a::f()a::f()a::g()a::h()' traced a.hpp 'f(); f(1); f(1, 2); g(1); h(1);'
    prints 'a::twice(a::twice()a::twice())a::maybe()a::hidden()a::other(a::other())a::told(a::told())' \
        traced a.hpp 'twice(1); maybe(0); hidden(1); other(1); told(1);'
    prints 'a::away()' traced a.hpp 'away(job());'
    has "$(choices a.hpp)" "f forwards: the overload that it calls shows as a::f"
    prints "" nvgen check --quiet --coverage --mode overlay --all a.hpp
}

@test "a manifest of 0.2.0 opens as a baseline" {
    write_solver
    nvgen check --mode overlay --all --baseline "$ROOT/tests/traces/format-1-0.2.0.manifest.json" a.hpp
    sed -i s/batch/bundle/ a.hpp
    refuses 1 'the label a::batch' nvgen check --mode overlay --all --baseline "$ROOT/tests/traces/format-1-0.2.0.manifest.json" a.hpp
}

@test "a manifest of the first release opens as a baseline, and each label that has gone is a finding" {
    write_solver
    run -1 nvgen check --mode overlay --all --baseline "$ROOT/tests/traces/format-1.manifest.json" a.hpp
    has "$output" "the label a::norm of 'a::norm' is gone"
    lacks "$output" "a::solve"
    jq -r '.functions[] | select(.label) | "label:" + .label' "$ROOT/tests/traces/format-1.manifest.json" >a.rules
    nvgen check --mode overlay --all --rules a.rules --baseline "$ROOT/tests/traces/format-1.manifest.json" a.hpp
}

@test "real libraries show their entry points, and nothing that runs per element" {
    client() {
        overlay --quiet --all --name lib "${@:2}"
        c++ "${FLAGS[0]}" "$ROOT/tests/bench/clients/$1.cpp" "${FLAGS[1]}" -o app
        NVGEN_LEVEL=all nvgen run --quiet -- ./app
        rm -r out
    }
    client json --root /usr/include/nlohmann nlohmann/json.hpp
    same "$(calls lib::basic_json::parse) $(calls lib::basic_json::dump) $(report '[.ranges[].calls] | max')" "1 1 1"
    client nanoflann nanoflann.hpp
    same "$(calls lib::KDTreeSingleIndexAdaptor::buildIndex) $(calls lib::KDTreeSingleIndexAdaptor::knnSearch)" "1 5000"
    same "$(report '[.ranges[].calls] | max')" 5000
}

@test "handlers that end by calling the next one run in a small stack, with their table in another source" {
    echo 'struct vm { long left, sum; int width; }; extern long (*table[])(struct vm *); long add(struct vm *), again(struct vm *);' >vm.h
    echo '#include "vm.h"
long add(struct vm *m) { for (int i = 0; i < m->width; i++) m->sum += m->left ^ i; return table[1](m); }
long again(struct vm *m) { return --m->left ? table[0](m) : m->sum; }
long start(struct vm *m) { for (int i = 0; i < m->width; i++) m->sum += i; return table[0](m); }' >vm.c
    echo '#include "vm.h"
long (*table[])(struct vm *) = {add, again};' >table.c
    echo '#include "vm.h"
long start(struct vm *); int main(void) { struct vm m = {1000000, 0, 2}; return !start(&m); }' >main.c
    overlay --all --name vm vm.c table.c
    cc -O2 "${FLAGS[0]}" "$COPY/vm.c" table.c main.c "${FLAGS[1]}" -o app
    (ulimit -s 1024 && spy ./app)
    prints 'vm::start()' shape
    has "$(choices vm.c table.c)" "add tail call: it is in a cycle of them"
    echo add >a.rules
    prints vm::add labels --mode overlay --name vm --rules a.rules vm.c table.c
}

@test "a tail call counts in each of its forms, and only in a cycle" {
    cycles=('return n ? f(n - 1) : 0;' 'if (n) return 1 + f(n - 1); return 0;' 'int r = 0; if (n) r = f(n - 1); return r;'
        'switch (n) { case 0: return 0; default: return (int)(f(n - 1)); }' 'static int (*next)(int) = f; return n ? (*next)(n - 1) : 0;')
    void_cycles=('if (n) f(n - 1);' 'switch (n) { case 1: f(0); break; default: break; }' 'if (n) do { f(n - 1); } while (0);'
        'if (n) { f(n - 1); return; } total++;')
    others=('int r = n ? f(n - 1) : 0; total += r; return r;' 'return outside(n);' 'return callback(n);'
        'static int (*self)(int) = f; return other_type(self, n);')
    echo 'int total, outside(int), (*other_type)(int (*)(int), int), (*callback)(long);' >a.h
    count=0
    for form in "${cycles[@]/#/int }" "${void_cycles[@]/#/void }" "${others[@]/#/int }"; do
        count=$((count + 1))
        echo "${form%% *} f(int n) { for (int i = 0; i < n; i++) total++; ${form#* } }" | sed "s/\bf\b/f$count/g" >>a.h
    done
    prints "$(printf 'f%s tail call\n' {1..9} && printf 'f%s api\n' {10..13})" grep ^f <(reasons --all a.h)

    cat >b.hpp <<'END'
struct state { virtual void run(int) = 0; state *next; int total; };
struct ping : state { void run(int n) override { for (int i = 0; i < n; i++) total++; if (n) next->run(n - 1); } };
struct machine {
    int total, (machine::*next)(int) = &machine::step;
    int step(int n) { for (int i = 0; i < n; i++) total++; return n ? (this->*next)(n - 1) : 0; }
};
END
    prints $'ping::run tail call\nmachine::step tail call' grep -v ^state <(reasons --all b.hpp)
}

@test "the manual's example gives the list that the manual shows" {
    sed -n '/^## What gets a guard/,/^A function is left out/p' "$ROOT/docs/overlay.md" >section
    prints "$(sed -n '/^```text$/,/^```$/{/^```/!p}' section)" bash -e <(sed -n '/^```sh$/,/^```$/{/^```/!p}' section)
}

@test "an assertion is known by its definition" {
    cat >a.hpp <<END
#include <cassert>
#define A_MUST(x) assert(x)
#define A_CHECK_AND_RUN(x) assert(x); x
namespace a {
inline int once(int n) $LOOP
inline int checked(int n) { A_MUST(once(n)); return n; }
inline int working(int n) { A_CHECK_AND_RUN(once(n)); return n; }
}
END
    prints $'once api\nchecked trivial body\nworking api' grep -E '^(once|checked|working)' <(choices a.hpp | cut -d: -f1)
}

@test "no name that a user chooses changes the guards" {
    cat >a.in <<'END'
#define NAME_macro inline
#define NAME_check(x) (void)(x)
namespace a {
void NAME_outside(int);
inline int leaf1(int n) { while (n > 0) n--; return n; }
inline int leaf2(int n) { while (n > 0) n--; return n; }
inline int leaf3(int n) { while (n > 0) n--; return n; }
inline int leaf4(int n) { while (n > 0) n--; return n; }
inline void bound(int *p, int NAME) { for (int i = 0; i < NAME; i++) p[i] = leaf1(3); }
inline int counter(int n) { int sum = 0; for (int NAME = 0; NAME < n; NAME++) sum += leaf2(NAME); return sum; }
inline void condition(int NAME) { while (leaf3(NAME)) continue; }
template <class F> void NAME(F f) { f(1); }
inline void give() { NAME([](int i) { leaf4(i); }); }
NAME_macro int marked(int n) { n *= 2; n += 1; n /= 3; n -= 4; n *= 5; return n; }
inline int checks(int n) { NAME_check(bound(&n, 1)); return n; }
struct box { int *p; int NAME() { p = new int; return 0; } };
namespace b { struct NAME { int *p; void grow() { p = new int; } }; }
template <class T> int ask(T &t) { return t.NAME(); }
template <class T> void tell(T &t) { t.NAME(1); }
}
END
    for name in plain n_iter steps t dt next empty size get push_back parallel_for for_each launch operator_x my_iterator \
        my_assert FORCE_INLINE MY_FUNCTION; do
        sed "s/NAME_macro/${name}_/g; s/NAME_check/${name}_2/g; s/NAME/$name/g" a.in >a.hpp
        verdicts=$(listed '"\(.line) \(.reason // "guarded" | sub("[:;].*"; ""))"' --mode overlay --all a.hpp)
        same "$name $verdicts" "$name ${first:=$verdicts}"
    done
    has "$first" $'5 per element\n6 per element\n7 guarded\n8 per element'
}

@test "a check does not count as work, though only its handler's first declaration says that it never returns" {
    echo '_Noreturn void fail(const char *);
void fail(const char *why) { for (;;) continue; }
int get(const int *p) { if (!p) fail("null"); return *p; }' >a.c
    prints "get trivial body" grep ^get <(choices a.c)
}

@test "a template's loop over iterators is over elements, though other overloads of its operators are in sight" {
    echo "struct other {}; other operator*(other), operator++(other); inline int f(int n) $LOOP
template <class I> void walk(I at, I end) { for (; at != end; ++at) { auto x = *at; f(1); } }" >a.hpp
    prints "f per element: walk calls it in a loop" grep '^f ' <(choices a.hpp)
}
