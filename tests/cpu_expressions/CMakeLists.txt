ballast_add_test(cpu_expressions bytes_test.cpp edges_test.cpp search_test.cpp shortcuts_test.cpp)
target_link_libraries(cpu_expressions PRIVATE expression_trials)
target_compile_options(cpu_expressions PRIVATE -O0)

# The instruction set and the number of threads are read once, so each needs a process.
foreach(isa IN ITEMS baseline avx2)
  add_test(NAME cpu_expressions_on_${isa} COMMAND cpu_expressions --gtest_brief=1)
  add_test(NAME expressions_on_${isa} COMMAND expressions --gtest_brief=1 --gtest_filter=-*opencl*:*cuda*)
  set_tests_properties(cpu_expressions_on_${isa} expressions_on_${isa}
                       PROPERTIES ENVIRONMENT "BALLAST_CPU_ISA=${isa};BALLAST_NUM_THREADS=3")
endforeach()
