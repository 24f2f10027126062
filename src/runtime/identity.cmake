# Writes build_identity.h: one hash of the contents of ${files}.
foreach(file ${files})
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 identity ${hashes})
file(WRITE build_identity.h "#define BUILD_IDENTITY \"${identity}\"\n")
