ballast_generate(test_table "${CMAKE_CURRENT_BINARY_DIR}" table.cpp)
add_library(abi_table STATIC operands.cpp sample.cpp "${CMAKE_CURRENT_BINARY_DIR}/table.cpp")
target_link_libraries(abi_table PUBLIC ballast_test_support)
target_compile_options(abi_table PRIVATE -O0)

ballast_add_test(abi_arguments arguments_test.cpp mistakes.cpp)
target_link_libraries(abi_arguments PRIVATE abi_table)
target_compile_options(abi_arguments PRIVATE -O0)

if(NOT BALLAST_SANITIZE)
  add_test(NAME abi_is_stable COMMAND "${Python_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/check_stability.py"
                                      $<TARGET_FILE:ballast> --compiler "${CMAKE_C_COMPILER}")
endif()
