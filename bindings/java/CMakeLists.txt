find_package(SWIG 4.0 QUIET)
find_package(Java 17 QUIET COMPONENTS Development Runtime)
find_program(BALLAST_MAVEN mvn)
if(Java_FOUND)
  file(REAL_PATH "${Java_JAVAC_EXECUTABLE}" javac)
  cmake_path(SET jdk NORMALIZE "${javac}/../..")
endif()
if(NOT SWIG_FOUND OR NOT BALLAST_MAVEN OR NOT EXISTS "${jdk}/include/jni.h")
  ballast_skip("the Java binding" "SWIG, a JDK of version 17 or later, or Maven was not found")
  return()
endif()

file(STRINGS pom.xml pom_version REGEX "^  <version>")
if(NOT pom_version STREQUAL "  <version>${PROJECT_VERSION}</version>")
  message(FATAL_ERROR "bindings/java/pom.xml must have the project's version, ${PROJECT_VERSION}")
endif()

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(output "${CMAKE_CURRENT_BINARY_DIR}/maven")
set(classes ArrayMethods.java BallastException.java Blas.java Calls.java ExprMethods.java)
ballast_generate(java "${generated}/ballast" ${classes})
configure_file(Version.java.in "${generated}/ballast/Version.java")

set(header "${PROJECT_SOURCE_DIR}/capi/include/ballast/ballast.h")
add_custom_command(
  OUTPUT natives.c "${generated}/ballast/Native.java"
  COMMAND "${SWIG_EXECUTABLE}" -java -noproxy -Werror -package ballast "-I${PROJECT_SOURCE_DIR}/capi/include"
          -o natives.c "${CMAKE_CURRENT_SOURCE_DIR}/native/ballast.i"
  COMMAND "${CMAKE_COMMAND}" -E copy Native.java "${generated}/ballast"
  DEPENDS native/ballast.i "${header}"
  COMMENT "Generating the JNI layer"
  VERBATIM)

add_library(ballast_jni MODULE natives.c native/runtime.c)
target_include_directories(ballast_jni PRIVATE native)
target_include_directories(ballast_jni SYSTEM PRIVATE "${jdk}/include" "${jdk}/include/linux")
target_compile_options(ballast_jni PRIVATE -O1 -fno-strict-aliasing -fvisibility=hidden)
target_link_libraries(ballast_jni PRIVATE ballast ${CMAKE_DL_LIBS})
set_target_properties(ballast_jni PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")

# This jar holds no natives: -Dballast.natives names the build's lib folder instead.
if(BALLAST_TESTS)
  set(skip_tests false)
else()
  set(skip_tests true)
endif()
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java examples/*.java)
list(APPEND classes Native.java Version.java)
list(TRANSFORM classes PREPEND "${generated}/ballast/")
add_custom_command(
  OUTPUT "${output}/ballast.jar"
  COMMAND "${CMAKE_COMMAND}" -E env "JAVA_HOME=${jdk}"
          "MAVEN_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC $ENV{MAVEN_OPTS}"
          "${BALLAST_MAVEN}" --batch-mode --quiet --file "${CMAKE_CURRENT_SOURCE_DIR}/pom.xml"
          "-Dballast.generated=${generated}" "-Dballast.output=${output}" -Dmaven.test.skip=${skip_tests} package
  COMMAND "${CMAKE_COMMAND}" -E touch_nocreate "${output}/ballast.jar"
  DEPENDS pom.xml ${sources} ${classes} "${header}"
  COMMENT "Building ballast.jar"
  VERBATIM)
add_custom_target(ballast_java ALL DEPENDS "${output}/ballast.jar")
add_dependencies(ballast_java ballast_jni)

if(BALLAST_TESTS)
  # What -Xcheck:jni finds is only printed, so the output decides too. Its note on signal handlers does not: that comes
  # whenever it looks while a driver is starting, before they are put back.
  function(ballast_add_junit name)
    add_test(NAME ${name}
             COMMAND "${jdk}/bin/java" -Xcheck:jni -XX:TieredStopAtLevel=1 -ea --enable-native-access=ALL-UNNAMED
                     "-Dballast.natives=$<TARGET_FILE_DIR:ballast_jni>" "-Dballast.root=${PROJECT_SOURCE_DIR}"
                     -cp "${output}/ballast.jar:${output}/test-classes:${output}/test-libraries/*"
                     org.junit.platform.console.ConsoleLauncher execute --select-package ballast --fail-if-no-tests
                     --disable-banner --disable-ansi-colors --details=tree --details-theme=ascii ${ARGN})
    set_property(TEST ${name} PROPERTY FAIL_REGULAR_EXPRESSION "WARNING|Warning: Calling|FATAL ERROR")
  endfunction()
  ballast_add_junit(java --exclude-tag long)
  ballast_add_junit(java_long --include-tag long)
  set_property(TEST java_long PROPERTY LABELS long)
endif()
