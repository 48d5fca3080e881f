# STANDALONE: headers that are installed in place of a target's own, and need no nvgen.

# While the ranges are on, the library's own build compiles from an overlay that has the same guards.
function(_nvgen_use_standalone id)
  _nvgen_switch_on_1(${id}::uses "${arg_NAME}")
  if(compiled)
    _nvgen_link("${arg_TARGET}" LINK_LIBRARIES ${id}::uses)
  endif()
  if(compiled AND type MATCHES "STATIC|OBJECT" AND CMAKE_DL_LIBS) # NVTX loads a tool, whatever a user chooses
    set_property(TARGET "${arg_TARGET}" APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${CMAKE_DL_LIBS})
  endif()
  _nvgen_pass_on(${id})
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
