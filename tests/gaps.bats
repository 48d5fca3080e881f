#!/usr/bin/env bats
# What one parse does not see: other branches, and what clang cannot read.
# shellcheck disable=SC2154,SC2016,SC2046

load support/common

use_branches() {
    mkdir -p include/lib
    echo "inline int apart(int n) $LOOP" >include/lib/mpi.hpp
    echo '#define NO_FUNCTION(x) x' >include/lib/macros.hpp
    cat >include/lib.hpp <<END
#pragma once
namespace lib {
inline int always(int n) {
#ifdef TRACE
    if (n) { n--; }
    // nvgen: phase traced
#endif
    while (n > 0) n--;
    return n;
}
#if defined(FAST) /* comment */
template <class T, class = T> auto pick(T n) -> decltype(T{}) $LOOP
#elif SMALL > 1
struct Small { Small(int n) : kept{n} { while (n) n--; } int kept; };
#else
inline int pick(int n) $LOOP
#endif
#ifdef LIB_MPI
#include "lib/mpi.hpp"
#endif
#ifdef NO_FUNCTIONS
#include "lib/macros.hpp"
struct Plain { int values[2] = {sizeof(int), 2}; int (*callback)(int); };
const char *text = R"x(void f() { )" })x";
auto lambda = [](int) { return 0; };
#endif
#if 0
it is no code() {
#endif
#ifdef __CUDA_ARCH__
inline int device(int n) $LOOP
#endif
}
END
    printf '#include <lib.hpp>\nint main() { return lib::always(1) + lib::pick(1); }' >main.cpp
    LIBRARY=(--all --root include include/lib.hpp -Iinclude)
}

unseen() {
    nvgen list --json "$@" | jq -r '.unseen[] | "\(.line) \(.condition)"'
}

@test "branches that hold a function and that no parse saw are listed, counted, named and checked" {
    use_branches
    expected=$'11 defined(FAST)\n13 !defined(FAST) && SMALL > 1\n18 defined(LIB_MPI)'
    same "$(unseen --mode overlay "${LIBRARY[@]}")" "$expected"
    has "$(nvgen gen --mode overlay "${LIBRARY[@]}")" "3 unseen #if branches hold functions (FAST, SMALL, LIB_MPI)"
    has "$(nvgen list --mode overlay "${LIBRARY[@]}")" "include/lib.hpp:18: unseen branch: #if defined(LIB_MPI)"
    same "$(unseen --mode overlay "${LIBRARY[@]}" -DFAST -DLIB_MPI)" $'13 !defined(FAST) && SMALL > 1\n15 !defined(FAST) && !(SMALL > 1)'
    nvgen check --mode overlay "${LIBRARY[@]}"
    run -1 nvgen check --json --branches --mode overlay "${LIBRARY[@]}"
    same "$(jq -r '.findings[] | "\(.kind) \(.line)"' <<<"$output" | paste -sd,)" "branch 11,branch 13,branch 18"
    nvgen check --branches "${LIBRARY[@]}" --config '-DFAST -DLIB_MPI' --config -DSMALL=2

    sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' include/lib.hpp
    same "$(unseen --mode overlay "${LIBRARY[@]}")" "$expected"
}

@test "for wrappers a declaration counts, and a file that is read twice is seen if either time was" {
    printf 'int a(void);\n#ifdef _WIN32\nAPI(int) b(void);\n#endif\n#ifdef OLD\nint c PROTO((int));\n#endif\n#ifdef T\ntypedef int (*d)(void);\n#endif\n' >a.h
    same "$(unseen --all a.h)" $'2 defined(_WIN32)\n5 defined(OLD)'
    printf '#ifdef SECOND\nint second(void);\n#else\nint first(void);\n#endif\n' >twice.h
    printf '#include "twice.h"\n#define SECOND\n#include "twice.h"\n' >b.h
    same "$(nvgen list --json --all --root . b.h | jq -c '[.unseen, (.functions | length)]')" '[[],2]'
}

@test "--config: a body or phase that any parse sees gets its guard, once, and the flags stay out of cflags" {
    use_branches
    overlay "${LIBRARY[@]}" --config '-DFAST -DTRACE' --config -DLIB_MPI
    same "$(jq -r '.functions[].name' out/lib.nvgen.json | sort | paste -sd' ')" "lib::always lib::apart lib::pick lib::pick"
    omits -D cat out/lib.cflags
    c++ "${STRICT[@]}" "${FLAGS[@]}" main.cpp -o app
    spy ./app
    same "$(shape)" 'lib::always()lib::pick()'
    c++ "${STRICT[@]}" "${FLAGS[@]}" -DFAST -DTRACE main.cpp -o app
    spy ./app
    same "$(shape)" 'lib::always(lib::always::traced())lib::pick()'
    refuses 2 "--config needs --mode overlay" nvgen gen "${LIBRARY[@]}" --config -DFAST
}

@test "--config: one guard suits every configuration, whatever types and specifiers they give" {
    mkdir include
    cat >include/a.hpp <<END
#ifdef OTHER
typedef long index_t;
#define MAYBE constexpr
#define STEP while (n > 9) n--;
#else
typedef int index_t;
#define MAYBE inline
#define STEP
#endif
inline index_t typed(index_t n) $LOOP
MAYBE int constant(int n) $LOOP
inline int sometimes(int n) { STEP return n; }
END
    same "$(reasons --all include/a.hpp --config -DOTHER -std=c++17)" $'typed api\nconstant constexpr\nsometimes api'
    overlay --all include/a.hpp -Iinclude --config -DOTHER -std=c++20
    printf '#include <a.hpp>\nstatic_assert(!constant(1));\nint main(int n, char **) { return constant(n); }' >main.cpp
    c++ "${STRICT[@]}" "${FLAGS[@]}" -DOTHER main.cpp -o app
    spy ./app
    same "$(shape)" 'a::constant()'
}

# The compiler gets -Ihidden, and nvgen does not.
use_errors() {
    mkdir include hidden
    printf '#include <vector>\n#define API\n#define LIB_CONSTEXPR constexpr\n#define KEYWORD template\nusing List = std::vector<int>;\n' >hidden/config.hpp
    cat >include/lib.hpp <<END
#include <config.hpp>
namespace lib {
inline int sound(int n) $LOOP
inline int takes(List list, int n) $LOOP // nvgen: args=size(list.size())
struct Box {
    List items;
    int total() { int sum = 0; for (int item : items) sum += item; return sum; }
};
LIB_CONSTEXPR int constant(int n) $LOOP
// nvgen: scoped
KEYWORD <class T> T dropped(T n) $LOOP;
inline int after(int n) $LOOP
}
END
    printf '#include <lib.hpp>\nusing namespace lib;\nstatic_assert(!constant(1), "");\nint main() { return sound(1) + takes({}, 1) + Box().total() + dropped(1) + after(1); }' >main.cpp
}

@test "an overlay goes on after errors and missing includes, and lists what they cost" {
    use_errors
    run -0 --separate-stderr nvgen gen --mode overlay --all -o out include/lib.hpp -Iinclude
    same "$(grep -c 'went on after' <<<"$stderr") $(grep -c 'error:' <<<"$stderr")" "1 0"
    has "$stderr" "which cost 2 functions ('nvgen list' has each); the first is include/lib.hpp:1: 'config.hpp' file not found"
    has "$stderr" "'lib::takes' gets a range with no arguments or spans"
    same "$(jq -r '.functions[] | select(.reason) | "\(.name) \(.line) \(.reason[:11])"' out/lib.nvgen.json)" \
        $'lib::constant 9 parse error\nlib::dropped 11 parse error'
    same "$(jq '.errors[0].line' out/lib.nvgen.json)" 1
    c++ @out/lib.cflags -Ihidden main.cpp @out/lib.ldflags -o app
    spy ./app
    same "$(shape)" 'lib::sound()lib::takes()lib::Box::total()lib::after()'
}

@test "errors still stop wrappers, a FILE that is missing or yields nothing, and check" {
    use_errors
    refuses 1 "error: 'config.hpp' file not found" nvgen gen --all include/lib.hpp
    refuses 1 "lib.hpp:4:18: error: unknown type name 'List'" nvgen check --mode overlay --all include/lib.hpp
    refuses 1 "cannot find 'none.hpp'" nvgen gen --mode overlay --all include/lib.hpp none.hpp
    echo 'This is prose.' >prose.hpp
    refuses 1 "prose.hpp:1:1: error:" nvgen gen --mode overlay --all include/lib.hpp prose.hpp
    lacks "$output" --root
    [ ! -e nvgen.out ]
}

@test "an error does not hide that a FILE which only includes others needs --root" {
    mkdir lib
    echo '#include "lib/a.hpp"' >lib.hpp
    printf '#include <absent>\ninline int f(int n) %s\n' "$LOOP" >lib/a.hpp
    refuses 1 "'absent' file not found" nvgen gen --mode overlay --all lib.hpp
    has "$output" "lib.hpp: note: it declares no function itself; if the headers that it includes do, name their directory with --root"
    prints lib::f labels --mode overlay --all --root lib lib.hpp
}

@test "no function of a real library is taken for lost, when an error elsewhere costs none" {
    printf '#include <absent.h>\n#include <nlohmann/json.hpp>\n#include <nanoflann.hpp>\n' >all.hpp
    run -0 --separate-stderr nvgen list --mode overlay --all --root /usr/include/nlohmann --root-file /usr/include/nanoflann.hpp all.hpp
    has "$stderr" "went on after 1 error of clang's, which cost no function"
}

@test "unseen: functions in the styles of real code count, and what only looks like one does not" {
    while IFS='|' read -r expected code; do
        printf 'int always(void);\n#ifdef X\n%b\n#endif\n' "$code" >a.hpp
        same "$code: $(nvgen list --json --mode overlay --all a.hpp 2>/dev/null | jq '.unseen | length')" "$code: $expected"
    done <<'END'
1|struct s *f(int x) NOTHROW { return g(1); }
1|enum E f(int x) MY_NOEXCEPT { return g(1); }
1|int f(a, b) int a; char *b; { return g(a); }
1|void (*f(int s))(int) { g(s); return 0; }
1|template <int N, std::enable_if_t<N < 3, int> = 0> void f() { g(1); }
1|template <class T> typename std::enable_if<T::n < 3>::type f(T) { g(1); }
1|template <class T> requires requires(T t) { t.x; } void f(T) {}
1|struct S { bool operator<(const S &) const { return 1'000; } };
1|BVH::BVH() try : a{1}, b(2) { } catch (...) { }
1|TEST(made, by_a_macro) { g(1); }
1|DEFINE_SORT(int)
1|namespace a { DEFINE_SORT(int); }
0|struct S { S(int); };
0|_Pragma("pack()")
0|enum type : unsigned char { a = f(1), b };
0|EXPORT_BEGIN(x)\nextern "C" { int v; }
0|struct ALIGNED(8) S : Base<void(int)> { int n{0}; };
1|struct S { PROPERTY(x) public: int f() const { return 1; } };
1|int f(a) struct s *a; { return g(a); }
0|SECTION(x) int table[] = {1, 2};
0|NAMESPACE_BEGIN(x)\nstruct S { int n; };
1|namespace a::b { class API S final : public T { public: ~S() noexcept {} }; }
1|#if A\nint f(int) {\n#else\nint f(long) {\n#endif\n}
0|template <class T> concept C = requires(T t) { t.x; };
0|int table[] = {f(1), 2}; // void g() {}
END
}

@test "--config: a body that has another name or other types there keeps one guard, which suits both" {
    mkdir include
    cat >include/a.hpp <<END
#ifdef OTHER
#define SIDE gpu
typedef double index_t;
#else
#define SIDE cpu
typedef int index_t;
#endif
namespace a { namespace SIDE {
// nvgen: args=n
inline int f(index_t n) $LOOP
} }
END
    overlay include/a.hpp -Iinclude --config -DOTHER
    has "$(jq -r '.functions[1].reason' out/a.nvgen.json)" "same body as a::cpu::f"
    printf '#include <a.hpp>\nint main() { return a::SIDE::f(2.5); }' >main.cpp
    for expected in -UOTHER:n=2 -DOTHER:n=2.5; do
        c++ "${FLAGS[@]}" "${expected%:*}" main.cpp -o app
        spy ./app
        same "$(shape)" 'a::cpu::f()'
        same "$(grep -o 'n=[0-9.]*' spy.log)" "${expected#*:}"
    done
    printf '#ifdef OTHER\n#define T double\n#else\n#define T int\n#endif\nstatic inline void f(T n) {} // nvgen: args=n' >c.h
    refuses 1 "this is int in one configuration and double in another" nvgen gen --mode overlay c.h --config -DOTHER
}

@test "an unknown macro that may be constexpr costs the range before C++20, and a mistaken name always" {
    printf '#include <absent.h>\n' | tee a.c >a.hpp
    printf '%s %s\n' 'LIB_API int exported(int n)' "$LOOP" 'LIB_CX14 int hidden(int n)' "$LOOP" 'HANDLE typed(int n)' "$LOOP" \
        'LIB_API inline LIB_CONSTEXPR int later(int n)' "$LOOP" 'other::pair<int, int> const *pair(int n)' "$LOOP" \
        'lib_fast int lower(int n)' "$LOOP" >>a.hpp
    same "$(labels --mode overlay --all a.hpp -std=c++17)" "a::typed a::pair"
    same "$(labels --mode overlay --all a.hpp -std=c++17 -DLIB_API=)" "a::exported a::typed a::pair"
    same "$(labels --mode overlay --all a.hpp -std=c++20)" "a::exported a::hidden a::typed a::later a::pair a::lower"
    printf 'int f(int n) %s\nmy_t (*g(int n))(int) %s\n' "$LOOP" "$LOOP" >>a.c
    same "$(labels --mode overlay --all a.c)" a::f
}
