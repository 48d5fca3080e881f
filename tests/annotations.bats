#!/usr/bin/env bats
# Annotations, labels, and what is in scope.
# shellcheck disable=SC2154

load support/common

@test "label=::TEXT is the whole label, on a function, a class and a phase" {
    cat >a.cpp <<'END'
namespace geo {
void a(int) {} // nvgen: label="::read input"
void b(int) {} // nvgen: label="::read input"
namespace io {
// nvgen: label=::Reader
struct c {
    void d() {} // nvgen: scoped
}; }
void e() {} // nvgen: label=::Other::e
void f() {
    // nvgen: phase one label=::first
    // nvgen: phase two label=steps::second
}
}
int main() { geo::a(0); geo::b(0); geo::io::c().d(); geo::e(); geo::f(); }
END
    prints "no findings" nvgen check --name geo a.cpp
    overlay --name geo a.cpp
    c++ "${FLAGS[@]}" "$COPY/a.cpp" -o app
    spy ./app
    prints "read input()read input()Reader::d()Other::e()first()geo::steps::second()" shape
    spy NVGEN_FILTER='read*,first' ./app
    prints "read input()read input()first()" shape
    nvgen run -- ./app
    nvgen tune --budget 0 >tuned.rules
    prints "" labels --mode overlay --name geo --rules tuned.rules a.cpp
    printf 'void a(void); // nvgen: label=::x::b\nvoid b(void); // nvgen: scoped\nvoid c(void); // nvgen: label=::\n' >x.h
    refuses 1 "x.h:3:31: error: this label is empty" nvgen check x.h
    has "$output" "share the label x::b"
}

@test "an annotation binds from every comment style, above or on the same line" {
    cat >a.h <<'END'
#define API
#define DECLARE(name) int name(void);
// nvgen: scoped
int a(void);
/* nvgen: scoped */ int b(void);
/**
 * Does c.
 * nvgen: scoped
 * @return nothing much
 */
API
__attribute__((cold))
int c(void);
/// nvgen: scoped
// another comment
#if defined(UNSET)
__declspec(dllexport)
#endif
int d(void);
int e(void); // nvgen: scoped
int not_this(void);
int f(int x, /* nvgen: scoped */
      int y);
int g(int x,
      int y) __attribute__((cold)); /*!< nvgen: scoped **/
//! NVGEN : Scoped
DECLARE(h)
DECLARE(nor_this)
// nvgen: scoped
int i(void), j(void);
int k(void);
int k(void); // nvgen: scoped
const char *text = "// nvgen: not a comment";
// Prose about nvgen: no annotation.
int nor_that(void);
END
    same "$(labels a.h)" "a::a a::b a::c a::d a::e a::f a::g a::h a::i a::j a::k"
}

@test "an annotation that binds to nothing is an error at its line" {
    cat >a.h <<'END'
// nvgen: scoped

int a(void);
// nvgen: scoped
typedef int (*callback)(void);
int b(void);
extern int variable; // nvgen: scoped
// nvgen: scoped
#define MACRO 1
int c(void);
// nvgen: scoped
#if 0
int gone(void);
#endif
int d(void);
static int e(void) {
    // nvgen: scoped
    return d(); // nvgen: scoped
}
// nvgen: scoped
struct s { int x; };
// nvgen: scoped
END
    refuses 1 "binds to nothing" nvgen list a.h
    same "$(grep -o '^a.h:[0-9]*' <<<"$output" | cut -d: -f2 | paste -sd' ')" "1 4 7 8 11 17 18 20 22"
}

@test "each mistake in the words is reported at its column, all in one go" {
    cat >a.h <<'END'
// nvgen: scopd
int a(void);
// nvgen: level=loud colour=red
int b(void);
// nvgen: color=#12 scoped mark
int c(void);
// nvgen: name=X domain
int d(void);
// nvgen: label="open
int e(void);
// nvgen: domain= level=user
int f(void);
// nvgen: scoped file
END
    refuses 1 "a.h:1:11: error: unknown word 'scopd'; did you mean 'scoped'?
// nvgen: scopd
          ^" nvgen gen a.h
    has "$output" "did you mean 'color'?"
    same "$(grep -o '^a.h:[0-9:]*' <<<"$output" | cut -d: -f2,3 | paste -sd' ')" \
        "1:11 3:17 3:22 5:17 5:28 7:11 7:18 9:17 11:11 13:18"
    [ ! -e nvgen.out ]
}

@test "the innermost value wins, and a file's kind selects the whole file" {
    cat >a.h <<'END'
// nvgen: file name=Lib prefix=x unique domain=Outer level=user category=c color=Red
int x_a(void);
// nvgen: MARK, Domain = "In ner" , LEVEL = All color=#00ff00
int x_b(void);
int x_c(void); // nvgen: skip
int x_d(void); // nvgen: label=Thing::do
END
    same "$(listed '[.label, .kind, .domain, .level, .category, .color, .reason] | map(. // empty) | join("|")' a.h)" \
        "Lib::a|unique|Outer|user|c|#FF0000
Lib::b|mark|In ner|all|c|#00FF00
skip: as annotated
Lib::Thing::do|unique|Outer|user|c|#FF0000"
    same "$(listed 'select(.label) | .label + " " + .domain' a.h --name N --prefix '' --domain D | head -2)" "N::x_a D
N::x_b In ner"
}

@test "file skip leaves out all but what is annotated, even under --all" {
    printf '// nvgen: file skip\nint a(void);\nint b(void); // nvgen: level=user\n' >a.h
    same "$(labels --all a.h)" a::b
}

@test "annotations in inactive branches are ignored, and listed" {
    printf '#ifdef GPU\n// nvgen: nonsense\nint a(void);\n#endif\nint b(void); // nvgen: mark\n' >a.h
    run -0 nvgen list a.h
    has "$output" "a.h:2: annotation in an inactive #if branch"
    refuses 1 "unknown word" nvgen list -DGPU a.h
}

@test "C labels follow the prefix and the handle types" {
    cat >a.h <<'END'
typedef struct geo_mesh geo_mesh;
typedef struct geo_mesh_view_s *geo_mesh_view_t;
typedef union { int x; } GeoValue;
typedef enum { A } geo_kind;
typedef void *geo_blob;
int geo_mesh_refine(geo_mesh *);
geo_mesh *geo_mesh_new(void);
int geo_mesh_view_size(const geo_mesh *, geo_mesh_view_t *);
int geo_meshes_count(geo_mesh *);
int geo_mesh_count(void);
int GeoValueGet(GeoValue);
int GEO_init(void);
int geometry(void);
int geo_2d(void);
int GEOInit(void);
int geo_kind_name(geo_kind);
int geo_blob_size(geo_blob);
END
    same "$(labels --all --name geo a.h)" "geo::mesh::refine geo::mesh::new geo::mesh_view::size geo::meshes_count \
geo::mesh_count geo::Value::Get geo::init geo::geometry geo::geo_2d geo::GEOInit geo::kind_name geo::blob_size"
    has " $(labels --all sqlite3.h) " " sqlite3::backup::step "
    has " $(labels --all sqlite3.h) " " sqlite3::file_control "
    has " $(labels --all zlib.h) " " zlib::deflate "
}

@test "two functions with one label get a warning" {
    echo 'int geo_go(void); int go(void);' >geo.h
    refuses 0 "geo.h:1:23: warning: 'go' and 'geo_go' share the label geo::go" nvgen gen --all geo.h
}

@test "what a mode cannot wrap is an error if annotated, and has a reason under --all" {
    printf 'static inline int a(void) { return 1; }\nint b(void);\nint c(void) __asm__("b");\n' >a.h
    same "$(listed '.reason // .status' --all a.h)" "inline: use --mode overlay
wrapped
same symbol as b: its calls show as a::b"
    refuses 0 "1 selected but skipped" nvgen gen --all a.h
    sed -i '1s|$| // nvgen: scoped|' a.h
    refuses 1 "a.h:1:19: error: cannot wrap 'a' in link mode (inline" nvgen gen --all a.h
}

@test "selecting nothing is an error that says what to try" {
    echo 'int a(void);' >a.h
    refuses 1 "or pass --all" nvgen gen a.h
    echo '#include "a.h"' >umbrella.h
    refuses 1 "with --root" nvgen gen --all umbrella.h
}

@test "--root brings in included headers, and list names those that nothing includes" {
    mkdir -p include/geo include/geo2
    echo 'int a(void); // nvgen: scoped' >include/geo/a.h
    echo 'int b(void);' >include/geo/b.h
    echo 'int c(void); // nvgen: scoped' >include/geo2/c.h
    printf '#include <stdio.h>\n#include <geo/a.h>\n#include <geo2/c.h>\n' >all.h
    same "$(labels --all --root include/geo -Iinclude all.h)" all::a
    run -0 nvgen list --root include/geo -Iinclude all.h
    has "$output" "include/geo/b.h: under the root, but no FILE includes it"
    has "$output" "include/geo2/c.h:1:23: warning: this file's annotations have no effect"
}

make_libraries() {
    echo 'int inner(void); int unused(void);' >inner.h
    printf '#include <stdio.h>\n#include "inner.h"\nint outer(void);\nint absent(void); // nvgen: scoped\n' >lib.h
    echo 'int inner(void) { return 1; } int outer(void) { return 2; } int unused(void) { return 3; }' >lib.c
    echo 'int inner(void), outer(void); int main(void) { return inner() + outer() - 3; }' >main.c
    cc -fPIC -c lib.c main.c
    cc -shared lib.o -o libshared.so
    ar rc libstatic.a lib.o
}

@test "a library says what counts and what is skipped, in each of its forms" {
    make_libraries
    ar rcT libthin.a lib.o
    echo 'GROUP ( libshared.so AS_NEEDED ( libm.so ) )' >libscript.so
    cc -flto -c lib.c -o lto.o
    gcc-ar rc liblto.a lto.o
    for library in -lshared -lstatic -lthin -lscript -llto -l:libstatic.a --library=libshared.so; do
        same "$(labels --all lib.h -L. $library)" "lib::inner lib::unused lib::outer"
    done
    refuses 0 "'absent' gets no range: the library does not define it" nvgen build --all lib.h -L. -lstatic
    cc main.o @nvgen.out/lib.ldflags libstatic.a -o app
    spy ./app
    same "$(shape)" "lib::inner()lib::outer()"
    refuses 0 "warning: calls that -flto resolves" nvgen gen --all lib.h -L. -llto
}

@test "--used-by keeps what an object, archive or program calls" {
    make_libraries
    ar rc libmain.a main.o
    cc main.o -L. -lshared -o app
    cc -flto -c main.c -o lto.o
    for user in main.o libmain.a app lto.o; do
        same "$(labels --all lib.h inner.h --used-by $user)" "lib::inner lib::outer"
    done
}

@test "--pkg takes the flags and the package's own library" {
    make_libraries
    mkdir 'in c'
    mv ./*.h 'in c'
    echo '#include <math.h>' >>'in c/lib.h'
    printf 'Name: x\nDescription: x\nVersion: 1\nCflags: -I"%s/in c"\nLibs: -L%s -lshared -lm\n' "$PWD" "$PWD" >x.pc
    same "$(PKG_CONFIG_PATH=. labels --all --pkg x lib.h)" "lib::inner lib::unused lib::outer"
}

@test "-p takes the flags of the entry that suits the header, and drops the compiler's own" {
    mkdir include src build
    printf '#if ON == 2\nint a(void);\n#endif\n' >include/a.h
    touch src/a.cu src/other.c
    echo '-I../include' >build/includes.rsp
    cat >build/compile_commands.json <<END
[{"directory": "$PWD/build", "file": "../src/other.c", "arguments": ["gcc", "-DON=1", "-c", "../src/other.c"]},
 {"directory": "$PWD/build", "file": "../src/a.cu",
  "command": "nvcc --options-file includes.rsp -D\"ON=2\" -std=c++17 -gencode arch=compute_80,code=sm_80 -o a.o -c ../src/a.cu"}]
END
    same "$(labels --all -p build include/a.h)" a::a
    nvgen build --all -p build a.h
}

@test "compiler flags reach the parser and the wrappers' compile in each spelling" {
    mkdir sys
    echo 'typedef int number;' >sys/number.h
    echo '#define NAME named' >first.h
    printf '#include <number.h>\n#if A && B && !defined(C)\nnumber NAME(void);\n#endif\n' >a.h
    nvgen build --all -isystem sys -include first.h -D A -DC -UC -std=c99 --cflags '-DB -fno-var-tracking -MD' a.h
    has "$(nm nvgen.out/a.nvgen.o)" __wrap_named
    same "$(labels --all a.h -- -isystem sys -include first.h -DA -DB -Werror -Wall)" a::named
}

@test "headers as people save them give the same result" {
    printf '// nvgen: file name=Geo\n/* M\xc3\xbcller\n * nvgen: unique domain=Gr\xc3\xb6\xc3\x9fe\n */\nint geo_a(void);\n\nint geo_b(void); // nvgen: mark level=user\n' >a.h
    expected=$(nvgen list --json a.h)
    has "$expected" Größe
    mv a.h clean
    for change in "sed s/$/\r/" "tr \n \r" "sed 1s/^/\xef\xbb\xbf/" "iconv -f utf8 -t latin1" "head -c -1" \
        "sed s/\x20/\t/g" "sed s/nvgen:\x20/NVGEN:\xc2\xa0/" "sed s/\x20level/\x20\\\\\nlevel/"; do
        $change <clean >a.h
        run -1 cmp -s clean a.h
        same "$(nvgen list --json a.h)" "$expected"
    done
    for encoding in utf16 utf16le utf16be; do
        iconv -f utf8 -t $encoding clean >a.h
        refuses 1 "UTF-16" nvgen list a.h
    done
}

@test "a comment after one of several declarators is about that one" {
    printf '// nvgen: scoped\nint a(void),\n    b(void), // nvgen: skip\n    c(void);\n' >a.h
    same "$(labels a.h)" "a::a a::c"
}

@test "a library's function that only an inactive branch declares has that reason" {
    has "$(listed 'select(.name == "gzopen64") | .reason' --all zlib.h -lz)" "inactive #if branch"
    has " $(labels --all zlib.h -lz -D_LARGEFILE64_SOURCE) " " zlib::gzopen64 "
}
