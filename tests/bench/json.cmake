# Checks results.json, from a whole run of calvk bench. A missing member is an error by itself.
file(READ results.json json)
string(JSON device GET "${json}" device)
string(JSON kernels LENGTH "${json}" kernels)
if(NOT device OR NOT kernels EQUAL 16)
  message(FATAL_ERROR "${kernels} kernels on '${device}'")
endif()

foreach(index RANGE 15)
  string(JSON name GET "${json}" kernels ${index} name)
  foreach(member calvk_seconds native_seconds)
    string(JSON seconds GET "${json}" kernels ${index} ${member})
    if(NOT seconds GREATER 0)
      message(FATAL_ERROR "${name} has ${member} = ${seconds}")
    endif()
  endforeach()
endforeach()

# The kernels that have no same-algorithm port follow, and each must have an expert one.
foreach(index RANGE 16 27)
  string(JSON seconds GET "${json}" workloads ${index} expert_addresses seconds)
endforeach()

foreach(member native_geometric_mean expert_native_geometric_mean translation_ms redo_translation_ms
    second_start_ms native_memory_mib)
  string(JSON figure GET "${json}" summary ${member})
endforeach()
