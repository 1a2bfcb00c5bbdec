find_package(GTest CONFIG)
if(NOT GTest_FOUND)
  ballast_skip("the tests" "GoogleTest was not found")
  return()
endif()

# The end of a report in which every test was skipped. A brief report would end like this after failures too.
set(all_skipped "PASSED  . 0 tests.\n(. +SKIPPED[^\n]*\n)+$")

# ballast_add_test(NAME SOURCE...) builds the GoogleTest program NAME on the C ABI, and registers it with CTest.
function(ballast_add_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ballast GTest::gtest_main $<TARGET_NAME_IF_EXISTS:ballast_test_support>)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_options(${name} PRIVATE -O1)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "${all_skipped}")
endfunction()

add_test(NAME header_is_current COMMAND ${BALLAST_GENERATOR} c_header "${PROJECT_SOURCE_DIR}/capi/include" --check)
add_test(NAME reference_is_current COMMAND ${BALLAST_GENERATOR} reference "${PROJECT_SOURCE_DIR}/docs" --check)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
