# Given a linked atical* DLL, writes its import library, and a DLL and an import library under the
# older amdcal* name. That DLL only forwards, so both names are one instance.
# cmake -DNM=... -DDLLTOOL=... -DCC=... -DDLL=... -DIMPORTS=... -P dll_names.cmake

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(older_path answer path)
  string(REGEX REPLACE "atical([^/]*)$" "amdcal\\1" path "${path}")
  set(${answer} "${path}" PARENT_SCOPE)
endfunction()

cmake_path(GET DLL STEM name)
older_path(older_name ${name})
older_path(older_dll "${DLL}")
older_path(older_imports "${IMPORTS}")

run(${NM} --defined-only --extern-only ${DLL})
string(REGEX MATCHALL " T _?cal(cl)?[A-Z][A-Za-z0-9@]*" symbols "${output}")
list(TRANSFORM symbols REPLACE " T _?" "")

# On x86 a program asks for calInit@0, and the DLL has calInit. The linker's own import library
# cannot say so.
list(JOIN symbols "\n" lines)
file(WRITE ${name}.def "EXPORTS\n${lines}\n")
run(${DLLTOOL} --kill-at -d ${name}.def -D ${name}.dll -l ${IMPORTS})
run(${DLLTOOL} --kill-at -d ${name}.def -D ${older_name}.dll -l ${older_imports})

list(TRANSFORM symbols REPLACE "^([A-Za-z0-9]+).*" "\\1 = ${name}.\\1")
list(JOIN symbols "\n" lines)
file(WRITE ${older_name}.def "EXPORTS\n${lines}\n")
run(${CC} -shared -nostdlib -s -Wl,--entry=0 ${older_name}.def -o ${older_dll})
