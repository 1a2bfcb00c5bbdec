# ballast_generate(TARGET FOLDER FILE...) runs bindings/generator/TARGET.py, which writes each FILE under FOLDER.
file(GLOB BALLAST_SPEC_FILES CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/capi/spec/*"
     "${PROJECT_SOURCE_DIR}/bindings/generator/*.py")
set(BALLAST_GENERATOR "${CMAKE_COMMAND}" -E env "PYTHONPATH=${PROJECT_SOURCE_DIR}/bindings" "${Python_EXECUTABLE}" -B -m
                      generator)

function(ballast_generate target folder)
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE outputs)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${BALLAST_GENERATOR} ${target} "${folder}"
    DEPENDS ${BALLAST_SPEC_FILES}
    COMMENT "Generating ${target}"
    VERBATIM)
endfunction()
