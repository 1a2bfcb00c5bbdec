find_program(BALLAST_DOTNET dotnet)
if(NOT BALLAST_DOTNET)
  ballast_skip("the C# binding" "dotnet was not found")
  return()
endif()

set(folder "${CMAKE_CURRENT_BINARY_DIR}")
set(generated Enums.g.cs Exceptions.g.cs Native.g.cs Routines.g.cs)
ballast_generate(csharp "${folder}/generated" ${generated})
list(TRANSFORM generated PREPEND "${folder}/generated/")
file(GLOB sources CONFIGURE_DEPENDS Directory.Build.props Ballast/*.cs*)
set(project Ballast)
set(assembly "${folder}/bin/Ballast/release/Ballast.dll")

# The tests' project builds the library too, which saves a start of MSBuild.
if(BALLAST_TESTS)
  set(guides "${PROJECT_SOURCE_DIR}/docs/csharp.md" "${PROJECT_SOURCE_DIR}/README.md")
  add_custom_command(
    OUTPUT "${folder}/Guide.g.cs"
    COMMAND "${Python_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/tests/extract_guide.py" ${guides} Guide.g.cs
    DEPENDS tests/extract_guide.py ${guides}
    VERBATIM)
  file(GLOB tests CONFIGURE_DEPENDS tests/*.cs* examples/*.cs)
  list(APPEND sources ${tests} "${folder}/Guide.g.cs")
  set(project tests)
  set(assembly "${folder}/bin/Ballast.Tests/release/Ballast.Tests.dll")

  add_test(NAME csharp COMMAND "${BALLAST_DOTNET}" "${assembly}")
  add_test(NAME csharp_long COMMAND "${BALLAST_DOTNET}" "${assembly}" --long)
  set_property(TEST csharp_long PROPERTY LABELS long)
  set_property(TEST csharp csharp_long PROPERTY ENVIRONMENT_MODIFICATION
                                                "LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:ballast>")

  add_library(ballast_csharp_old_library MODULE tests/old_library.c)
  set_target_properties(ballast_csharp_old_library PROPERTIES OUTPUT_NAME ballast LIBRARY_OUTPUT_DIRECTORY old)
  add_test(NAME csharp_refuses_an_old_library COMMAND "${BALLAST_DOTNET}" "${assembly}" EveryElementType)
  set_tests_properties(csharp_refuses_an_old_library PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${folder}/old;BALLAST_REQUIRE=cpu"
                       PASS_REGULAR_EXPRESSION "UnavailableException: libballast is version 0.0.7")

  # The stand-in is defined after this folder, and only where CUDA's headers are.
  function(ballast_add_csharp_standin_test)
    if(TARGET cuda_standin)
      add_test(NAME cuda_standin.csharp COMMAND "$<TARGET_PROPERTY:cuda_standin,BALLAST_RUNNER>" ${ARGN} CudaTests)
      set_property(TEST cuda_standin.csharp PROPERTY ENVIRONMENT "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:ballast>")
    endif()
  endfunction()
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]] CALL ballast_add_csharp_standin_test
                            [[${BALLAST_DOTNET}]] [[${assembly}]])")
endif()

add_custom_command(
  OUTPUT "${folder}/built"
  BYPRODUCTS "${assembly}"
  COMMAND "${BALLAST_DOTNET}" build "${CMAKE_CURRENT_SOURCE_DIR}/${project}" --configuration Release --nologo
          --verbosity quiet --disable-build-servers "-p:BallastBuild=${folder}"
  COMMAND "${CMAKE_COMMAND}" -E touch built
  DEPENDS ${sources} ${generated} "${PROJECT_SOURCE_DIR}/CMakeLists.txt"
  COMMENT "Building the C# binding"
  VERBATIM)
add_custom_target(ballast_csharp ALL DEPENDS "${folder}/built")
