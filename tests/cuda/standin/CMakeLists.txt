get_target_property(root ballast_cuda BALLAST_CUDA_ROOT)
find_library(BALLAST_NVRTC NAMES libnvrtc.so.13 libnvrtc.so.12 HINTS "${root}/lib" "${root}/lib64")
if(NOT BALLAST_NVRTC OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  ballast_skip("the CUDA stand-in" "it needs NVRTC and GCC")
  return()
endif()

set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
  set(cache "$ENV{HOME}/.cache")
endif()
set(folder "${PROJECT_BINARY_DIR}/cuda-standin")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cuda_standin SHARED ${sources})
set_target_properties(cuda_standin PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${folder}"
                                              CXX_VISIBILITY_PRESET default)
target_include_directories(cuda_standin PUBLIC . PRIVATE "${PROJECT_SOURCE_DIR}/core")
target_include_directories(cuda_standin SYSTEM PRIVATE "${root}/include")
target_compile_definitions(
  cuda_standin PRIVATE STANDIN_HOST_COMPILER="${CMAKE_CXX_COMPILER}" STANDIN_REAL_NVRTC="${BALLAST_NVRTC}"
                       STANDIN_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}" STANDIN_CACHE="${cache}/ballast-dev/cuda-standin")
# Sanitizers cannot follow its fibers.
target_compile_options(cuda_standin PRIVATE -O1 -fno-sanitize=all -fcf-protection=none)
set_property(SOURCE products.cpp PROPERTY COMPILE_OPTIONS -O3)
target_link_libraries(cuda_standin PRIVATE ${CMAKE_DL_LIBS})
target_link_options(cuda_standin PRIVATE -Wl,-Bsymbolic)

# The one file is also cuBLAS and NVRTC, under each name that they have on some machine.
foreach(name IN ITEMS 13/libcublas.so.13 13/libnvrtc.so.13 12/libcublas.so.12 12/libnvrtc.so.12
                      without-cublas/libnvrtc.so.13)
  get_filename_component(parent "${folder}/${name}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK ../libcuda.so.1 "${folder}/${name}" SYMBOLIC)
endforeach()
# Nothing here loads NVRTC's builtins, so kernels compile only if the back end finds them beside what it took for NVRTC.
get_filename_component(libraries "${BALLAST_NVRTC}" DIRECTORY)
file(GLOB builtins RELATIVE "${libraries}" "${libraries}/libnvrtc-builtins.so.*")
foreach(name IN LISTS builtins)
  file(CREATE_LINK "${libraries}/${name}" "${folder}/${name}" SYMBOLIC)
endforeach()

# Runs a program with the stand-in as its CUDA.
file(CONFIGURE OUTPUT "${folder}/run" @ONLY CONTENT [[#!/bin/sh
folder=$(dirname "$(readlink -f "$0")")
export LD_LIBRARY_PATH="$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" BALLAST_CUDA_PATH="$folder/13"
export BALLAST_TEST_DEVICES=cuda:0 BALLAST_REQUIRE=cuda
exec "$@"
]])
file(CHMOD "${folder}/run" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE)
set_target_properties(cuda_standin PROPERTIES BALLAST_RUNNER "${folder}/run")
