find_package(pybind11 CONFIG QUIET HINTS ${BALLAST_WHEEL_FOLDERS} PATH_SUFFIXES pybind11/share/cmake/pybind11)
if(NOT pybind11_FOUND OR NOT TARGET Python::Module)
  ballast_skip("the Python binding" "pybind11 or Python's headers were not found")
  return()
endif()

set(package "${PROJECT_BINARY_DIR}/python/ballast")
ballast_generate(python_native "${CMAKE_CURRENT_BINARY_DIR}" functions.cpp)
ballast_generate(python_stubs "${package}" _native.pyi _routines.py)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
Python_add_library(ballast_python_native MODULE WITH_SOABI ${sources} "${CMAKE_CURRENT_BINARY_DIR}/functions.cpp")
target_include_directories(ballast_python_native PRIVATE native)
target_link_libraries(ballast_python_native PRIVATE ballast)
ballast_include_vendor(ballast_python_native "${pybind11_INCLUDE_DIR}")
target_compile_options(ballast_python_native PRIVATE -O2 -fno-plt)
set_property(SOURCE native/module.cpp PROPERTY COMPILE_DEFINITIONS BALLAST_VERSION_NUMBER=${BALLAST_VERSION_NUMBER})
set_property(SOURCE native/module.cpp PROPERTY COMPILE_OPTIONS -O1)
set_target_properties(ballast_python_native PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}"
                                                       INSTALL_RPATH "$ORIGIN")

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/ballast" ballast/*.py ballast/py.typed)
foreach(module IN LISTS modules)
  add_custom_command(
    OUTPUT "${package}/${module}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/ballast/${module}" "${package}/${module}"
    DEPENDS "ballast/${module}"
    VERBATIM)
endforeach()
list(TRANSFORM modules PREPEND "${package}/")
list(APPEND modules "${package}/_native.pyi" "${package}/_routines.py")
add_custom_target(ballast_python ALL DEPENDS ${modules})
add_dependencies(ballast_python ballast_python_native)
set_target_properties(ballast_python PROPERTIES BALLAST_MODULES "${modules}" BALLAST_PYBIND11 "${pybind11_INCLUDE_DIR}")

if(BALLAST_TESTS)
  set(pytest "${CMAKE_COMMAND}" -E env "PYTHONPATH=${PROJECT_BINARY_DIR}/python" ${BALLAST_PYTEST}
             -o faulthandler_timeout=300 -o faulthandler_exit_on_timeout=true)
  set(tests "${CMAKE_CURRENT_SOURCE_DIR}/tests")
  add_test(NAME python COMMAND ${pytest} -m "not long" "${tests}")
  add_test(NAME python_long COMMAND ${pytest} -m long "${tests}")
  # The stand-in is defined after this folder, and only where CUDA's headers are.
  function(ballast_add_python_standin_test)
    if(TARGET cuda_standin)
      add_test(NAME cuda_standin.python COMMAND "$<TARGET_PROPERTY:cuda_standin,BALLAST_RUNNER>" ${ARGN})
    endif()
  endfunction()
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]] CALL ballast_add_python_standin_test
                            [[${pytest}]] [[${tests}/test_cuda.py]])")
  set_property(TEST python_long PROPERTY LABELS long)
endif()
