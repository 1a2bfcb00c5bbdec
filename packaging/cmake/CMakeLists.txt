# What each package holds. A plain `cmake --install` gives the component `c`; the others are asked for by name.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Installs the library in FOLDER, with its private OpenBLAS unless the build took the system's.
function(install_library component folder)
  install(TARGETS ballast LIBRARY DESTINATION "${folder}" NAMELINK_SKIP COMPONENT ${component} ${ARGN})
  get_target_property(openblas ballast_cpu BALLAST_OPENBLAS_FILES)
  get_target_property(notice ballast_cpu BALLAST_OPENBLAS_NOTICE)
  if(openblas)
    install(FILES ${openblas} DESTINATION "${folder}/ballast_libs" COMPONENT ${component} ${ARGN})
    install(FILES ${notice} DESTINATION "${folder}/ballast_libs" RENAME LICENSE-OpenBLAS.txt COMPONENT ${component} ${ARGN})
  endif()
endfunction()

install_library(c "${CMAKE_INSTALL_LIBDIR}")
install(TARGETS ballast EXPORT ballast LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT c
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/capi/include/" TYPE INCLUDE COMPONENT c)

set(config_folder "${CMAKE_INSTALL_LIBDIR}/cmake/ballast")
install(EXPORT ballast FILE ballastConfig.cmake NAMESPACE ballast:: DESTINATION "${config_folder}" COMPONENT c)
# The ABI only grows.
write_basic_package_version_file(ballastConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/ballastConfigVersion.cmake" DESTINATION "${config_folder}" COMPONENT c)

file(RELATIVE_PATH headers_from_libraries "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(ballast.pc.in ballast.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/ballast.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT c)

# The natives of the jar and of the NuGet package.
install_library(natives natives EXCLUDE_FROM_ALL)
if(TARGET ballast_jni)
  install(TARGETS ballast_jni LIBRARY DESTINATION natives COMPONENT jni EXCLUDE_FROM_ALL)
endif()

if(TARGET ballast_python)
  install_library(python ballast EXCLUDE_FROM_ALL)
  install(TARGETS ballast_python_native LIBRARY DESTINATION ballast COMPONENT python EXCLUDE_FROM_ALL)
  get_target_property(modules ballast_python BALLAST_MODULES)
  foreach(module IN LISTS modules)
    cmake_path(RELATIVE_PATH module BASE_DIRECTORY "${PROJECT_BINARY_DIR}/python" OUTPUT_VARIABLE name)
    cmake_path(GET name PARENT_PATH folder)
    install(FILES "${module}" DESTINATION "${folder}" COMPONENT python EXCLUDE_FROM_ALL)
  endforeach()
  get_target_property(pybind11 ballast_python BALLAST_PYBIND11)
  file(GLOB notice "${pybind11}/../../pybind11-*.dist-info/licenses/LICENSE")
  if(notice)
    install(FILES ${notice} DESTINATION ballast RENAME LICENSE-pybind11.txt COMPONENT python EXCLUDE_FROM_ALL)
  endif()
endif()

add_custom_target(ballast_packaged)
foreach(target IN ITEMS ballast ballast_python ballast_java ballast_csharp)
  if(TARGET ${target})
    add_dependencies(ballast_packaged ${target})
  endif()
endforeach()
