add_executable(kernel_cache kernel_cache.cpp)
target_link_libraries(kernel_cache PRIVATE ballast_core GTest::gtest_main)
target_compile_options(kernel_cache PRIVATE -O1)
add_test(NAME kernel_cache COMMAND kernel_cache --gtest_brief=1)
