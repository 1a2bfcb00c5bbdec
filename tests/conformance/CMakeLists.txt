add_library(conformance_harness STATIC case.cpp examples.cpp families.cpp kernel_log.cpp operand.cpp oracle.cpp
                                       placement.cpp routine.cpp sampler.cpp trial.cpp)
target_link_libraries(conformance_harness PUBLIC ballast_test_support)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(conformance ${tests})
target_link_libraries(conformance PRIVATE conformance_harness GTest::gtest_main)
# The time goes into the harness, so these are built for a quick compile.
target_compile_options(conformance PRIVATE -O0)

# ballast_add_conformance(NAME FILTER [VARIABLE=VALUE...])
function(ballast_add_conformance name filter)
  add_test(NAME conformance_${name} COMMAND conformance --gtest_filter=${filter})
  set_tests_properties(conformance_${name} PROPERTIES ENVIRONMENT "${ARGN}" SKIP_REGULAR_EXPRESSION "${all_skipped}")
endfunction()

set(slow "*AtOrder4096/*:*IndexPast31Bits/*:Largest.*")
ballast_add_conformance(cpu "-${slow}:*Rules.*" BALLAST_TEST_DEVICES=cpu)
foreach(isa IN ITEMS baseline avx2)
  ballast_add_conformance(cpu_${isa} "Routines.*:Known*:SameBits.*-${slow}"
                          BALLAST_TEST_DEVICES=cpu BALLAST_CPU_ISA=${isa} BALLAST_TEST_EFFORT=25)
endforeach()
foreach(backend IN ITEMS opencl cuda)
  ballast_add_conformance(${backend} "*/${backend}*-${slow}:*Rules.*")
endforeach()

set(log "BALLAST_LOG=${CMAKE_CURRENT_BINARY_DIR}")
ballast_add_conformance(rules "*Rules.*:LargeOffsets.VendorSizedProducts/cpu" "${log}/rules.log")

# Where OpenCL runs on a processor, only this tuning reaches CLBlast and the kernels' shapes for GPUs.
ballast_add_conformance(opencl_tuned_for_gpu "*Rules.*/opencl*:Largest.ComplexProducts/opencl*"
                        BALLAST_OPENCL_TUNING=gpu "${log}/tuned.log")

ballast_add_conformance(long "Routines.*:${slow}" BALLAST_TEST_EFFORT=1000 "${log}/long.log")
ballast_add_conformance(long_tuned_for_gpu "*/opencl*" BALLAST_OPENCL_TUNING=gpu "${log}/long_tuned.log")
set_tests_properties(conformance_long conformance_long_tuned_for_gpu PROPERTIES LABELS long TIMEOUT 7200)
