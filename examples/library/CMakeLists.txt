# A library that is installed, and whose users choose its ranges: see downstream/. Try
#   cmake -B build --install-prefix ~/prefix && cmake --build build && cmake --install build
cmake_minimum_required(VERSION 3.21)
project(primes CXX)
find_package(nvgen REQUIRED)
set(KIND STATIC CACHE STRING "STATIC, SHARED, or INTERFACE for a header-only library")

if(KIND STREQUAL "INTERFACE")
  add_library(primes INTERFACE)
  target_compile_definitions(primes INTERFACE PRIMES_HEADER_ONLY)
else()
  add_library(primes ${KIND} primes.cpp)
  target_include_directories(primes PRIVATE include)
endif()
target_include_directories(primes INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

nvgen_instrument(primes NAME Primes HEADERS include/primes.hpp ROOT include RULES primes.rules
  EXPORT primesTargets)

install(TARGETS primes EXPORT primesTargets)
install(DIRECTORY include/ DESTINATION include)
install(EXPORT primesTargets NAMESPACE primes:: FILE primesConfig.cmake DESTINATION lib/cmake/primes)
