if(BALLAST_SANITIZE MATCHES thread)
  return() # they have one thread
endif()

# ballast_add_fuzzer(NAME [OPTION...]): with libFuzzer where the build has its coverage, else with seeded.cpp.
function(ballast_add_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE abi_table)
  target_compile_options(fuzz_${name} PRIVATE -O1)
  if(BALLAST_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} -max_total_time=1200 -timeout=120 -max_len=600 ${ARGN})
  else()
    target_sources(fuzz_${name} PRIVATE seeded.cpp)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} -runs=20000 -seed=1 ${ARGN})
  endif()
endfunction()

ballast_add_fuzzer(expressions "-dict=${CMAKE_CURRENT_SOURCE_DIR}/expressions.dict")
ballast_add_fuzzer(calls)
