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

if(TARGET ballast_python)
  add_dependencies(ballast_bench ballast_python)
endif()

set(languages "${CMAKE_CURRENT_SOURCE_DIR}/languages")
add_custom_command(
  OUTPUT Routines.java Routines.g.cs
  COMMAND "${CMAKE_COMMAND}" -E env "PYTHONPATH=${PROJECT_SOURCE_DIR}/bindings" "${Python_EXECUTABLE}" -B
          "${languages}/generate.py" .
  DEPENDS "${languages}/generate.py" ${BALLAST_SPEC_FILES}
  VERBATIM)

if(TARGET ballast_java)
  set(jar "${PROJECT_BINARY_DIR}/bindings/java/maven/ballast.jar")
  add_custom_command(
    OUTPUT java/Runner.class
    COMMAND "${Java_JAVAC_EXECUTABLE}" -Xlint:all -Werror -cp "${jar}" -d java "${languages}/Runner.java" Routines.java
    DEPENDS "${languages}/Runner.java" Routines.java
    COMMENT "Building the benchmarks' Java runner"
    VERBATIM)
  add_custom_target(bench_java DEPENDS java/Runner.class)
  add_dependencies(bench_java ballast_java)
  add_dependencies(ballast_bench bench_java)
endif()

if(TARGET ballast_csharp)
  add_custom_command(
    OUTPUT csharp/built
    COMMAND "${BALLAST_DOTNET}" build "${languages}/csharp" --configuration Release --nologo --verbosity quiet
            --disable-build-servers "-p:BallastBuild=${PROJECT_BINARY_DIR}/bindings/csharp"
    COMMAND "${CMAKE_COMMAND}" -E make_directory csharp
    COMMAND "${CMAKE_COMMAND}" -E touch csharp/built
    DEPENDS "${languages}/csharp/Runner.cs" "${languages}/csharp/Ballast.Bench.csproj" Routines.g.cs
            "${PROJECT_BINARY_DIR}/bindings/csharp/built"
    COMMENT "Building the benchmarks' C# runner"
    VERBATIM)
  add_custom_target(bench_csharp DEPENDS csharp/built)
  add_dependencies(bench_csharp ballast_csharp)
  add_dependencies(ballast_bench bench_csharp)
endif()
