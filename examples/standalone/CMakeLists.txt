# A library with two targets and hand-written ranges. docs/shipping.md gives it nvgen's instead.
cmake_minimum_required(VERSION 3.21)
project(heat CXX)

add_library(field src/field.cpp)
target_include_directories(field PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                        $<INSTALL_INTERFACE:include>)
add_library(solver src/solver.cpp)
target_link_libraries(solver PUBLIC field)

install(TARGETS field solver EXPORT heatTargets)
install(DIRECTORY include/ DESTINATION include)
install(EXPORT heatTargets NAMESPACE heat:: FILE heatConfig.cmake DESTINATION lib/cmake/heat)
