find_library(BALLAST_OPENCL_LOADER OpenCL)
if(NOT TARGET ballast_opencl OR NOT BALLAST_OPENCL_LOADER)
  ballast_skip("the tests of the OpenCL back end" "it was not built, or libOpenCL.so was not found")
  return()
endif()

ballast_add_test(opencl borrowing.cpp process.cpp)
target_include_directories(opencl SYSTEM PRIVATE "${BALLAST_OPENCL_INCLUDE}")
target_link_libraries(opencl PRIVATE "${BALLAST_OPENCL_LOADER}")
