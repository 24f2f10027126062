# Writes the manual page from the tool's own help: cmake -DTOOL=... -DOUTPUT=... -P manual.cmake

function(ask_tool answer)
  execute_process(COMMAND ${TOOL} ${ARGN} OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  set(${answer} "${text}" PARENT_SCOPE)
endfunction()

# A line indented by two holds a term, up to the next two blanks. Deeper lines go on describing it.
function(to_roff variable)
  string(REPLACE "\\" "\\e" text "\n${${variable}}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\n( *)([.'])" "\n\\1\\\\&\\2" text "${text}")
  string(REGEX REPLACE "\n\n+" "\n.PP\n" text "${text}")
  string(REGEX REPLACE "\nUsage: ([^\n]*)" "\n\\\\fB\\1\\\\fR\n.PP" text "${text}")
  string(REGEX REPLACE "\n      (\\\\-\\\\-)" "\n  \\1" text "${text}")
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*) *" "\n.TP\n\\\\fB\\1\\\\fR\n" text "${text}")
  string(REGEX REPLACE "\n[ \n]+" "\n" text "${text}")
  string(REPLACE "\n.PP\n.PP" "\n.PP" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

ask_tool(version --version)
ask_tool(overview --help)
string(REGEX MATCH "^(.*)\n\nCommands:\n(.*)\n\nOptions:\n(.*)\n\nEnvironment:\n(.*)$" _ "${overview}")
set(synopsis "${CMAKE_MATCH_1}")
set(summaries "${CMAKE_MATCH_2}")
set(options "${CMAKE_MATCH_3}")
set(environment "${CMAKE_MATCH_4}")

string(REGEX MATCHALL "\n  [a-z]+" names "\n${summaries}")
list(TRANSFORM names STRIP)
foreach(name ${names})
  ask_tool(help ${name} --help)
  to_roff(help)
  string(APPEND commands "\n.SS ${name}${help}")
endforeach()

foreach(part synopsis summaries options environment)
  to_roff(${part})
endforeach()
file(WRITE ${OUTPUT} ".TH CALVK 1 \"\" \"${version}\"
.SH NAME
calvk \\- run programs written for AMD's CAL on any Vulkan GPU
.SH SYNOPSIS${synopsis}${summaries}
.SH OPTIONS${options}
.SH COMMANDS${commands}
.SH ENVIRONMENT${environment}
")
