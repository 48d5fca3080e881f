# Needs no nvgen. -DBlur_NVTX=ON gives it Blur's ranges.
cmake_minimum_required(VERSION 3.18)
project(app CXX)

find_package(blur REQUIRED)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE blur::blur)
