# The project's compilers, for nvgen.

# nvgen's environment: each compiler as the build calls it.
function(_nvgen_environment result id)
  set(variables "NVGEN_CACHE=${out}/cache")
  set(names CC CXX)
  set(languages C CXX)
  foreach(name each IN ZIP_LISTS names languages)
    set(more "${CMAKE_${each}_COMPILER_ARG1}")
    set(sysroot "${CMAKE_SYSROOT}")
    if(CMAKE_SYSROOT_COMPILE)
      set(sysroot "${CMAKE_SYSROOT_COMPILE}")
    endif()
    set(keys TARGET EXTERNAL_TOOLCHAIN SYSROOT)
    set(values "${CMAKE_${each}_COMPILER_TARGET};${CMAKE_${each}_COMPILER_EXTERNAL_TOOLCHAIN};${sysroot}")
    foreach(key value IN ZIP_LISTS keys values)
      if(value AND CMAKE_${each}_COMPILE_OPTIONS_${key})
        string(APPEND more " ${CMAKE_${each}_COMPILE_OPTIONS_${key}}\"${value}\"")
      endif()
    endforeach()
    if(CMAKE_${each}_COMPILER AND more)
      list(APPEND variables "${name}=\"${CMAKE_${each}_COMPILER}\" ${more}")
    elseif(CMAKE_${each}_COMPILER)
      list(APPEND variables "${name}=${CMAKE_${each}_COMPILER}")
    endif()
  endforeach()
  set(${result} ${variables} "CUDACXX=$<TARGET_PROPERTY:${id}::uses,_nvgen_nvcc>"
    "CUDAHOSTCXX=${CMAKE_CUDA_HOST_COMPILER}" PARENT_SCOPE)
endfunction()

# At the very end, since any directory may enable CUDA.
function(_nvgen_note_cuda id)
  get_property(enabled GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(CUDA IN_LIST enabled)
    set_target_properties(${id}::uses PROPERTIES _nvgen_cuda TRUE _nvgen_nvcc "${CMAKE_CUDA_COMPILER}"
      _nvgen_cuda_flags "${CMAKE_CUDA_FLAGS}")
  endif()
endfunction()
