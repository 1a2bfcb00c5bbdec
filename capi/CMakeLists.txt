ballast_generate(c_thunks "${PROJECT_BINARY_DIR}/generated" thunks.cpp)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)

add_library(ballast SHARED ${sources} "${PROJECT_BINARY_DIR}/generated/thunks.cpp")
add_library(ballast::ballast ALIAS ballast)
target_include_directories(ballast PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(ballast PRIVATE ballast_core)

math(EXPR version_number "${PROJECT_VERSION_MAJOR} * 1000000 + ${PROJECT_VERSION_MINOR} * 1000 + ${PROJECT_VERSION_PATCH}")
set(BALLAST_VERSION_NUMBER ${version_number} PARENT_SCOPE)
set_property(SOURCE src/device_functions.cpp PROPERTY COMPILE_DEFINITIONS BALLAST_VERSION_NUMBER=${version_number})

# The ABI only grows, so the soname never changes. Worker threads and fork handlers make unloading unsafe.
set_target_properties(ballast PROPERTIES SOVERSION 1 LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(ballast PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINKER:-z,nodelete)
if(NOT BALLAST_SANITIZE)
  target_link_options(ballast PRIVATE LINKER:--no-undefined)
endif()

if(BALLAST_TESTS)
  add_subdirectory(examples)
endif()
