#!/usr/bin/env bash
# Prints what nvgen itself costs, and what its wrappers cost a whole program, each beside its peer.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
clang=$("$here/../../.ci/locate" llvm)/bin/clang # of libclang's version, where there is one
[ -x "$clang" ] || clang=clang
cc -O2 "$here/measure.c" -o measure

heading() {
    printf '\n| %s | ms | %s | ratio | MB | %s | ratio |\n|---|--:|--:|--:|--:|--:|--:|\n' "$1" "$2" "$2"
}

# row TITLE ROUNDS COMMAND... -- PEER...
row() {
    ./measure "${@:2}" | awk -v title="$1" '{ printf "| %s | %.4g | %.4g | %.2f | %.0f | %.0f | %.2f |\n", title, $1, $3, $1 / $3, $2, $4, $2 / $4 }'
}

# header LANGUAGE HEADER OPTIONS...
header() {
    echo "#include <$2>" >include.c
    row "$2" 9 "$nvgen" gen --all "${@:2}" -- "$clang" -fsyntax-only -isystem "$nvtx" -x "$1" include.c
}

# library COUNT: a header with that many annotated functions.
library() {
    awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++) printf "// nvgen: scoped\nlong lib_f%d(long a, const char *b);\n", i }'
}

heading 'nvgen gen --all' 'clang -fsyntax-only'
header c sqlite3.h
header c++ yaml-cpp/yaml.h --root /usr/include/yaml-cpp
if [ -e "$nvtx/cublas_v2.h" ]; then
    header c cuda.h
    header c cublas_v2.h -lcublas
fi

heading 'the overlay of Eigen, --all' 'clang -fsyntax-only'
cp -r /usr/include/eigen3/Eigen .
printf '#include <Eigen/Dense>\n#include <Eigen/Sparse>\n' >eigen.hpp
overlay=("$nvgen" gen --mode overlay --all --name Eigen -o eigen --root Eigen eigen.hpp -I. -std=c++17)
parse=("$clang" -fsyntax-only -x c++ -std=c++17 -I. eigen.hpp)
"${overlay[@]}" >/dev/null
# shellcheck disable=SC2016 # the inner shell expands these
row 'after editing one header' 7 sh -c 'echo "// $$" >>Eigen/src/LU/FullPivLU.h && exec "$@"' - "${overlay[@]}" -- "${parse[@]}"
row 'with no change' 7 "${overlay[@]}" -- "${parse[@]}"

# sources DIRECTORY COUNT: a C++ library of that many sources, each with a macro of its own in a database.
sources() {
    mkdir -p "$1/include"
    printf '#include <%s>\n' algorithm map memory sstream string vector >"$1/include/lib.hpp"
    for ((i = 0; i < $2; i++)); do
        awk -v i="$i" 'BEGIN { print "#include <lib.hpp>\nnamespace lib {"
            for (k = 0; k < 10; k++) printf "std::string f%d_%d(std::vector<int> &v) { std::sort(v.begin(), v.end()); std::ostringstream out; for (int n : v) out << n + PART; return out.str(); }\n", i, k
            print "}" }' >"$1/s$i.cpp"
    done
    seq 0 $(($2 - 1)) | jq --arg here "$PWD/$1" '{directory: $here, file: "s\(.).cpp", command: "c++ -std=c++17 -Iinclude -DPART=\(.) -c s\(.).cpp"}' |
        jq -s . >"$1/compile_commands.json"
}

heading 'an overlay of 200 sources with a database' peer
sources many 200
sources few 20
many=("$nvgen" gen --mode overlay --all --name lib -o many.out -p many many/*.cpp)
few=("$nvgen" gen --mode overlay --all --name lib -o few.out -p few few/*.cpp)
# shellcheck disable=SC2016 # the inner shell expands these
edit=(sh -c 'echo "// $$" >>"$0" && exec "$@"')
row 'the first run, against 20 sources' 1 "${many[@]}" -- "${few[@]}"
row 'after editing one source, against 20 sources' 7 "${edit[@]}" many/s7.cpp "${many[@]}" -- "${edit[@]}" few/s7.cpp "${few[@]}"
row 'after editing one source, against clang -fsyntax-only of it' 7 "${edit[@]}" many/s7.cpp "${many[@]}" -- \
    "$clang" -fsyntax-only -std=c++17 -Imany/include -DPART=7 many/s7.cpp

heading 'nvgen gen, 1,000 rules' '5,000 functions'
library 5000 >small.h
library 50000 >large.h
awk 'BEGIN { for (i = 0; i < 1000; i++) printf i % 2 ? "lib_f%d* level=user\n" : "*_f%d color=red\n", i }' >lib.rules
row '50,000 functions' 3 "$nvgen" gen --name lib --rules lib.rules large.h -- "$nvgen" gen --name lib --rules lib.rules small.h

library 1000 >lib.h
if [ -e "$nvtx/nvtx3/nvtx3.hpp" ]; then
    heading 'nvgen build' 'by hand with NVTX3'
    awk 'BEGIN { print "#include <nvtx3/nvtx3.hpp>\nstruct lib { static constexpr const char *name = \"lib\"; };\nextern \"C\" {"
        for (i = 0; i < 1000; i++) printf "long __real_lib_f%d(long, const char *);\nlong __wrap_lib_f%d(long a, const char *b) { NVTX3_FUNC_RANGE_IN(lib); return __real_lib_f%d(a, b); }\n", i, i, i
        print "}" }' >hand.cpp
    row '1,000 functions' 1 "$nvgen" build lib.h -- c++ -O2 -g -fPIC -isystem "$nvtx" -c hand.cpp
    size nvgen.out/lib.nvgen.o hand.o | awk 'NR == 2 { own = $4 } NR == 3 { printf "\nA wrapper takes %d bytes of code and data, and one by hand %d: %.2f times.\n", own / 1000, $4 / 1000, own / $4 }'
fi

heading 'a program, with no tool' unwrapped
library 10000 >many.h
sed -n 's/^\(long.*\);/\1 { return a; }/p' many.h | cc -shared -fPIC -x c - -o libmany.so
echo 'long lib_f7(long, const char *); int main(void) { return lib_f7(0, 0); }' | cc -x c - -x none "$PWD/libmany.so" -o start
"$nvgen" build --quiet --mode preload many.h --cflags '-O0 -g0'
row 'start-up, 10,000 preloaded wrappers' 300 LD_PRELOAD="$PWD/nvgen.out/libmany.nvgen.so" ./start -- ./start

"$nvgen" build --quiet --all -o link sqlite3.h -lsqlite3
"$nvgen" build --quiet --all -o preload --mode preload sqlite3.h -lsqlite3
cc -O2 "$here/inserts.c" -lsqlite3 -o plain
cc -O2 "$here/inserts.c" @link/sqlite3.ldflags -lsqlite3 -o linked
row 'a million rows into sqlite3, link' 15 ./linked 1000000 -- ./plain 1000000
row 'a million rows into sqlite3, preload' 15 LD_PRELOAD="$PWD/preload/libsqlite3.nvgen.so" ./plain 1000000 -- ./plain 1000000

# Times vary by more than 1% here, and counts do not.
count() {
    env "${@:2}" valgrind -q --tool=callgrind --callgrind-out-file=counts "./$1" 100000
    awk '/^summary:/ { print $2 }' counts
}
echo "$(count plain) $(count linked) $(count plain LD_PRELOAD="$PWD/preload/libsqlite3.nvgen.so")" |
    awk '{ printf "\nIn instructions, 100,000 rows take %.4f times as many in link mode, and %.4f in preload mode.\n", $2 / $1, $3 / $1 }'
