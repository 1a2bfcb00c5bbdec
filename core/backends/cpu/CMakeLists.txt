ballast_add_backend(cpu)

# Each *.isa.cpp is compiled once an instruction set: see isa.hpp. The back end's own target holds the baseline.
file(GLOB_RECURSE isa_sources CONFIGURE_DEPENDS *.isa.cpp)
set(isa_options -fno-math-errno -fno-trapping-math -fopenmp-simd)
if(NOT BALLAST_SANITIZE)
  list(PREPEND isa_options -O3)
endif()
set_source_files_properties(${isa_sources} PROPERTIES COMPILE_OPTIONS "${isa_options}")
# These have loops of a few instructions, which are a fifth slower where they straddle a cache line.
file(GLOB short_loops CONFIGURE_DEPENDS expressions/*.isa.cpp)
set_property(SOURCE ${short_loops} APPEND PROPERTY COMPILE_OPTIONS -falign-loops=64)
# Tiles need every vector register, where GCC would park integers.
set_property(SOURCE blas/product.isa.cpp APPEND PROPERTY COMPILE_OPTIONS
             $<$<CXX_COMPILER_ID:GNU>:-mtune-ctrl=^inter_unit_moves_to_vec$<COMMA>^inter_unit_moves_from_vec>)

function(ballast_add_isa name)
  add_library(ballast_cpu_${name} OBJECT ${isa_sources})
  target_include_directories(ballast_cpu_${name} PRIVATE "${PROJECT_SOURCE_DIR}/core")
  target_compile_definitions(ballast_cpu_${name} PRIVATE BALLAST_ISA=${name})
  # Without weak symbols an object keeps its copies of inline functions to itself, so the linker cannot hand one with
  # wide instructions to baseline code. GCC then warns of each inline constant; the baseline gives the real warnings.
  target_compile_options(ballast_cpu_${name} PRIVATE -fno-weak -w ${ARGN})
  target_sources(ballast_core PRIVATE $<TARGET_OBJECTS:ballast_cpu_${name}>)
endfunction()

# Only GCC has -fno-weak.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  message(STATUS "The CPU back end will use baseline x86-64 only: AVX2 and AVX-512 need GCC")
  target_compile_definitions(ballast_cpu PRIVATE BALLAST_BASELINE_ONLY)
else()
  ballast_add_isa(avx2 -march=x86-64-v3)
  ballast_add_isa(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()

include(blas/OpenBLAS.cmake)
