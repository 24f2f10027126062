calvk_add_test(abi abi.c LIBRARIES calvk_headers)

# Each header compiles by itself in the languages of CAL's day.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
set(strict -pedantic -Wall -Wextra -Werror -fsyntax-only -I${PROJECT_SOURCE_DIR}/include)
set(inputs ${headers} ${CMAKE_CURRENT_SOURCE_DIR}/own_declarations.c)
add_test(NAME abi.c89 COMMAND ${CMAKE_C_COMPILER} -std=c89 ${strict} -x c ${inputs})
if(CMAKE_CXX_COMPILER)
  add_test(NAME abi.c++98 COMMAND ${CMAKE_CXX_COMPILER} -std=c++98 ${strict} -x c++ ${inputs})
endif()
