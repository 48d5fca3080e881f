# For use once the patch of `nvgen migrate` is applied: installs the headers with their guards.
cmake_minimum_required(VERSION 3.18)
project(blur CXX)

add_library(blur INTERFACE)
target_include_directories(blur INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:include>)

find_package(nvgen REQUIRED)
nvgen_instrument(blur NAME Blur HEADERS include/blur/blur.hpp ROOT include STANDALONE EXPORT blurTargets)

install(TARGETS blur EXPORT blurTargets)
install(DIRECTORY include/ DESTINATION include)
install(EXPORT blurTargets NAMESPACE blur:: FILE blurConfig.cmake DESTINATION lib/cmake/blur)
