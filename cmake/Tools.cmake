# The tools that every part of the build may use. Vendors' headers and libraries may come as wheels in Python's folder.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c "import sys; print(';'.join(p for p in sys.path if p), end='')"
  OUTPUT_VARIABLE BALLAST_WHEEL_FOLDERS
  COMMAND_ERROR_IS_FATAL ANY)
set(BALLAST_PYTEST "${Python_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider)

find_program(BALLAST_CCACHE ccache)
if(BALLAST_CCACHE)
  # With paths relative to the sources, every clone shares one cache, also the one that pip makes.
  set(CMAKE_C_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1 "${BALLAST_CCACHE}")
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
endif()

# Gives TARGET a vendor's headers. A wheel's are reached through a link in the build tree, since pip installs them in a
# new place for each build, which would defeat the compiler's cache.
function(ballast_include_vendor target folder)
  foreach(wheels IN LISTS BALLAST_WHEEL_FOLDERS)
    cmake_path(IS_PREFIX wheels "${folder}" in_wheel)
    if(in_wheel)
      file(CREATE_LINK "${folder}" "${CMAKE_CURRENT_BINARY_DIR}/vendor" SYMBOLIC)
      set(folder "${CMAKE_CURRENT_BINARY_DIR}/vendor")
      break()
    endif()
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
endfunction()

# Reports a part that cannot be built here.
function(ballast_skip part reason)
  if(BALLAST_REQUIRE_ALL)
    message(FATAL_ERROR "${part} is required, but ${reason}")
  endif()
  message(STATUS "Skipping ${part}: ${reason}")
endfunction()
