ballast_add_test(cpu_blas openblas_test.cpp rules_test.cpp)
target_link_libraries(cpu_blas PRIVATE conformance_harness)

add_test(NAME cpu_blas_on_six_threads COMMAND cpu_blas --gtest_filter=*InPartsForThreads:*LargeMatrixTimesVector)
set_tests_properties(cpu_blas_on_six_threads PROPERTIES ENVIRONMENT BALLAST_NUM_THREADS=6)

foreach(isa IN ITEMS baseline avx2)
  add_test(NAME cpu_blas_on_${isa} COMMAND cpu_blas --gtest_filter=*TilesOfSmallItems:*Triangles:*ShortRows*:*MatrixTimes*)
  set_tests_properties(cpu_blas_on_${isa} PROPERTIES ENVIRONMENT BALLAST_CPU_ISA=${isa})
endforeach()
