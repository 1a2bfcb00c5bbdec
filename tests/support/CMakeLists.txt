add_library(ballast_test_support STATIC arrays.cpp devices.cpp handles.cpp numbers.cpp)
target_include_directories(ballast_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(ballast_test_support PUBLIC ballast GTest::gtest)
target_compile_options(ballast_test_support PRIVATE -O1)
