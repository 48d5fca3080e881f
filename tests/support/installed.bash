# For suites that use an nvgen that was installed, and then moved to a path with a space.
# shellcheck shell=bash disable=SC2154

setup_file() {
    make -s -C "$ROOT" -o all install BUILD="$BUILD" DESTDIR="$BATS_FILE_TMPDIR/stage" PREFIX=/opt/first
    export HOME_OF_NVGEN="$BATS_FILE_TMPDIR/moved here"
    mv "$BATS_FILE_TMPDIR/stage/opt/first" "$HOME_OF_NVGEN"
}

WITHOUT_NVGEN=${PATH//"$BUILD/bin:"/}
PATH=$HOME_OF_NVGEN/bin:$WITHOUT_NVGEN

# has_no_trace FILE...
has_no_trace() {
    local tables
    tables=$(nm "$@" && readelf -d "$@")
    lacks "${tables//"$PWD"/}" nvgen
}

# build SOURCE DIRECTORY OPTIONS...: twice, and the second time nothing is done.
build() {
    cmake -S "$1" -B "$2" "${@:3}" >/dev/null
    rebuild "$2"
}

rebuild() {
    local again
    cmake --build "$1" -j4
    again=$(cmake --build "$1")
    prints "" awk '/Generating|Building|Linking/' <<<"$again"
}
