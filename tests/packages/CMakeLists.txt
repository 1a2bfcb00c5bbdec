# Packages are made from the release preset's folder, and only where every part of them was built.
if(NOT PROJECT_BINARY_DIR STREQUAL "${PROJECT_SOURCE_DIR}/build/release" OR NOT BALLAST_REQUIRE_ALL)
  message(STATUS "Skipping the packages' tests: they need the release preset and BALLAST_REQUIRE_ALL")
  return()
endif()

foreach(name IN ITEMS archive wheel jar nuget git)
  add_test(NAME package_${name} COMMAND ${BALLAST_PYTEST} "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_property(TEST package_${name} PROPERTY ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/packaging")
endforeach()
set_property(TEST package_git PROPERTY LABELS long)
