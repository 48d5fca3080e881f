# Needs no nvgen. -DHeat_NVTX=ON gives it the ranges of Heat's templates.
cmake_minimum_required(VERSION 3.21)
project(app CXX)

find_package(heat REQUIRED)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE heat::solver)
