# OpenBLAS is opened at run time, so the build needs only its header: the wheel's if there is one, else the system's.

find_path(BALLAST_OPENBLAS_WHEEL lib/libscipy_openblas.so PATHS ${BALLAST_WHEEL_FOLDERS} PATH_SUFFIXES scipy_openblas32
          NO_DEFAULT_PATH NO_CACHE)
if(BALLAST_OPENBLAS_WHEEL)
  cmake_path(APPEND BALLAST_OPENBLAS_WHEEL include OUTPUT_VARIABLE openblas_headers)
  cmake_path(APPEND BALLAST_OPENBLAS_WHEEL lib OUTPUT_VARIABLE openblas_folder)
  target_compile_definitions(ballast_cpu PRIVATE BALLAST_OPENBLAS_PREFIXED)
  # A package holds a private copy beside the library. In the build tree it is a link, which programs that contain the
  # core need too.
  foreach(folder IN ITEMS "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
    file(MAKE_DIRECTORY "${folder}")
    file(CREATE_LINK "${openblas_folder}" "${folder}/ballast_libs" SYMBOLIC)
  endforeach()
  # The wheel's notice covers OpenBLAS, LAPACK and the Fortran run-time library that is linked into them.
  file(GLOB notice "${BALLAST_OPENBLAS_WHEEL}/../scipy_openblas32-*.dist-info/licenses/LICENSE.txt")
  if(NOT notice)
    message(FATAL_ERROR "The scipy-openblas32 wheel in ${BALLAST_OPENBLAS_WHEEL} has no licence notice")
  endif()
  file(GLOB libraries "${openblas_folder}/*.so*")
  set_target_properties(ballast_cpu PROPERTIES BALLAST_OPENBLAS_FILES "${libraries}" BALLAST_OPENBLAS_NOTICE "${notice}")
else()
  find_path(openblas_headers openblas_config.h PATH_SUFFIXES openblas openblas-pthread NO_CACHE)
  if(NOT openblas_headers)
    message(FATAL_ERROR "OpenBLAS was not found: install the scipy-openblas32 wheel, or the system's libopenblas-dev")
  endif()
endif()
ballast_include_vendor(ballast_cpu "${openblas_headers}")
