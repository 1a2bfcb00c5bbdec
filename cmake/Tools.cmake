# The tools that every part of the build may use. Vendors' headers and libraries may come as wheels in Python's folder.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c "import sys; print(';'.join(p for p in sys.path if p), end='')"
  OUTPUT_VARIABLE BALLAST_WHEEL_FOLDERS
  COMMAND_ERROR_IS_FATAL ANY)

find_program(BALLAST_CCACHE ccache)
if(BALLAST_CCACHE)
  set(CMAKE_C_COMPILER_LAUNCHER "${BALLAST_CCACHE}")
  set(CMAKE_CXX_COMPILER_LAUNCHER "${BALLAST_CCACHE}")
endif()

# Reports a part that cannot be built here.
function(ballast_skip part reason)
  if(BALLAST_REQUIRE_ALL)
    message(FATAL_ERROR "${part} is required, but ${reason}")
  endif()
  message(STATUS "Skipping ${part}: ${reason}")
endfunction()
