add_library(expression_trials STATIC calls.cpp number.cpp random_expression.cpp trial.cpp)
target_link_libraries(expression_trials PUBLIC ballast_test_support)
target_compile_options(expression_trials PRIVATE -O1)

ballast_add_test(expressions devices_test.cpp language_test.cpp laws_test.cpp messages_test.cpp operands_test.cpp)
target_link_libraries(expressions PRIVATE expression_trials)
target_compile_options(expressions PRIVATE -O0)

add_test(NAME expressions_more_seeds COMMAND expressions --gtest_also_run_disabled_tests
                                             --gtest_filter=*MoreRandomCalls*)
set_tests_properties(expressions_more_seeds PROPERTIES LABELS long)

add_executable(expression_digests digests.cpp)
target_link_libraries(expression_digests PRIVATE expression_trials)
add_test(NAME expressions_on_any_threads COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:expression_digests>" -P
                                                 "${CMAKE_CURRENT_SOURCE_DIR}/SameOnAnyThreads.cmake")

add_executable(program_cache cache_test.cpp)
target_link_libraries(program_cache PRIVATE ballast_core GTest::gtest_main)
add_test(NAME program_cache COMMAND program_cache --gtest_brief=1)
