# The adapter takes the system BLAS's soname, so with it preloaded the loader never opens that library at all.
add_library(netlib_adapter MODULE fortran.cpp level1.cpp level2.cpp level3.cpp)
target_link_libraries(netlib_adapter PRIVATE ballast_test_support)
target_compile_options(netlib_adapter PRIVATE -O0)
target_link_options(netlib_adapter PRIVATE LINKER:-soname,libblas.so.3)

find_path(BALLAST_NETLIB_TESTERS xblat3z PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas" NO_DEFAULT_PATH)
if(NOT BALLAST_NETLIB_TESTERS)
  ballast_skip("Netlib's testers" "libblas-test was not found")
  return()
endif()

function(ballast_add_netlib name backend)
  add_test(NAME ${name} COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/run_testers.py"
                                $<TARGET_FILE:netlib_adapter> "${BALLAST_NETLIB_TESTERS}" ${backend} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

ballast_add_netlib(netlib_cpu cpu)
foreach(backend IN ITEMS opencl cuda)
  ballast_add_netlib(netlib_${backend} ${backend} --short)
  ballast_add_netlib(netlib_${backend}_long ${backend})
  set_tests_properties(netlib_${backend}_long PROPERTIES LABELS long)
endforeach()
