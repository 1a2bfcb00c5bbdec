find_package(Threads REQUIRED)

add_library(ballast_core STATIC)
target_include_directories(ballast_core PUBLIC .)
target_link_libraries(ballast_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.cpp backend/*.cpp runtime/*.cpp array/*.cpp expr/*.cpp blas/*.cpp
     kernels/*.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/sources/*)
add_custom_command(
  OUTPUT kernel_sources.cpp
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${kernel_sources}" -DOUTPUT=kernel_sources.cpp -P
          "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS ${kernel_sources} "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  VERBATIM)
target_sources(ballast_core PRIVATE ${sources} kernel_sources.cpp)

# Builds the calling folder as a back end, whose vendor's headers no other code sees.
function(ballast_add_backend name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(ballast_${name} OBJECT ${sources})
  target_include_directories(ballast_${name} PRIVATE "${PROJECT_SOURCE_DIR}/core")
  target_sources(ballast_core PRIVATE $<TARGET_OBJECTS:ballast_${name}>)
  string(TOUPPER ${name} upper)
  set_property(SOURCE "${PROJECT_SOURCE_DIR}/core/runtime/registry.cpp" TARGET_DIRECTORY ballast_core APPEND
               PROPERTY COMPILE_DEFINITIONS BALLAST_HAS_${upper})
endfunction()

add_subdirectory(backends/cpu)
add_subdirectory(backends/cuda)
add_subdirectory(backends/opencl)
