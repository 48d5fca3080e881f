# STANDALONE: headers that are installed in place of a target's own, and need no nvgen.

# In the library's own build, what links the target compiles from the copies while the ranges are on.
function(_nvgen_use_standalone id)
  set(roots ${arg_ROOT})
  if(NOT roots)
    list(TRANSFORM arg_HEADERS REPLACE "/[^/]*$" "" OUTPUT_VARIABLE roots)
  endif()
  get_property(directories TARGET "${arg_TARGET}" PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  _nvgen_paths_in(directories "${directories}")
  set(first "${out}/include")
  foreach(directory IN LISTS directories)
    foreach(root IN LISTS roots)
      cmake_path(IS_PREFIX root "${directory}" NORMALIZE holds)
      if(holds)
        file(RELATIVE_PATH below "${root}" "${directory}")
        list(APPEND first "${out}/include/${below}")
      endif()
    endforeach()
  endforeach()
  # Ninja does not know that the step changes the copies, but it does know of the empty stamp.
  set_target_properties(${id}::uses PROPERTIES
    INTERFACE_COMPILE_OPTIONS "SHELL:-include \"${stamp}\""
    _nvgen_first "${first}")
  _nvgen_switch_on_1(${id}::uses "${arg_NAME}")
  if(compiled)
    _nvgen_link("${arg_TARGET}" LINK_LIBRARIES ${id}::uses)
  endif()
endfunction()

# Where the headers go if the project does not install the originals.
function(_nvgen_standalone_destination result)
  get_property(directories TARGET "${arg_TARGET}" PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  set(destination "${CMAKE_INSTALL_INCLUDEDIR}")
  if(directories MATCHES "\\$<INSTALL_INTERFACE:(\\$<INSTALL_PREFIX>/)?([^$>;]+)")
    set(destination "${CMAKE_MATCH_2}")
  elseif(NOT destination)
    set(destination include)
  endif()
  set(${result} "${destination}" PARENT_SCOPE)
endfunction()
