# The C blocks of the manual, as one program.
set(guides "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/c.md")
add_custom_command(
  OUTPUT guide.c
  COMMAND "${Python_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/extract_guide.py" ${guides} guide.c
  DEPENDS extract_guide.py ${guides}
  VERBATIM)

foreach(example IN ITEMS five_jobs statistics guide)
  add_executable(${example} ${example}.c)
  target_include_directories(${example} PRIVATE .)
  target_link_libraries(${example} PRIVATE ballast::ballast)
  target_compile_options(${example} PRIVATE -pedantic)
  foreach(device IN ITEMS cpu opencl)
    add_test(NAME c_${example}_${device} COMMAND ${example} ${device})
    if(NOT BALLAST_REQUIRE_ALL)
      set_tests_properties(c_${example}_${device} PROPERTIES SKIP_RETURN_CODE 77)
    endif()
  endforeach()
endforeach()
