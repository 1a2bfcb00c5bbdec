# What ./run bench loads. None of it is in the default build.
add_custom_target(ballast_bench)

function(ballast_bench_module name source)
  add_library(${name} MODULE EXCLUDE_FROM_ALL ${source})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET default)
  add_dependencies(ballast_bench ${name})
endfunction()

ballast_bench_module(bench_repeat repeat.cpp)

find_library(BALLAST_XSMM xsmm)
find_library(BALLAST_XSMM_NO_BLAS xsmmnoblas)
if(BALLAST_XSMM AND BALLAST_XSMM_NO_BLAS)
  ballast_bench_module(bench_xsmm peers/xsmm.cpp)
  target_compile_options(bench_xsmm PRIVATE -fopenmp)
  target_link_libraries(bench_xsmm PRIVATE "${BALLAST_XSMM}" "${BALLAST_XSMM_NO_BLAS}" -fopenmp ${CMAKE_DL_LIBS})
endif()

foreach(binding IN ITEMS ballast_python ballast_java ballast_csharp)
  if(TARGET ${binding})
    add_dependencies(ballast_bench ${binding})
  endif()
endforeach()
