# The targets spirula::spirula, which is the shared library, and spirula::static.
if(TARGET spirula::spirula)
  return()
endif()
get_filename_component(_spirula_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(spirula::spirula SHARED IMPORTED)
set_target_properties(spirula::spirula PROPERTIES
  IMPORTED_LOCATION "${_spirula_prefix}/lib/libspirula${CMAKE_SHARED_LIBRARY_SUFFIX}"
  INTERFACE_INCLUDE_DIRECTORIES "${_spirula_prefix}/include")

add_library(spirula::static STATIC IMPORTED)
set_target_properties(spirula::static PROPERTIES
  IMPORTED_LOCATION "${_spirula_prefix}/lib/libspirula.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_spirula_prefix}/include"
  INTERFACE_LINK_LIBRARIES "pthread;m;${CMAKE_DL_LIBS}")

unset(_spirula_prefix)
