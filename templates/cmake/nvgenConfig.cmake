# nvgen for CMake: the function nvgen_instrument, and the targets nvgen::nvgen (the program) and
# nvgen::runtime (for code that uses nvgen.h).

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(nvgen_FOUND FALSE)
  set(nvgen_NOT_FOUND_MESSAGE "nvgen needs CMake 3.21 or later")
  return()
endif()

get_filename_component(_nvgen_home "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_nvgen_home "${_nvgen_home}/../../.." ABSOLUTE)
if(NOT EXISTS "${_nvgen_home}/bin/nvgen")
  set(nvgen_FOUND FALSE)
  set(nvgen_NOT_FOUND_MESSAGE
      "${_nvgen_home}/bin/nvgen is missing; keep nvgen's bin, include, lib and share together")
  return()
endif()
set_property(GLOBAL PROPERTY NVGEN_HOME "${_nvgen_home}")

if(NOT TARGET nvgen::runtime)
  add_executable(nvgen::nvgen IMPORTED GLOBAL)
  set_property(TARGET nvgen::nvgen PROPERTY IMPORTED_LOCATION "${_nvgen_home}/bin/nvgen")
  add_library(nvgen::runtime SHARED IMPORTED GLOBAL)
  set_target_properties(nvgen::runtime PROPERTIES
    IMPORTED_LOCATION "${_nvgen_home}/lib/libnvgen.so.3"
    IMPORTED_SONAME libnvgen.so.3
    INTERFACE_INCLUDE_DIRECTORIES "${_nvgen_home}/include")
endif()
unset(_nvgen_home)

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/instrument.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/arguments.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/bases.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/overlay.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/sharing.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/standalone.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/switch.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/export.cmake")
cmake_policy(POP)
