# cmake -Dout=DIR -P edited.cmake -- COMMAND: runs nvgen again if a copy has been edited since, so
# that the edit is kept aside before it is compiled or cleaned away. nvgen's own step cannot depend
# on its outputs.

set(command "")
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE 5 ${last})
  list(APPEND command "${CMAKE_ARGV${index}}")
endforeach()
file(STRINGS "${out}/known" originals ENCODING UTF-8)
foreach(original IN LISTS originals)
  if(NOT "${out}/stamp" IS_NEWER_THAN "${out}/overlay${original}")
    execute_process(COMMAND ${command} COMMAND_ERROR_IS_FATAL ANY)
    file(TOUCH "${out}/stamp")
    break()
  endif()
endforeach()
file(TOUCH "${out}/checked")
