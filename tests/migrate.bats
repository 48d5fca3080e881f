#!/usr/bin/env bats
# nvgen migrate: a tool receives the same before and after, and what cannot be the same stays.
# shellcheck disable=SC2154,SC2016

load support/common

# migrate ARGUMENTS...: applies the patch, and leaves stderr in `told`. A second run has no more to do.
migrate() {
    nvgen migrate --name Geo -isystem "$NVTX" "$@" >ranges.patch 2>told
    git apply ranges.patch
    prints "" nvgen migrate --name Geo -isystem "$NVTX" "$@"
}

# traced COMPILER ARGUMENTS...: the program's output and its ranges. The spy takes only calls with a
# domain, so the others are given one.
traced() {
    cat >plain.h <<'END'
#include <nvtx3/nvToolsExt.h>
static inline void push_text(const char *text) {
    static nvtxEventAttributes_t event;
    event.messageType = NVTX_MESSAGE_TYPE_ASCII, event.message.ascii = text;
    nvtxDomainRangePushEx(nvtxDomainCreateA("default"), &event);
}
#define nvtxRangePushA push_text
#define nvtxRangePop() nvtxDomainRangePop(nvtxDomainCreateA("default"))
END
    "$@" -include plain.h "${STRICT[@]}" -isystem "$NVTX" -ldl -o app
    spy NVGEN_LEVEL=all ./app
    shape
}

left() {
    sed -n 's/.*warning: left //p' told
}

@test "pushes and pops in C become annotations and phases, with their #ifdef, and nest as before" {
    cat >geo.c <<'END'
#ifdef TRACE
#include <nvtx3/nvToolsExt.h>
#define PUSH(name) nvtxRangePushA("Geo::" name)
#define POP() nvtxRangePop()
#else
#define PUSH(name)
#define POP()
#endif
#include <stdio.h>
static int step(int n)
{
#ifdef TRACE
    nvtxRangePushA("Geo::one step");
#endif
    n += printf("%d ", n);
#ifdef TRACE
    nvtxRangePop();
#endif
    return n;
}
int geo_solve(int n)
{
    PUSH("solve");
    if (!n) {
        POP();
        return -1;
    }
    PUSH("solve::first"); /* a remark */
    n = step(n);
    POP();
    PUSH("solve::rest");
    while (n < 6) { PUSH("solve::end"); n = step(n); POP(); }
    POP();
    n = step(n);
    POP();
    return n;
}
int main(void) { geo_solve(0); return geo_solve(1) != 9; }
END
    before=$(traced cc -DTRACE geo.c)
    has "$before" 'Geo::solve()Geo::solve(Geo::solve::first(Geo::one step())'
    migrate geo.c
    has "$(cat told)" "migrated 5 of 5 ranges"
    same "$(grep -c 'PUSH\|POP\|nvtxRange\|ifdef' geo.c)" 5
    has "$(cat geo.c)" $'    /* nvgen: phase first */\n    /* a remark */\n'
    overlay --name Geo geo.c
    prints "$before" traced cc "${FLAGS[0]}" "$COPY/geo.c" "${FLAGS[1]}"
}

@test "a library's own class gives the domain, and a format's values are shown" {
    cat >geo.hpp <<'END'
#include <cstdio>
#include <nvtx3/nvToolsExt.h>
namespace geo { namespace trace {
struct app { static constexpr const char *name = "Application"; };
struct own { static constexpr const char *name = "Geometry"; };
template <class D> nvtxDomainHandle_t domain() { static auto handle = nvtxDomainCreateA(D::name); return handle; }
template <class D = app> struct range {
    template <class... A> range(const char *format, A... values) {
        char text[99];
        snprintf(text, sizeof text, format, values...);
        nvtxEventAttributes_t event = {};
        event.messageType = NVTX_MESSAGE_TYPE_ASCII;
        event.message.ascii = text;
        id = nvtxDomainRangeStartEx(domain<D>(), &event);
    }
    ~range() { nvtxDomainRangeEnd(domain<D>(), id); }
    nvtxRangeId_t id;
}; }
struct range { range(const char *text) { puts(text); } };
inline int size(int n, int) { trace::range<> whole("size(%d)", n); return n; }
template <class T> int size(T shape, const char *why) {
    using Rows = decltype(shape.rows);
    trace::range<trace::own> whole("geo::size(rows = %d, why = %s)", Rows(shape.rows), why);
    range other("no range");
    return size(shape.rows, 0);
} }
END
    printf '#include <geo.hpp>\nint main() { struct { int rows; } s{3}; return geo::size(s, "test") - 3; }' >main.cpp
    prints $'no range\ngeo::size(rows = 3, why = test){size(3){}}' traced c++ -I. main.cpp
    domains=$(awk -F'\t' '$3 == "start" { print $4 }' spy.log)
    migrate geo.hpp
    has "$(cat told)" 'label: size({n}) -> Geo::size(n={n})'
    overlay --name Geo geo.hpp -I. -isystem "$NVTX"
    prints $'no range\nGeo::size(rows=3, why=test){Geo::size(n=3){}}' traced c++ "${FLAGS[0]}" main.cpp "${FLAGS[1]}"
    same "$domains" $'Geometry\nApplication'
    prints "$domains" awk -F'\t' '$3 == "start" { print $4 }' spy.log
    c++ "${STRICT[@]}" -I. -isystem "$NVTX" -fsyntax-only main.cpp
}

@test "Kokkos' regions keep their labels, through strings too, and an overload that forwards keeps its range" {
    cat >geo.cpp <<'END'
#include <nvtx3/nvToolsExt.h>
#include <string>
#include "Kokkos_Core.hpp"
namespace Geo { class Tree {
    void build(int) { Kokkos::Profiling::ScopedRegion guard("Geo::BVH::build"); }
    void build() { auto guard = Kokkos::Profiling::ScopedRegion("Geo::BVH::build"); build(1); }
public:
    void query() {
        const char *unused = "Geo::BVH::query";
        Kokkos::Profiling::pushRegion(unused);
        std::string prefix = "Geo::BVH::query";
        prefix += "::";
        build();
        Kokkos::Profiling::pushRegion(prefix + "sort");
        build(2);
        Kokkos::Profiling::popRegion();
        Kokkos::Profiling::popRegion();
    }
}; }
int main() { Geo::Tree().query(); }
END
    cat >Kokkos_Core.hpp <<'END'
namespace Kokkos { namespace Profiling {
inline void pushRegion(const std::string &name) { nvtxRangePushA(name.c_str()); }
inline void popRegion() { nvtxRangePop(); }
struct ScopedRegion { ScopedRegion(const std::string &name) { pushRegion(name); } ~ScopedRegion() { popRegion(); } }; } }
END
    before=$(traced c++ geo.cpp)
    same "$before" 'Geo::BVH::query(Geo::BVH::build(Geo::BVH::build())Geo::BVH::query::sort(Geo::BVH::build()))'
    migrate geo.cpp
    omits Profiling cat geo.cpp
    overlay --name Geo geo.cpp -isystem "$NVTX"
    prints "$before" traced c++ "${FLAGS[0]}" -I. "$COPY/geo.cpp" "${FLAGS[1]}"
}

@test "macros, aliases and members that lead to NVTX3's classes, and a format that goes through a va_list" {
    [ -e "$NVTX/nvtx3/nvtx3.hpp" ] || skip "needs NVTX from the CUDA Toolkit"
    cat >geo.cpp <<'END'
#include <cstdarg>
#include <cstdio>
#include <nvtx3/nvtx3.hpp>
namespace Geo {
struct own { static constexpr char const *name{"Geometry"}; };
using scoped = nvtx3::scoped_range_in<own>;
#define HERE() NVTX3_FUNC_RANGE_IN(Geo::own)
#define JOIN(a, b) a##b
#define WORD(word) scoped JOIN(range_, word){#word, nvtx3::rgb{255, 0, 16}}
class Held { scoped range; public: Held(const char *name) : range{name} {} };
void push(const char *format, ...) { char text[99]; va_list list; va_start(list, format); vsnprintf(text, 99, format, list); va_end(list); nvtxRangePushA(text); }
struct Item { ~Item() { HERE(); } };
void fill(int n) { push("fill(n=%d)", n); nvtxRangePop(); }
void last() { nvtxRangePushA("early"); Item item; nvtxRangePop(); }
int twice(int n) { return 2 * n; }
int ranged(int n) { nvtx3::scoped_range range{"ranged"}; return n; }
int early(int n) { int m = twice(n); scoped range{"early"}; return m; }
int late(int n) { int m = ranged(n); scoped range{"rest"}; return m; }
void all() { WORD(all); fill(2); early(1); late(1); [] { Held held("inner"); last(); }(); }
}
int main() { Geo::all(); }
END
    migrate geo.cpp
    overlay --name Geo geo.cpp -isystem "$NVTX"
    prints 'Geo::all(Geo::fill(n=2)()Geo::early()Geo::ranged()Geo::late::rest()Geo::all::inner(Geo::last::early()Geo::Item::~Item()))' traced c++ "${FLAGS[0]}" "$COPY/geo.cpp" "${FLAGS[1]}"
    has "$(cat geo.cpp)" "// nvgen: scoped color=#FF0010 domain=Geometry"
    has "$(cat told)" "migrated 8 of 8 ranges"
}

@test "what cannot be proved the same stays, each with its reason" {
    cat >geo.cpp <<'END'
#include <nvtx3/nvToolsExt.h>
int work(), calls;
struct Counted { Counted(const char *name) { calls++; nvtxRangePushA(name); } ~Counted() { nvtxRangePop(); } };
struct Range { Range(const char *name, int = 0) { nvtxRangePushA(name); } ~Range() { nvtxRangePop(); } };
void a() { Counted r("counts"); }
void b(int n) { nvtxRangePushA("leaks"); if (n) return; nvtxRangePop(); }
void c(int n) { if (n) nvtxRangePushA("maybe"); work(); if (n) nvtxRangePop(); }
void d() { nvtxRangeId_t id = nvtxRangeStartA("id"); nvtxRangeEnd(id); }
void e(const char **names) { const char *name = names[work()]; Range r(name); }
void f(const char **names, int n) { Range r(names[n++]); }
void g() { Range r("argument", 7); }
void h() { work(); Range outer("outer"); work(); Range inner("inner"); }
void i(int n) { while (n--) { nvtxRangePushA("breaks"); if (work()) break; nvtxRangePop(); } }
void j() { Range("temporary"); }
void k(int n) { if (n) goto in; { work(); nvtxRangePushA("jumped"); in: work(); nvtxRangePop(); } }
void l(int n) { nvtxRangePushA("out"); if (n) goto out; nvtxRangePop(); out: work(); }
void m() {
#ifdef MORE
    work();
    Range r("unseen");
#endif
}
END
    migrate geo.cpp
    prints '"counts": Counted also changes calls; if nothing needs that, pass --range Counted
"leaks": the return at line 6 leaves it open; pop it there
"maybe": it is not a statement of its own in a block
"id": it is ended by its ID, which no block bounds; use a span, or NVGEN_START
"{names[n++]}": its name changes something, in '"'names[n++]'"'
"argument": an annotation has no place for its argument '"'7'"'
"inner": it lies in the range at line 12, and a block has one phase at a time; give the inner one braces
"breaks": the break at line 13 leaves it open; pop it there
"temporary": its object has no name, and so it ends at once
"jumped": an overlay would refuse it: a goto or a case jumps into this phase'"'"'s block; put the phase'"'"'s statements into braces of their own
"out": the goto at line 16 leaves it open; pop it there
"unseen": no parse saw it; add a FILE that includes it, or a --config for its #if' left
    has "$(cat told)" "migrated 2 of 14 ranges"
    migrate --range Counted --config -DMORE geo.cpp
    has "$(cat told)" "migrated 2 of 12 ranges"
    overlay --name Geo --config -DMORE geo.cpp -isystem "$NVTX"
    c++ "${FLAGS[0]}" -DMORE -fsyntax-only "$COPY/geo.cpp"
}

@test "a phase inside a range that stays ends before that one" {
    cat >geo.cpp <<'END'
#include <cstdio>
#include <nvtx3/nvToolsExt.h>
struct Range { Range(const char *name) { nvtxRangePushA(name); } ~Range() { nvtxRangePop(); } };
template <class T> struct Box { template <class U> void fill(U); };
template <class T>
template <class U> void Box<T>::fill(U)
{
    Range whole("Geo::Box::fill");
    fflush(stdout);
    Range outer("outer");
    nvtxRangePushA("Geo::Box::fill::inner");
    nvtxRangePop();
}
void last(int n) { fflush(stdout); Range outer(n++ ? "" : "outer"); Range inner("inner"); }
int main() { Box<int>().fill(1); last(0); }
END
    before=$(traced c++ geo.cpp)
    migrate geo.cpp
    has "$(cat geo.cpp)" $'// nvgen: scoped\ntemplate <class T>\ntemplate <class U>'
    has "$(left)" '"inner": a phase would outlast the range at line 14'
    overlay --name Geo geo.cpp -isystem "$NVTX"
    prints "$before" traced c++ "${FLAGS[0]}" "$COPY/geo.cpp" "${FLAGS[1]}"
    prints "Geo default Geo Geo default Geo default default default default" awk -F'\t' '$3 ~ /push|pop/ { printf "%s%s", n++ ? " " : "", $4 }' spy.log
}

@test "--range names an opener that tells nothing, for check as well; the patch keeps tabs and line ends" {
    mkdir 'my src' other
    printf '\xEF\xBB\xBF#define TRACE(...)\r\nint n;\r\n\tvoid geo_run(int size)\r\n\t{\r\n\t\tTRACE(GEO_LOG_USER, "go(size=%%d)", size);\r\n\r\n\t\tn += size;\r\n\t}' >'my src/geo.c'
    refuses 0 "found no hand-written range" nvgen migrate 'my src/geo.c'
    refuses 0 "no function in scope uses --range 'TRACK'" nvgen migrate --range TRACK 'my src/geo.c'
    prints "no findings" nvgen check 'my src/geo.c'
    refuses 1 'geo.c:5:3: error: the label "go" does not start with geo::run; use "geo::run::go"' nvgen check --range TRACE 'my src/geo.c'
    refuses 1 "run nvgen migrate in a directory above it" env -C other nvgen migrate --range TRACE '../my src/geo.c'
    cp -r 'my src' other
    migrate --range TRACE 'my src/geo.c'
    printf '\xEF\xBB\xBF#define TRACE(...)\r\nint n;\r\n\t/* nvgen: scoped label=go level=user show=size */\r\n\tvoid geo_run(int size)\r\n\t{\r\n\t\tn += size;\r\n\t}' >wanted
    cmp wanted 'my src/geo.c'
    patch --binary -d other -p1 <ranges.patch
    cmp wanted 'other/my src/geo.c'
}

@test "the example is checked, migrated, installed standalone, and used with no nvgen on the path" {
    cp -r "$ROOT"/examples/migrate/. .
    options=(--name Blur --root include include/blur/blur.hpp)
    before=$(traced c++ -DBLUR_TRACE -Iinclude downstream/main.cpp)
    pushes() { awk -F'\t' '$3 == "push" { print $4, $7 }' spy.log; }
    looks=$(pushes)
    refuses 1 'the label "pass" does not start with Blur::Signal::pass' nvgen check "${options[@]}"
    has "$output" "1 finding"
    migrate "${options[@]}"
    omits BLUR_RANGE cat include/blur/blur.hpp
    nvgen check --mode overlay "${options[@]}"
    cmake -S . -B build -Dnvgen_DIR="$(nvgen --print cmake)" -DCMAKE_INSTALL_PREFIX="$PWD/prefix"
    cmake --build build --target all install
    rm -r build include
    PATH=/usr/bin:/bin
    run -127 nvgen --version
    cmake -S downstream -B app.build -DCMAKE_PREFIX_PATH="$PWD/prefix" -DBlur_NVTX=ON -DBlur_NVTX_LEVEL=3 -DNVTX3_INCLUDE_DIR="$NVTX"
    cmake --build app.build
    same "$(spy app.build/app && shape)" "${before//pass(/Blur::Signal::pass(}"
    prints "$looks" pushes
    c++ -DBlur_NVTX -Iprefix/include -isystem "$NVTX" downstream/main.cpp -ldl -o app
    spy ./app
    same "$(shape)" 'Blur::Signal::Signal()Blur::Signal::smooth(passes=2)(Blur::Signal::smooth::filter())'
}

@test "an opener stays whose macro, members or bases do anything else, or that has a second range or a mark" {
    cat >geo.cpp <<'END'
#include <mutex>
#include <nvtx3/nvToolsExt.h>
std::mutex m; int total;
struct Range { Range(const char *n) { nvtxRangePushA(n); } ~Range() { nvtxRangePop(); } };
struct Count { Count() { total++; } };
struct Plain { int n = 0; };
#define LOCKS(n) Range r(n); std::lock_guard<std::mutex> l(m)
#define COUNTS(n) Range r(n); Count c
#define RETURNS(n) Range r(n); if (!total) return
#define TWO(n) Range all("all"); Range r(n)
#define MARKS(n) Range r(n); nvtxMarkA("entered")
struct Locked { Locked(const char *n) : r(n), l(m) {} Range r; std::lock_guard<std::mutex> l; };
struct Numbered { Numbered(const char *n) : r(n) {} Range r; int id = total ? 0 : ++total; };
struct Derived : Count { Derived(const char *n) : r(n) {} Range r; };
struct Calling { Calling(const char *n) : r(n) { start(); } void start() { total++; } Range r; };
struct Either : Plain { Either(const char *n) { if (*n) nvtxRangePushA(n); else nvtxRangePushA(n); } ~Either() { nvtxRangePop(); } Plain p; };
void a() { LOCKS("a"); }
void b() { COUNTS("b"); }
void c() { RETURNS("c"); }
void d() { TWO("d"); }
void e() { MARKS("e"); }
void f() { Locked r("f"); }
void g() { Numbered r("g"); }
void h() { Derived r("h"); }
void i() { Calling r("i"); }
void j() { Either r("j"); }
END
    migrate geo.cpp
    same "$(left | sed 's/; if nothing.*//')" '"a": LOCKS also makes a std::lock_guard
"b": COUNTS also makes a Count
"c": RETURNS also has a '"'return'"'
"d": TWO also opens a second range
"e": MARKS also makes a mark
"f": Locked also makes a std::lock_guard
"g": Numbered also changes total
"h": Derived also makes a Count
"i": Calling also calls start'
    has "$(cat told)" "migrated 1 of 10 ranges"
}

@test "work between an early pop and its return keeps the range, on a second run too" {
    cat >geo.c <<'END'
#include <nvtx3/nvToolsExt.h>
void tick(void) { nvtxRangePushA("tick"); nvtxMarkA("t"); nvtxRangePop(); }
void a(int n) { nvtxRangePushA("a"); if (n) { nvtxRangePop(); tick(); return; } nvtxRangePop(); }
void b(int n) { nvtxRangePushA("b"); nvtxRangePushA("in"); if (n) { nvtxRangePop(); tick(); nvtxRangePop(); return; } nvtxRangePop(); nvtxRangePop(); }
END
    migrate geo.c
    has "$(cat told)" "migrated 1 of 4 ranges"
}

@test "what --range names is followed through macros, classes and aliases" {
    cat >geo.cpp <<'END'
void ext_push(const char *), ext_pop();
struct Ext { Ext(const char *); ~Ext(); };
struct Mine { Mine(const char *n) { ext_push(n); } ~Mine() { ext_pop(); } };
struct Held { Held(const char *n) : e(n) {} Ext e; };
#define TRACE(n)
#define HOLD(n) Ext e(n)
#define PUSH(n) ext_push(n)
#define OUTER(n) TRACE(n)
using Alias = Ext;
void a() { HOLD("1"); }
void b() { PUSH("2"); ext_pop(); }
void c() { Mine r("3"); }
void d() { Alias r("4"); }
void e() { Held r("5"); }
void f() { OUTER("6"); }
END
    ranges=(--range Ext --range ext_push --range ext_pop --range TRACE)
    refuses 1 "6 findings" nvgen check --name Geo "${ranges[@]}" geo.cpp
    migrate "${ranges[@]}" geo.cpp
    has "$(cat told)" "migrated 6 of 6 ranges"
}

@test "the names of --range pair up by their uses, whatever they are called" {
    cat >geo.c <<'END'
void ext_stop(const char *), ext_begin(const char *), work(void), nvtxRangePushA(const char *);
#define POP(name)
#define PUSH()
#define BLOCK_END(name)
#define LEAVE() PUSH()
#define EITHER()
void a(void) { work(); POP("1"); work(); PUSH(); work(); }
void b(void) { work(); POP("2"); work(); LEAVE(); work(); }
void c(void) { work(); ext_stop("3"); work(); ext_begin("3"); work(); }
void d(void) { work(); BLOCK_END("4"); work(); }
void e(void) { nvtxRangePushA("5"); work(); EITHER(); work(); }
#define DONE(n) ((void)(n), nvtxRangePop())
int n, nvtxRangePop(void);
void f(void) { nvtxRangePushA("6"); work(); DONE(n++); }
END
    migrate --range POP --range PUSH --range BLOCK_END --range ext_stop --range ext_begin --range EITHER --range DONE geo.c
    prints 3 grep -c 'phase end' geo.c
    same "$(sed -n 's/^label: .* -> //p' told)" $'Geo::a::1\nGeo::b::2\nGeo::c::3\nGeo::d::4'
    has "$(left)" "nvgen cannot tell whether EITHER opens or closes a range"
}

@test "a value is not taken for a level by its name" {
    cat >geo.c <<'END'
#define TRACE(...)
enum { LOG_DEBUG };
int count_all;
void a(void) { TRACE("a(n=%d)", count_all, LOG_DEBUG); }
void b(int is_debug) { TRACE("b", is_debug); }
END
    migrate --range TRACE geo.c
    has "$(cat geo.c)" "nvgen: scoped level=internal show=n(count_all)"
    prints "\"b\": an annotation has no place for its argument 'is_debug'" left
}

@test "a macro that is empty may stand between an early pop and its return" {
    cat >geo.c <<'END'
#include <nvtx3/nvToolsExt.h>
#define NOTHING
int work(void);
int a(void) { nvtxRangePushA("a"); if (work()) { nvtxRangePop(); NOTHING; return 1; } work(); nvtxRangePop(); return 0; }
END
    migrate geo.c
    has "$(cat told)" "migrated 1 of 1 range"
    omits nvtxRangePop cat geo.c
}

@test "a format's values show as they did, or the range stays" {
    cat >geo.cpp <<'END'
#include <cstdio>
#include <nvtx3/nvToolsExt.h>
#include <string>
struct Text { Text(const std::string &n) { nvtxRangePushA(n.c_str()); } ~Text() { nvtxRangePop(); } };
struct Format {
    template <class... A> Format(const char *f, A... a) { char b[99]; snprintf(b, 99, f, a...); nvtxRangePushA(b); }
    ~Format() { nvtxRangePop(); }
};
void a() { Format r("Geo::100%% done"); }
void b(const char *s) { Format r("Geo::b(s=%p)", s); }
void c(char *s) { Format r("Geo::c(s=%s)", s); }
template <class T> void d(T s) { Format r("Geo::d(s=%s)", s); }
void e(char c) { Format r("%c", c); }
void f(const char *s) { Format r("%.3s", s); }
void g(const char *s) { Format r("%.*s", 2, s); }
void h(const char *s) { Format r(s, 1); }
void i(bool is) { Text r(is ? "yes" : "no"); }
int main() { char s[] = "text"; a(); b((const char *)16); c(s); d(s); e('x'); f(s); g(s); h("%d"); i(true); }
END
    before=$(traced c++ -Wno-format-security geo.cpp)
    migrate geo.cpp
    has "$(cat told)" "migrated 5 of 9 ranges"
    has "$(left)" "show= has nothing like its '%.*s'"
    overlay --name Geo geo.cpp -isystem "$NVTX"
    prints "${before/yes/Geo::i(is=yes)}" traced c++ -Wno-format-security "${FLAGS[0]}" "$COPY/geo.cpp" "${FLAGS[1]}"
}

# Writes a program whose macros each open a range, some with a side effect, and in `pure` how many have none.
random_macros() {
    RANDOM=$1
    local effects=('' '' '' '' '' '' 'total++' 'sync_domains()' 'nvtx_color += 2' '(*pointer)++' 'memset(text, 65, 2)'
        'snprintf(text, sizeof text, "%d", total)' 'Noisy noisy' 'bump(total)' 'by_default()' 'shared.add()' 'next_id()'
        'base->add()' '[&] { total += 3; }()' '__atomic_fetch_add(&total, 1, 0)' 'log += "x"')
    local idle=('(void)0' 'int own = twice(2); own++' 'Counter own; own.add()' 'char own[9]; snprintf(own, 9, "%d", total)' 'std::string own = "a"; own += "b"')
    cat <<'END'
#include <cstdio>
#include <cstring>
#include <nvtx3/nvToolsExt.h>
#include <string>
int total, nvtx_color, *pointer = &total; char text[9]; std::string log;
struct Range { Range(const char *n) { nvtxRangePushA(n); } ~Range() { nvtxRangePop(); } };
struct Noisy { ~Noisy() { puts("gone"); } };
struct Counter { int n = 0; void add() { n++; } } shared;
struct Base { virtual void add() {} };
struct Derived : Base { void add() override { total++; } } derived; Base *base = &derived;
void sync_domains() { puts("synced"); }
void bump(int &n) { n++; }
void by_default(int = total++) {}
int next_id() { static int id; return ++id; }
int twice(int n) { return 2 * n; }
void show() { printf("%d %d %s %d %d %s\n", total, nvtx_color, text, shared.n, next_id(), log.c_str()); }
END
    local i effect code count=0
    for i in {1..30}; do
        effect=${effects[RANDOM % ${#effects[@]}]}
        code=${effect:-${idle[RANDOM % ${#idle[@]}]}}
        [ -n "$effect" ] || count=$((count + 1))
        case $((RANDOM % 6)) in
        0) echo "#define M$i(n) $code; Range r(n)" ;;
        1) printf '%s\n' "#ifdef ON$i" "#define M$i(n) Range r(n)" '#else' "#define M$i(n) $code" '#endif' ;;
        2) printf '%s\n' "#if !defined(OTHER)" "#define M$i(n) Range r(n)" '#else' "#define M$i(n) $code" '#endif' ;;
        3) printf '%s\n' "struct C$i { C$i(const char *n) { nvtxRangePushA(n); } ~C$i() { $code; nvtxRangePop(); } };" "#define M$i(n) C$i r(n)" ;;
        4) printf '%s\n' "struct C$i { Range r; C$i(const char *n) : r(n) {" '#ifdef OTHER' "$code;" '#endif' '} };' "#define M$i(n) C$i r(n)" ;;
        5) printf '%s\n' "template <class T> struct C$i : Range { C$i(T n) : Range(n) { $code; } };" "#define M$i(n) C$i<const char *> r(n)" ;;
        esac
        printf '%s\n' "void f$i() {" "    M$i(\"f$i\");" '    show();' '}'
    done
    echo "int main() { $(printf 'f%d(); ' {1..30}) show(); }"
    echo $count >pure
}

@test "random range macros go if they have no side effect in any branch, and the program prints the same" {
    outputs() {
        for flag in -DPLAIN -DOTHER; do
            c++ -w $flag -isystem "$NVTX" geo.cpp -ldl -o app && ./app || return
        done
    }
    for seed in $(seq "${SEEDS:-3}"); do
        echo "seed $seed"
        random_macros "$seed" >geo.cpp
        before=$(outputs)
        migrate geo.cpp
        prints "$before" outputs
        has "$(cat told)" "migrated $(cat pure) of 30 ranges"
    done
}

@test "every definition of an opener counts: a class, an alias, a header or a macro that is defined again" {
    echo 'struct Zone { Zone(const char *n) { nvtxRangePushA(n); } ~Zone() { nvtxRangePop(); } };' >traced.h
    echo 'struct Zone { Zone(const char *) { timed++; } };' >timed.h
    cat >geo.cpp <<'END'
#include <nvtx3/nvToolsExt.h>
int timed;
struct Range { Range(const char *n) { nvtxRangePushA(n); } ~Range() { nvtxRangePop(); } };
struct Timer { Timer(const char *) { timed++; } };
#ifndef TIMERS
#include "traced.h"
#else
#include "timed.h"
#endif
#if LEVEL > 1
using Alias = Timer;
#else
using Alias = Range;
#endif
#if defined(USE_NVTX)
#define PROFILE(n) Range r(n)
#elif defined(USE_TAU)
#define PROFILE(n) TAU_PROFILE(n)
#else
#define PROFILE(n)
#endif
#define STEP(n) Range r(n); const char *step = n
#define AGAIN() step
void a() { Zone r("a"); }
void b() { Alias r("b"); }
void c() { PROFILE("c"); }
void d() { PROFILE("d"); }
const char *e() { STEP("e"); return AGAIN(); }
void f() { STEP("f"); }
#undef STEP
#define STEP(n) Timer t(n)
void g() { STEP("g"); }
END
    migrate geo.cpp
    has "$(left)" '"a": Zone also makes a Zone'
    has "$(left)" '"b": Range also makes a Timer'
    has "$(left)" '"c": PROFILE also has code that clang cannot compile'
    has "$(left)" "\"e\": 'step' is used again"
    has "$(cat told)" "PROFILE has 2 uses left"
    has "$(cat told)" "to take them, pass --range PROFILE"
    has "$(cat told)" "migrated 1 of"
    has "$(cat geo.cpp)" 'void g() { STEP("g"); }'
    migrate --range PROFILE --range Alias geo.cpp
    has "$(cat told)" "migrated 3 of"
}

@test "an opener that no parse can follow is counted, and --range takes it wherever it is defined" {
    mkdir inc
    cat >inc/prof.hpp <<'END'
#include <new>
#include <nvtx3/nvToolsExt.h>
struct Timer { Timer(const char *); ~Timer(); void start(const char *); };
struct Range { Range(const char *n) { nvtxRangePushA(n); } ~Range() { nvtxRangePop(); } };
struct Maybe { char room[1]; Range *open; void begin(const char *n) { open = new (room) Range(n); } ~Maybe() { open->~Range(); } };
#define PROFILE(n) Timer timer(n)
#define MAYBE(n) Maybe maybe; maybe.begin(n)
#define HERE() Timer timer(__func__)
END
    printf '#include "prof.hpp"\nTimer::Timer(const char *n) { start(n); }\nvoid Timer::start(const char *n) { nvtxRangePushA(n); }\n' >inc/prof.cpp
    cat >geo.cpp <<'END'
#include "inc/prof.hpp"
void work();
struct Field { void add(); };
void Field::add() { work(); PROFILE("Field::add()"); work(); }
void b() { MAYBE("b"); work(); }
void c() { HERE(); work(); }
END
    nvgen migrate --name Geo -isystem "$NVTX" --root inc geo.cpp >ranges.patch 2>told
    has "$(cat told)" "migrated 0 of 3 ranges"
    read -ra ranges < <(sed -n 's/.*note: .*pass //p' told | paste -sd' ')
    same "${ranges[*]}" "--range PROFILE --range MAYBE --range HERE"
    migrate --root inc "${ranges[@]}" geo.cpp
    same "$(sed -n 's/^label: .* -> //p' told)" $'Geo::Field::add::body\nGeo::b\nGeo::c'
}

@test "a range keeps its domain, and a name that a lambda registers" {
    [ -e "$NVTX/nvtx3/nvtx3.hpp" ] || skip "needs NVTX from the CUDA Toolkit"
    cat >geo.cpp <<'END'
#include <nvtx3/nvtx3.hpp>
#define EXPORT __attribute__((visibility("default")))
namespace EXPORT Geo { struct Column { const char *name = "unnamed"; }; }
namespace Geo { struct ours { static constexpr char const *name{"ours"}; }; }
#define ONCE(text) [](const char *t) -> auto & { static nvtx3::registered_string_in<Geo::ours> s{t}; return s; }(text)
#define HERE() nvtx3::scoped_range_in<Geo::ours> here { nvtx3::event_attributes { ONCE(__PRETTY_FUNCTION__) } }
void a() { HERE(); }
template <class T> void b(T) { HERE(); }
template <class T> void c(T) { NVTX3_FUNC_RANGE_IN(Geo::ours); }
END
    migrate geo.cpp
    prints 3 grep -c '// nvgen: scoped domain=ours$' geo.cpp
}

@test "what a macro or a template hides is not removed: a condition, an operator, or a shared handle" {
    cat >geo.cpp <<'END'
#include <nvtx3/nvToolsExt.h>
int on, work();
nvtxDomainHandle_t domain;
struct Range { Range(const char *n) { nvtxRangePushA(n); } ~Range() { nvtxRangePop(); } };
#define IF_ON if (on)
#define LOGS(n) out << n; Range r(n)
#define SETS(n) domain = nvtxDomainCreateA("ours"); Range r(n)
#define CLEANS(n) __attribute__((cleanup(clean))) int i = 0; Range r(n)
void clean(int *);
template <int N> struct Chain : Chain<N - 1> {};
template <int N> void chain() { Chain<N> endless; }
void a() {
    IF_ON
    nvtxRangePushA("a");
    work();
    IF_ON
    nvtxRangePop();
    work();
}
template <class T> void b(T &out) { LOGS("b"); }
void c() { SETS("c"); }
void d() { CLEANS("d"); }
template <class T> void e(T &all) { auto n = all.size(); Range r("e"); on = n; }
END
    migrate geo.cpp
    same "$(left | sed 's/; if nothing.*//')" "\"a\": it is not a statement of its own in a block
\"b\": LOGS also has an operator that a template's arguments choose
\"c\": SETS also changes domain
\"d\": CLEANS also has a 'cleanup'"
    has "$(cat geo.cpp)" $'// nvgen: scoped\ntemplate <class T> void e('
}

@test "work that is no call keeps a range, and so does code that a template's arguments may choose" {
    cat >geo.cpp <<'END'
#include <nvtx3/nvToolsExt.h>
#include <cstdarg>
#include <cstdio>
#include <string>
int count;
volatile int port;
va_list list;
std::string text;
struct Range { Range(const char *n) { nvtxRangePushA(n); } ~Range() { nvtxRangePop(); } };
struct Copy { Copy() {} Copy(const Copy &) { count++; } void operator=(const Copy &) { count++; } };
struct Holder { Copy copy; } holder;
struct Unnamed { struct { int n = count++; }; };
struct Pair { int a, b; } pair();
struct Base { virtual ~Base(); } *base;
struct Derived : Base {};
namespace other { int value; }
__attribute__((weak)) void hook() {}
void barrier() {
#pragma omp barrier
}
template <class T> struct Special { Special() {} };
template <> struct Special<int> { Special() { count++; } };
template <class T> struct Member { ~Member() {} };
template <> Member<int>::~Member() { count++; }
template <class T> void special() {}
template <> void special<int>() { count++; }
template <class T> void found(const T &) {}
END
    n=0
    while IFS='|' read -r expected code; do
        n=$((n + 1))
        echo "#define R$n(name) $code; Range range(name)" >>geo.cpp
        echo "template <class T> void f$n(T t, Copy c) { R$n(\"$n\"); count++; }" >>geo.cpp
        [[ -z $expected ]] || echo "\"$n\": R$n also $expected" >>expected
    done <<'END'
|char plain[sizeof count++], variable[count + 1]
changes count|char variable[++count]
changes count|typedef char variable[++count]
changes count|(void)sizeof(char[++count])
has a 'va_arg'|va_arg(list, int)
has a 'dynamic_cast'|(void)dynamic_cast<Derived &>(*base)
has code that nvgen cannot follow|auto [a, b] = pair()
has a pragma|_Pragma("omp barrier")
|_Pragma("GCC diagnostic ignored \"-Wshadow\"")
calls barrier|barrier()
uses something that is volatile|int read = port
changes what the names after it mean|using namespace other
changes what the names after it mean|using other::value
changes what the names after it mean|namespace alias = other
calls hook|hook()
makes a Holder|Holder second = holder
calls operator=|Holder second; second = holder
makes a Unnamed|Unnamed unnamed
copies an object into a lambda|auto lambda = [c] {}
changes text|std::string taken = std::move(text)
calls snprintf|char name_[9]; snprintf(name_, 9, "a%n", &count)
makes a Special|Special<T> object
makes a Member|Member<int> object
calls special|special<T>()
calls found|found(t)
has an operator that a template's arguments choose|t[0]
has an operator that a template's arguments choose|if (t) {}
END
    echo 'namespace other { struct Own {}; void found(const Own &) { count++; } }' >>geo.cpp
    migrate geo.cpp -std=c++17
    same "$(left | sed 's/; if nothing.*//')" "$(cat expected)"
    has "$(cat told)" "migrated 2 of $n ranges"
}

@test "a patch keeps a macro's braces, what other macros and branches use, and a library's own nvtxRangePush" {
    cat >geo.c <<'END'
#include <nvtx3/nvToolsExt.h>
#undef nvtxRangePush
int count, depth;
static int nvtxRangePush(const char *name) { count++; return nvtxRangePushA(name); }
#define BEGIN(name) { nvtxRangePushA(name);
#define END() nvtxRangePop(); }
#define DEEP(name) int depth = 1; nvtxRangePushA(name)
#define FIRST() name[0]
void a(void) { int x = 1; BEGIN("a") int x = 2; count += x; END() count += x; }
void b(void) { nvtxRangePush("b"); count++; nvtxRangePop(); }
void c(void) {
    DEEP("c");
#ifdef OTHER
    count += depth;
#endif
    nvtxRangePop();
}
void d(void) { const char *name = "d"; nvtxRangePushA(name); count += FIRST(); nvtxRangePop(); }
END
    migrate geo.c
    same "$(left | sed 's/; if nothing.*//')" "\"a\": it is not a statement of its own in a block
\"b\": nvtxRangePush also has a definition of the library's own
\"c\": 'depth' is used again"
    has "$(cat told)" "migrated 1 of 4 ranges"
    cc -isystem "$NVTX" -c geo.c
}

@test "a range in a file that no parse reads is counted, in a constructor with braced initializers too" {
    mkdir src
    printf '#include <nvtx3/nvToolsExt.h>\nvoid a() { nvtxRangePushA("a"); nvtxRangePop(); }\n' >src/a.cpp
    echo 'Box::Box() : rows{1}, columns{2} { nvtxRangePushA("box"); nvtxRangePop(); }' >src/b.cpp
    echo 'struct range { range(const char *n) { nvtxRangePushA(n); } }; void c() { numbers::range(9); }' >src/c.cpp
    migrate --root src src/a.cpp
    has "$(left)" '"box": no parse saw it'
    has "$(cat told)" "migrated 1 of 2 ranges"
}

@test "a range that opens under a condition gets when=, in the words of its call, and opens as often" {
    mkdir system
    cat >system/maybe.hpp <<'END'
#include <nvtx3/nvToolsExt.h>
struct Maybe {
    bool is_open = false;
    void start(const char *name) { nvtxRangePushA(name); is_open = true; }
    ~Maybe() { if (is_open) nvtxRangePop(); }
};
#define RANGE_IF(condition, name) Maybe range; if (condition) range.start(name)
#define RANGE(name) RANGE_IF(true, name)
END
    cat >geo.cpp <<'END'
#include <cstdio>
#include <maybe.hpp>
static bool profiling = true;
struct Unless {
    bool quiet;
    Unless(const char *name, bool silent) : quiet(silent) { if (!profiling || quiet) return; nvtxRangePushA(name); }
    ~Unless() { if (profiling && !quiet) nvtxRangePop(); }
};
#define BOTH(a, b, name) RANGE_IF((a) && (b) > 2, name)
#define PUSH_IF(on, name) ((on) ? (void)nvtxRangePushA(name) : (void)0)
#define POP_IF(on) do { if (on) nvtxRangePop(); } while (0)
static constexpr const char *sorts() { return "Geo::sort"; }
template <class T> void scan(void *scratch, T) { RANGE_IF(scratch, "Geo::scan"); puts("a"); }
void sort(int n) { RANGE_IF(n % 2 == 0 || n > 2, sorts()); puts("b"); }
void always() { RANGE("Geo::always"); puts("c"); }
void never() { RANGE_IF(false, "Geo::never"); puts("d"); }
void unless(int n) { Unless r("Geo::unless", n & 1); puts("e"); }
void both(const int *p, int n) { BOTH(p, n, "Geo::both"); puts("f"); }
void local(int n) { bool is_large = n > 1; RANGE_IF(is_large, "Geo::local::large"); puts("g"); }
void pushed(int n) { PUSH_IF(n, "Geo::pushed"); puts("h"); POP_IF(n); }
int main() {
    for (int n = 0; n < 4; n++)
        scan(n & 1 ? &n : nullptr, n), sort(n), always(), never(), unless(n), both(n ? &n : nullptr, n), local(n), pushed(n);
}
END
    before=$(traced c++ -isystem system geo.cpp)
    same "$(count Geo::scan) $(count Geo::sort) $(count Geo::unless) $(count Geo::both) $(count)" "2 3 2 1 17"
    migrate geo.cpp -isystem system
    has "$(cat told)" "migrated 8 of 8 ranges"
    has "$(cat geo.cpp)" $'// nvgen: scoped when=scratch\ntemplate'
    has "$(cat geo.cpp)" $'// nvgen: scoped\nvoid always'
    overlay --name Geo geo.cpp -isystem system -isystem "$NVTX"
    prints "$before" traced c++ "${FLAGS[0]}" -isystem system "$COPY/geo.cpp" "${FLAGS[1]}"
    traced c++ -isystem system geo.cpp # the variables that only ranges used draw no warning
}

@test "a range stays whose condition cannot be put in the words of its call" {
    cat >geo.cpp <<'END'
#include <nvtx3/nvToolsExt.h>
int work();
struct Maybe { bool on = false; void start(const char *name) { nvtxRangePushA(name); on = true; } ~Maybe() { if (on) nvtxRangePop(); } };
struct Narrow { char on; Narrow(const char *name, char when) : on(when) { if (on) nvtxRangePushA(name); } ~Narrow() { if (on) nvtxRangePop(); } };
#define IF(condition, name) Maybe range; if (condition) range.start(name)
#define SQUARE(n, name) IF(n * n, name)
#define VERBOSE(name) IF(verbose, name)
#define SWITCH(n, name) Maybe range; switch (n) case 1: range.start(name)
#ifdef INVERT
#define EITHER(n, name) IF(!n, name)
#else
#define EITHER(n, name) IF(n, name)
#endif
#define PUSH_IF(on, name) if (on) nvtxRangePushA(name)
#define POP_IF(on) if (on) nvtxRangePop()
void a(int n) { SQUARE(n, "square"); }
void b(bool verbose) { VERBOSE("captured"); }
void c(int n) { SWITCH(n, "switch"); }
void d(int n) { EITHER(n, "either"); }
void e(int n) { Narrow r("narrowed", n); }
void f() { IF(work(), "works"); }
void g(int n, int m) { PUSH_IF(n, "pop"); work(); POP_IF(m); }
END
    nvgen migrate --name Geo -isystem "$NVTX" --range IF geo.cpp >ranges.patch 2>told
    same "$(left | grep 'under a condition' | cut -d: -f1 | paste -sd' ')" '"square" "captured" "switch" "either" "narrowed" "works"'
    has "$(left)" '"pop": the pop at line 22 has another condition'
    [ ! -s ranges.patch ]
}

@test "a payload becomes args=, a named category category=, and a step shows its local variables" {
    cat >geo.cpp <<'END'
#include <nvtx3/nvtx3.hpp>
#include <cstdio>
#include <string>
struct Geo { static constexpr const char *name = "Geo"; };
struct io { static constexpr const char *name = "io"; static constexpr uint32_t id = 4; };
using range = nvtx3::scoped_range_in<Geo>;
inline int64_t widen(int n) { return n; }
#define SIZED(name, size) range sized{name, nvtx3::payload{widen(size)}}
#define HALVED(name, size) range halved{name, nvtx3::payload{size / 2}}
void put(int bytes) { SIZED("Geo::put", bytes); puts("a"); }
void get() { range r{"Geo::get", nvtx3::named_category_in<Geo>::get<io>()}; puts("b"); }
void half(int bytes) { HALVED("Geo::half", bytes); puts("c"); }
void numbered() { range r{"Geo::numbered", nvtx3::category{3}}; puts("d"); }
void wanted(bool on) { NVTX3_FUNC_RANGE_IF_IN(Geo, on); puts("e"); }
void steps(int n) {
    for (int i = 0; i < n; i++) {
        int bytes = 10 * i;
        { SIZED("Geo::steps::copy", bytes); puts("f"); }
        range r{"Geo::steps::round " + std::to_string(i)};
        puts("g");
    }
}
int main() { put(7), get(), half(8), numbered(), wanted(false), wanted(true), steps(2); }
END
    migrate geo.cpp
    prints '"Geo::half": its payload is no number that it is given; write args= by hand
"Geo::numbered": its category has no constant name; write category= by hand' left
    overlay --name Geo geo.cpp -isystem "$NVTX"
    c++ "${STRICT[@]}" -isystem "$NVTX" -fsyntax-only geo.cpp
    c++ "${FLAGS[0]}" "${STRICT[@]}" -isystem "$NVTX" "$COPY/geo.cpp" "${FLAGS[1]}" -ldl -o app
    spy ./app
    prints 'Geo::put()Geo::get()Geo::half()Geo::numbered()Geo::wanted()Geo::steps::copy()Geo::steps::round(i=0)()Geo::steps::copy()Geo::steps::round(i=1)()' shape
    prints '7 0 10' awk -F'\t' '$3 == "push" && $5 ~ /put|copy/ { sub(/.*[=:]/, "", $9); printf "%s%s", gap, $9; gap = " " }' spy.log
    prints io awk -F'\t' '$3 == "push" && $5 == "Geo::get" { print $8 }' spy.log
}

@test "--keep-labels keeps each constant label to the letter" {
    cat >geo.cpp <<'END'
#include <nvtx3/nvToolsExt.h>
#include <cstdio>
struct Range { Range(const char *name) { nvtxRangePushA(name); } ~Range() { nvtxRangePop(); } };
namespace geo {
void first() { Range r("shared \"name\""); puts("a"); { Range step("a step"); puts("b"); } }
void second() { Range r("shared \"name\""); puts("c"); }
void plain() { Range r(__func__); puts("d"); }
void usual() { Range r("Geo::usual"); puts("e"); }
void pretty() { Range r(__PRETTY_FUNCTION__); puts("f"); }
}
int main() { geo::first(), geo::second(), geo::plain(), geo::usual(), geo::pretty(); }
END
    before=$(traced c++ geo.cpp)
    migrate --keep-labels geo.cpp
    has "$(cat geo.cpp)" $'// nvgen: scoped\nvoid usual'
    overlay --name Geo geo.cpp -isystem "$NVTX"
    prints "${before/void geo::pretty()/Geo::pretty}" traced c++ "${FLAGS[0]}" "$COPY/geo.cpp" "${FLAGS[1]}"
}

@test "annotations fit the width that clang-format has, or else the file's, and formatting keeps them" {
    cat >original <<'END'
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
// The lines of this file are up to a hundred columns wide, as this one shows by being just so long.
#define PUSH_IF(on, name) do { if (on) nvtxRangePushA(name); } while (0)
void geo_exchange(int neighbours) {
  PUSH_IF(neighbours > 1, "forward queries and gather results");
  puts("a");
  nvtxRangePushA("a step whose name is longer than a narrow line can be");
  puts("b");
  nvtxRangePop();
  nvtxRangePop();
}
int main(void) { geo_exchange(2); }
END
    before=$(cp original geo.c && traced cc geo.c)
    migrate --keep-labels geo.c
    has "$(cat geo.c)" '// nvgen: scoped label="::forward queries and gather results" when="neighbours > 1"'
    echo 'ColumnLimit: 50' >.clang-format
    for comments in '' '/^\/\//d'; do # a C file with no // gets block comments
        sed "$comments" original >geo.c
        migrate --keep-labels geo.c
        prints "" awk '/^\+[^+]/ && length > 51' ranges.patch
        clang-format -i geo.c
        prints "" awk 'NR == FNR { kept[$0]; next } /^\+[^+]/ && !(substr($0, 2) in kept)' geo.c ranges.patch
        overlay --name Geo geo.c -isystem "$NVTX"
        prints "$before" traced cc "${FLAGS[0]}" "$COPY/geo.c" "${FLAGS[1]}"
    done
}

@test "an arrow or a conversion that a template's arguments choose keeps a range" {
    cat >geo.cpp <<'END'
#include <nvtx3/nvToolsExt.h>
struct Range { Range(const char *name) { nvtxRangePushA(name); } ~Range() { nvtxRangePop(); } };
template <class T> struct Arrow { Arrow(const char *name, T &t) { (void)t->size; nvtxRangePushA(name); } ~Arrow() { nvtxRangePop(); } };
#define ARROW(t, name) (void)t->size; Range range(name)
#define NUMBER(t, name) [[maybe_unused]] int number = t; Range range(name)
template <class T> void a(T t) { ARROW(t, "arrow"); }
template <class T> void b(T t) { NUMBER(t, "converted"); }
template <class T> void c(T t) { Arrow<T> r("member", t); }
END
    prints "" nvgen migrate -isystem "$NVTX" geo.cpp 2>told
    has "$(left)" "\"arrow\": ARROW also has an operator that a template's arguments choose"
    has "$(left)" '"converted": NUMBER also converts a T'
    has "$(cat told)" "migrated 0 of 3 ranges"
}

@test "the ranges of a macro that defines functions are counted where no parse expands it" {
    mkdir src
    cat >src/a.cpp <<'END'
#include <nvtx3/nvToolsExt.h>
#define ACCESS(x) void get_##x() { nvtxRangePushA("get"); nvtxRangePop(); } void set_##x() { nvtxRangePushA("set"); nvtxRangePop(); }
END
    printf 'ACCESS(width)\nACCESS(height)\n' >src/unread.hpp
    prints "" nvgen migrate -isystem "$NVTX" --root src src/a.cpp 2>told
    has "$(cat told)" "migrated 0 of 4 ranges"
    has "$(cat told)" 'src/unread.hpp:2:1: warning: left "ACCESS": it is in a macro that no parse expanded'
}
