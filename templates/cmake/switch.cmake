# Written by nvgen, and needs nothing of it: the option NAME_NVTX of a library with standalone
# headers. Packages from other releases may define these functions too, so their names have a number.

function(_nvgen_switch_on_1 target name)
  string(MAKE_C_IDENTIFIER "${name}_NVTX" macro)
  set(definitions ${macro})
  if(DEFINED ${name}_NVTX_LEVEL)
    if(NOT ${name}_NVTX_LEVEL MATCHES "^[1-4]$")
      message(FATAL_ERROR "${name}_NVTX_LEVEL is 1 (user), 2 (api), 3 (internal) or 4 (all), not '${${name}_NVTX_LEVEL}'")
    endif()
    list(APPEND definitions "${macro}_LEVEL=${${name}_NVTX_LEVEL}")
  endif()
  set_property(TARGET "${target}" APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS ${definitions})
  set_property(TARGET "${target}" APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${CMAKE_DL_LIBS})

  foreach(known IN ITEMS nvtx3::nvtx3-c nvtx3-c CUDA::nvtx3)
    if(TARGET ${known} AND NOT NVTX3_INCLUDE_DIR)
      set_property(TARGET "${target}" APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${known})
      return()
    endif()
  endforeach()
  find_path(NVTX3_INCLUDE_DIR nvtx3/nvToolsExt.h
    HINTS ENV NVTX_INCLUDE ${CUDAToolkit_INCLUDE_DIRS} ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}
    PATHS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include
    DOC "The directory that holds nvtx3/")
  if(NOT EXISTS "${NVTX3_INCLUDE_DIR}/nvtx3/nvToolsExt.h")
    message(FATAL_ERROR "${name}_NVTX is on, but nvtx3/nvToolsExt.h was not found. Pass the directory "
      "that holds nvtx3/ as -DNVTX3_INCLUDE_DIR, or pass -D${name}_NVTX=OFF")
  endif()
  set_property(TARGET "${target}" APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${NVTX3_INCLUDE_DIR}")
endfunction()

function(_nvgen_choose_1 target name)
  if(NOT DEFINED ${name}_NVTX)
    option(${name}_NVTX "Give ${name} NVTX ranges" OFF)
  endif()
  if(${name}_NVTX)
    _nvgen_switch_on_1("${target}" "${name}")
  endif()
endfunction()

# At the end of the directory, so that the project may set the option after find_package.
function(_nvgen_offer_1 target name)
  if(CMAKE_VERSION VERSION_LESS 3.19)
    _nvgen_choose_1("${target}" "${name}")
  else()
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _nvgen_choose_1 [==[${target}]==] [==[${name}]==])")
  endif()
endfunction()
