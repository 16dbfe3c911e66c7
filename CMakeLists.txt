cmake_minimum_required(VERSION 3.25)
project(cairn VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "cairn needs clang 19 or later: g++ 12 frees temporaries in co_await expressions twice. "
                      "Run scripts/build, or cmake --preset release.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CAIRN_SANITIZERS "" CACHE STRING "The value of -fsanitize, such as address,undefined")

add_compile_options(-Wall -Wextra -Wshadow -Wimplicit-fallthrough -Werror -Wno-missing-designated-field-initializers
                    -fno-omit-frame-pointer)
add_link_options(-fuse-ld=lld-19)
if(CAIRN_SANITIZERS)
  add_compile_options(-fsanitize=${CAIRN_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${CAIRN_SANITIZERS})
endif()

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

foreach(folder IN LISTS CAIRN_FOLDERS)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
