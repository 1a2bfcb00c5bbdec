# Run as a script: writes OUTPUT, a C++ file that holds the text of each of FILES under its name.
set(entries "")
foreach(path IN LISTS FILES)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" text)
  string(APPEND entries "  if (file == \"${name}\") return R\"kernel(${text})kernel\";\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/error.hpp\"
#include \"kernels/sources.hpp\"

std::string_view ballast::kernels::source_text(std::string_view file) {
${entries}  fail(Status::internal, \"there is no kernel source named \", file);
}
")
