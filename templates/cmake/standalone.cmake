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
  if(originals)
    _nvgen_add_support_source(${id})
  endif()
  _nvgen_pass_on(${id})
endfunction()

# NVTX brings much of the C library with it, whose names a source may use for itself, as in a static
# function `link`. So the functions behind the guards get a source of their own, in a language that the
# target has already.
function(_nvgen_add_support_source id)
  set(languages "")
  foreach(source IN LISTS originals)
    get_source_file_property(language "${source}" TARGET_DIRECTORY "${arg_TARGET}" LANGUAGE)
    list(APPEND languages ${language})
  endforeach()
  if("C" IN_LIST languages)
    set(name support.c)
  elseif("CXX" IN_LIST languages)
    set(name support.cpp)
  else()
    return()
  endif()
  string(MAKE_C_IDENTIFIER "${arg_NAME}_NVGEN" prefix)
  set(include "#include \"${arg_NAME}.nvgen.support.h\"\n")
  set(not_empty "typedef int ${prefix}_support;\n") # under NVTX_DISABLE the header has only macros
  file(GENERATE OUTPUT "${out}/${name}" CONTENT "${include}#define ${prefix}_AT_END\n${include}${not_empty}")
  set(names "${out}/${name}")
  if(multi_config)
    list(TRANSFORM CMAKE_CONFIGURATION_TYPES REPLACE ".+" "${CMAKE_CURRENT_BINARY_DIR}/${id}/\\0/${name}" OUTPUT_VARIABLE names)
  endif()
  set_source_files_properties(${names} TARGET_DIRECTORY "${arg_TARGET}" PROPERTIES GENERATED TRUE COMPILE_DEFINITIONS ${prefix}_HERE
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON SKIP_AUTOGEN ON SKIP_LINTING ON CXX_SCAN_FOR_MODULES OFF)
  set_property(TARGET "${arg_TARGET}" APPEND PROPERTY SOURCES "${out}/${name}")
  set_property(TARGET "${arg_TARGET}" APPEND PROPERTY COMPILE_DEFINITIONS ${prefix}_ELSEWHERE)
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
