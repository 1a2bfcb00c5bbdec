# ballast_add_fault_test(NAME SOURCE...). The time goes into the library, so these are built for a quick compile.
function(ballast_add_fault_test name)
  ballast_add_test(faults_${name} ${ARGN})
  target_link_libraries(faults_${name} PRIVATE abi_table ${CMAKE_DL_LIBS})
  target_compile_options(faults_${name} PRIVATE -O0)
endfunction()

ballast_add_fault_test(runtime threads_test.cpp runtime_test.cpp)
if(BALLAST_SANITIZE MATCHES thread)
  return() # ThreadSanitizer's operator new cannot be replaced
endif()

add_library(fault_sweep OBJECT host_memory.cpp lost_device.cpp sweep.cpp)
target_link_libraries(fault_sweep PUBLIC abi_table)
target_compile_options(fault_sweep PRIVATE -O0)
set_property(SOURCE host_memory.cpp PROPERTY COMPILE_OPTIONS -O1)

ballast_add_fault_test(host_memory host_memory_test.cpp)
target_link_libraries(faults_host_memory PRIVATE fault_sweep)
# Each worker adds its own requests, and so its own points of failure.
set_tests_properties(faults_host_memory PROPERTIES ENVIRONMENT BALLAST_NUM_THREADS=2)

# ballast_add_vendor_faults(NAME COMMAND...) adds the long run, which sweeps every routine.
function(ballast_add_vendor_faults name)
  add_test(NAME ${name}_long COMMAND ${ARGN} --gtest_brief=1 --gtest_filter=*OfEachFunction*)
  set_tests_properties(${name}_long PROPERTIES LABELS long TIMEOUT 3600 ENVIRONMENT BALLAST_TEST_EVERY_ROUTINE=1)
endfunction()

find_library(BALLAST_OPENCL_LOADER OpenCL)
if(TARGET ballast_opencl AND BALLAST_OPENCL_LOADER)
  ballast_add_fault_test(opencl opencl_test.cpp opencl_layer.cpp)
  target_include_directories(faults_opencl SYSTEM PRIVATE "${BALLAST_OPENCL_INCLUDE}")
  target_link_libraries(faults_opencl PRIVATE fault_sweep "${BALLAST_OPENCL_LOADER}")
  target_link_options(faults_opencl PRIVATE LINKER:--no-as-needed LINKER:--export-dynamic)
  ballast_add_vendor_faults(faults_opencl faults_opencl)
endif()

if(TARGET cuda_standin)
  get_target_property(runner cuda_standin BALLAST_RUNNER)
  add_executable(faults_cuda cuda_test.cpp)
  target_link_libraries(faults_cuda PRIVATE fault_sweep abi_table cuda_standin GTest::gtest_main ${CMAKE_DL_LIBS})
  target_compile_options(faults_cuda PRIVATE -O0)
  add_standin_test(faults faults_cuda)
  add_standin_test(arguments abi_arguments --gtest_filter=*/cuda_0)
  add_standin_test(runtime faults_runtime --gtest_filter=Pool.*:Streams.*:Loans.*)
  ballast_add_vendor_faults(cuda_standin.faults "${runner}" $<TARGET_FILE:faults_cuda>)
endif()

if(BALLAST_SANITIZE)
  return() # a sanitizer's own memory, threads and signal handlers would be what the rest measures
endif()

# Each builds a tree of its own with clang. The first also runs both fuzzers for 20 minutes.
foreach(preset IN ITEMS address thread)
  add_test(NAME sanitized_${preset} COMMAND "${CMAKE_COMMAND}" --workflow --preset ${preset}
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(sanitized_${preset} PROPERTIES LABELS long TIMEOUT 7200 RUN_SERIAL ON)
endforeach()

set(broken "${CMAKE_CURRENT_BINARY_DIR}/broken-vendors")
add_library(broken_library MODULE broken_library.c)
set_target_properties(broken_library PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${broken}")
file(MAKE_DIRECTORY "${broken}")
foreach(name IN ITEMS libOpenCL.so.1 libcuda.so.1 libopenblas.so.0)
  file(CREATE_LINK libbroken_library.so "${broken}/${name}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libballast.so.1" "${broken}/libballast.so.1" SYMBOLIC)

ballast_add_fault_test(process guest_test.cpp limits_test.cpp "${PROJECT_SOURCE_DIR}/core/base/control_groups.cpp")
add_dependencies(faults_process broken_library)
target_include_directories(faults_process PRIVATE "${PROJECT_SOURCE_DIR}/core")
target_compile_definitions(faults_process PRIVATE BROKEN_VENDORS="${broken}" $<$<TARGET_EXISTS:ballast_opencl>:HAS_OPENCL>)

add_executable(faults_starved starved.c)
target_include_directories(faults_starved PRIVATE "${PROJECT_SOURCE_DIR}/capi/include")
target_link_libraries(faults_starved PRIVATE ${CMAKE_DL_LIBS} pthread)
add_test(NAME faults_starved COMMAND faults_starved $<TARGET_FILE:ballast>)
