# The geo example, built by CMake. Try
#   cmake -B build && cmake --build build && nvgen run -- build/app
# and then -DGeo_NVTX=OFF, or -DMODE=overlay for the calls inside the library too.
cmake_minimum_required(VERSION 3.21)
project(geo C)
find_package(nvgen REQUIRED)
set(MODE link CACHE STRING "link or overlay; with BUILD_SHARED_LIBS also preload or ship")

add_library(geo ../geo/geo.c)
target_include_directories(geo PUBLIC ../geo/include)
nvgen_instrument(geo NAME Geo HEADERS ../geo/include/geo.h MODE ${MODE})

add_executable(app ../geo/main.c)
target_link_libraries(app PRIVATE geo)
