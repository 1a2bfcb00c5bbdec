find_path(BALLAST_OPENCL_INCLUDE CL/cl.h)
if(NOT BALLAST_OPENCL_INCLUDE)
  ballast_skip("the OpenCL back end" "CL/cl.h was not found (Debian: opencl-headers)")
  return()
endif()

ballast_add_backend(opencl)
target_include_directories(ballast_opencl SYSTEM PRIVATE "${BALLAST_OPENCL_INCLUDE}")
