# Nothing here is about nvgen. The ranges are on where it is found; -DPrimes_NVTX=OFF needs none.
#   cmake -B build -DCMAKE_PREFIX_PATH=~/prefix && cmake --build build && nvgen run -- build/app
cmake_minimum_required(VERSION 3.21)
project(downstream CXX)
find_package(primes REQUIRED)

add_executable(app main.cpp)
target_link_libraries(app PRIVATE primes::primes)
