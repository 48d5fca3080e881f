#!/usr/bin/env bats
# nvgen reads each file with the flags that CMake gives the compiler. Every way to give a flag defines a
# macro of its own here, and a function exists only under that macro. So the functions that the compiler
# has made are the answer, and nvgen must have seen the same.
# shellcheck disable=SC2154,SC2016

load support/common
load support/installed

CONDITIONS=(
    'defined '{FLAGS,CONFIG_FLAGS,OTHER_CONFIG,ARGUMENT,UNSPLIT,DIRECTORY,DIRECTORY_OPTION,INSIDE,PASSED_ON}
    'defined '{PROPERTY,SHELL,UNDONE,FOR_C,FOR_CXX,IN_RELEASE,FROM_DEPENDENCY,HIDDEN,MY_SYMBOL,LATE,FORCED,TOOL}
    'defined '{NDEBUG,__OPTIMIZE__,__PIC__,__PIE__,__STRICT_ANSI__,__CHAR_UNSIGNED__,__cplusplus}
    'defined '{OWN,OWN_OPTION,OWN_FLAG,OWN_CONFIG,OWN_LATE}
    '__STDC_VERSION__ == 199901' '__cplusplus == 202002' 'SUM == 3' "SEMICOLON == 59" "DOLLAR == 36" "BRACKET == 91"
    '__has_include(<'{current,relative,system,file_set,own}'.h>)' 'ORDER == 1'
)

# functions PREFIX BODY
functions() {
    echo '#include <order.h>'
    for i in "${!CONDITIONS[@]}"; do
        printf '#if %s\nint %s_%d(int n)%s\n#endif\n' "${CONDITIONS[i]}" "$1" "$i" "$2"
    done
}

write_project() {
    mkdir -p lib/{"sys tem",set,own,first,second} {.,lib}/relative
    touch lib/{current.h,"sys tem/system.h",set/file_set.h,own/own.h}
    echo '#define FORCED' >lib/forced.h
    echo '#define ORDER 1' >lib/first/order.h
    echo '#define ORDER 2' >lib/second/order.h
    functions plain ';' >lib/lib.h
    for source in plain.c own.c as_cxx.c cxx.cpp; do
        functions "${source%.*}" " $LOOP" >lib/$source
    done
    functions namesake " $LOOP" >lib/set/own.c
    cat >lib/CMakeLists.txt <<'END'
set(CMAKE_INCLUDE_CURRENT_DIR ON)
file(WRITE ${CMAKE_BINARY_DIR}/relative/relative.h "")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/relative/relative.h "")
add_definitions("-DUNSPLIT -DUNDONE")
add_compile_definitions(DIRECTORY)
add_compile_options(-DDIRECTORY_OPTION)
add_library(deeper INTERFACE)
target_compile_definitions(deeper INTERFACE FROM_DEPENDENCY)
target_include_directories(deeper SYSTEM INTERFACE "sys tem" second)
add_library(lib SHARED plain.c set/own.c own.c ${MORE})
nvgen_instrument(lib HEADERS lib.h ALL MODE ${MODE})
target_link_libraries(lib PRIVATE deeper)
target_include_directories(lib PRIVATE first)
target_sources(lib PRIVATE FILE_SET HEADERS BASE_DIRS set FILES set/file_set.h)
target_compile_definitions(lib PRIVATE INSIDE "SUM=1 + 2" "SEMICOLON='\;'" "DOLLAR='$'" [[TEXT="a \" b"]]
  $<$<COMPILE_LANGUAGE:C>:FOR_C> $<$<COMPILE_LANGUAGE:CXX>:FOR_CXX> $<$<CONFIG:Release>:IN_RELEASE>
  PUBLIC PASSED_ON TOOL=TOOL-NOTFOUND)
target_compile_options(lib PRIVATE "SHELL:-D SHELL" -UUNDONE -Irelative "SHELL:-include '${CMAKE_CURRENT_SOURCE_DIR}/forced.h'")
target_compile_features(lib PRIVATE cxx_std_20)
set_target_properties(lib PROPERTIES COMPILE_FLAGS "-DPROPERTY -funsigned-char \"-DBRACKET='['\"" DEFINE_SYMBOL MY_SYMBOL
  C_STANDARD 99 C_EXTENSIONS OFF)
set_source_files_properties(own.c PROPERTIES COMPILE_DEFINITIONS "OWN;X=X-NOTFOUND" COMPILE_OPTIONS -DOWN_OPTION
  COMPILE_DEFINITIONS_RELEASE OWN_CONFIG INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}/own)
set_source_files_properties(as_cxx.c PROPERTIES LANGUAGE CXX)
END
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.23)
project(p C CXX)
find_package(nvgen REQUIRED)
string(APPEND CMAKE_C_FLAGS " -DFLAGS")
string(APPEND CMAKE_C_FLAGS_RELEASE " -DCONFIG_FLAGS")
string(APPEND CMAKE_C_FLAGS_DEBUG " -DOTHER_CONFIG")
add_subdirectory(lib)
target_compile_definitions(lib PRIVATE LATE)
set_source_files_properties(lib/own.c DIRECTORY lib PROPERTIES COMPILE_FLAGS "-DOWN_FLAG -DOWN_LATE")
END
}

compiled() {
    nm -CD --defined-only "$1" | grep -oE "\\b${2:-[a-z_]+}_[0-9]+\\b" | sort | paste -sd' '
}

seen() {
    jq -r '.functions[].label | values | sub(".*::"; "")' "$1" | sort -u | paste -sd' '
}

# configure DIRECTORY OPTIONS...
configure() {
    CC='gcc -DARGUMENT' cmake -B "$1" -DCMAKE_BUILD_TYPE=Release "${@:2}" >/dev/null
}

@test "each source and its copy get all that the original is compiled with" {
    mkdir "my project"
    cd "my project"
    write_project
    configure off -G Ninja -DMODE=overlay '-DMORE=as_cxx.c;cxx.cpp' -Dlib_NVTX=OFF
    cmake --build off
    expected=$(compiled off/lib/liblib.so)
    for i in "${!CONDITIONS[@]}"; do
        [[ ${CONDITIONS[i]} =~ OTHER_CONFIG|UNDONE|HIDDEN|PIE ]] || has "$expected " "_$i "
    done
    for generator in "Unix Makefiles" "Ninja Multi-Config"; do
        configure "$generator" -G "$generator" -DMODE=overlay '-DMORE=as_cxx.c;cxx.cpp'
        cmake --build "$generator" --config Release
        same "$(compiled "$(find "$generator" -name liblib.so)")" "$expected"
        same "$(seen "$(find "$generator" -name lib.nvgen.json)")" "$expected"
    done
}

@test "wrappers read the headers as the target's sources do, and running CMake again repeats nothing" {
    write_project
    for generator in Ninja "Unix Makefiles"; do
        configure "$generator" -G "$generator" -DMODE=ship
        cmake --build "$generator"
        same "$(seen "$generator"/lib/nvgen_lib_*/lib.nvgen.json)" "$(compiled "$generator/lib/liblib.so" plain)"
        configure "$generator"
        omits "NVTX ranges" cmake --build "$generator"
        configure "$generator" -DCMAKE_C_FLAGS=-DHIDDEN
        cmake --build "$generator"
        same "$(seen "$generator"/lib/nvgen_lib_*/lib.nvgen.json)" "$(compiled "$generator/lib/liblib.so" plain)"
    done
}

@test "the sources of a unity build get its flags, and not those of a source that stands apart" {
    write_project
    configure build -G Ninja -DMODE=overlay -DCMAKE_UNITY_BUILD=ON
    cmake --build build
    same "$(seen build/lib/nvgen_lib_*/lib.nvgen.json)" "$(compiled build/lib/liblib.so)"
}

@test "a library with no sources is read as its user is compiled" {
    mkdir include
    touch include/order.h
    functions user " $LOOP" >include/lib.h
    echo '#include <lib.h>' >user.c
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(p C)
find_package(nvgen REQUIRED)
set(CMAKE_C_STANDARD 99)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_definitions("-DUNSPLIT -DDIRECTORY")
add_library(lib INTERFACE IMPORTED)
nvgen_instrument(lib HEADERS include/lib.h ALL)
target_include_directories(lib INTERFACE include)
target_compile_definitions(lib INTERFACE PASSED_ON TOOL=TOOL-NOTFOUND)
add_library(user SHARED user.c)
target_link_libraries(user lib)
END
    configure build -G Ninja
    cmake --build build
    same "$(seen build/nvgen_lib_*/lib.nvgen.json)" "$(compiled build/libuser.so)"
}

@test "CUDA's flags, under Make too, and a source whose LANGUAGE is CUDA" {
    need_cuda
    mkdir "in clude"
    touch "in clude"/{lib,order,own}.h
    CONDITIONS=('defined '{FLAGS,HOST,FOR_CXX,FOR_CUDA,__CUDACC__,__CUDACC_EXTENDED_LAMBDA__,OWN} '__has_include(<own.h>)')
    functions cuda " $LOOP" >cuda.cpp
    functions cxx " $LOOP" >cxx.cpp
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
set(CMAKE_CUDA_ARCHITECTURES 80)
project(p CXX CUDA)
find_package(nvgen REQUIRED)
string(APPEND CMAKE_CUDA_FLAGS " -DFLAGS -Xcompiler=-DHOST --extended-lambda")
add_library(lib SHARED cuda.cpp cxx.cpp)
set_source_files_properties(cuda.cpp PROPERTIES LANGUAGE CUDA COMPILE_DEFINITIONS OWN)
target_include_directories(lib PRIVATE "in clude")
target_compile_definitions(lib PRIVATE FOR_$<COMPILE_LANGUAGE>)
nvgen_instrument(lib HEADERS "in clude/lib.h" ALL MODE overlay)
END
    configure build
    cmake --build build
    same "$(seen build/nvgen_lib_*/lib.nvgen.json)" "$(compiled build/liblib.so '(cuda|cxx)')"
}
