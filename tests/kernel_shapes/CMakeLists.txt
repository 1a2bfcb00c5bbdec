if(NOT TARGET ballast_opencl)
  return()
endif()

add_executable(kernel_shapes kernel_shapes.cpp probe.cpp reshaped_device.cpp)
target_link_libraries(kernel_shapes PRIVATE ballast_core GTest::gtest_main)
target_include_directories(kernel_shapes SYSTEM PRIVATE "${BALLAST_OPENCL_INCLUDE}")
target_compile_options(kernel_shapes PRIVATE -O1)
add_test(NAME kernel_shapes COMMAND kernel_shapes --gtest_brief=1 --gtest_filter=*/cpu)

# Oclgrind exits with 0 whatever it finds, and says it on standard error.
find_program(BALLAST_OCLGRIND oclgrind)
if(BALLAST_OCLGRIND AND NOT BALLAST_SANITIZE)
  add_test(NAME kernel_shapes_oclgrind COMMAND "${BALLAST_OCLGRIND}" --data-races --uniform-writes --check-api
                                               --local-mem-size 262144 $<TARGET_FILE:kernel_shapes> --gtest_brief=1
                                               --gtest_filter=-*Long*)
  set_tests_properties(kernel_shapes_oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel: |Oclgrind|OCLGRIND")
endif()

add_executable(blas_shapes blas_shapes.cpp reshaped_device.cpp)
target_link_libraries(blas_shapes PRIVATE ballast_core GTest::gtest_main)
target_include_directories(blas_shapes SYSTEM PRIVATE "${BALLAST_OPENCL_INCLUDE}")
target_compile_options(blas_shapes PRIVATE -O1)
add_test(NAME blas_shapes COMMAND blas_shapes --gtest_brief=1 --gtest_filter=*Long*)
if(BALLAST_OCLGRIND AND NOT BALLAST_SANITIZE)
  add_test(NAME blas_shapes_oclgrind COMMAND "${BALLAST_OCLGRIND}" --data-races --uniform-writes --check-api
                                             $<TARGET_FILE:blas_shapes> --gtest_brief=1 --gtest_filter=-*Long*)
  set_tests_properties(blas_shapes_oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel: |Oclgrind|OCLGRIND")
endif()
