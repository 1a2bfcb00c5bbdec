if(NOT TARGET ballast_cuda)
  return()
endif()
get_target_property(cuda_root ballast_cuda BALLAST_CUDA_ROOT)

# On the machine's own CUDA, and skipped where it has none.
ballast_add_test(cuda_test guest_test.cpp kernels_test.cpp products_test.cpp streams_test.cpp)
target_include_directories(cuda_test SYSTEM PRIVATE "${cuda_root}/include")
target_link_libraries(cuda_test PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(cuda_test PRIVATE -O0)

add_subdirectory(standin)
if(NOT TARGET cuda_standin)
  return()
endif()
get_target_property(runner cuda_standin BALLAST_RUNNER)

# Nothing below runs on a GPU, and every name says so.
function(add_standin_test name program)
  add_test(NAME cuda_standin.${name} COMMAND "${runner}" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${program}" --gtest_brief=1 ${ARGN})
endfunction()

add_standin_test(cuda_test cuda_test)
# With cuda_test, this has NVRTC compile every family of kernels.
add_standin_test(conformance conformance --gtest_filter=FiveJobs.*:*Rules.*)
set_tests_properties(cuda_standin.conformance PROPERTIES ENVIRONMENT "BALLAST_LOG=${CMAKE_CURRENT_BINARY_DIR}/calls.log")
add_standin_test(expressions expressions --gtest_filter=*SumOfSquares*:*Formulas*:*FirstTie*)

add_standin_test(conformance_long conformance --gtest_filter=*/cuda_0-*Rules.*:Largest.*:*AtOrder4096/*)
add_standin_test(expressions_long expressions --gtest_filter=*/cuda_0)
set_tests_properties(cuda_standin.conformance_long cuda_standin.expressions_long PROPERTIES LABELS long TIMEOUT 7200)

add_executable(cuda_standin_test machines_test.cpp strictness_test.cpp)
target_link_libraries(cuda_standin_test PRIVATE ballast_test_support cuda_standin GTest::gtest_main)
target_include_directories(cuda_standin_test PRIVATE "${PROJECT_SOURCE_DIR}/core")
target_include_directories(cuda_standin_test SYSTEM PRIVATE "${cuda_root}/include")
target_compile_options(cuda_standin_test PRIVATE -O0)
add_standin_test(Strictness cuda_standin_test --gtest_filter=Strictness.*)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS machines_test.cpp)
file(STRINGS machines_test.cpp declarations REGEX "^TEST\\(")
list(TRANSFORM declarations REPLACE "^TEST\\((.*), (.*)\\).*" "\\1.\\2" OUTPUT_VARIABLE names)
foreach(name IN LISTS names)
  add_standin_test(${name} cuda_standin_test --gtest_filter=${name})
endforeach()
