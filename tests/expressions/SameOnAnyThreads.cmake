# Fails unless PROGRAM prints the same with 1, 2 and 7 threads. The count is read once, so each needs a process.
foreach(threads IN ITEMS 1 2 7)
  set(ENV{BALLAST_NUM_THREADS} ${threads})
  execute_process(COMMAND "${PROGRAM}" OUTPUT_VARIABLE printed_${threads} COMMAND_ERROR_IS_FATAL ANY)
  if(printed_1 STREQUAL "" OR NOT printed_${threads} STREQUAL printed_1)
    message(FATAL_ERROR "With 1 thread:\n${printed_1}\nWith ${threads}:\n${printed_${threads}}")
  endif()
endforeach()
