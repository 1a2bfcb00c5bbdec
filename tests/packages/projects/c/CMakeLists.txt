cmake_minimum_required(VERSION 3.16)
project(user LANGUAGES C)
find_package(ballast ${WANTED} EXACT REQUIRED)

foreach(program IN ITEMS five_jobs large_product)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE ballast::ballast)
endforeach()
