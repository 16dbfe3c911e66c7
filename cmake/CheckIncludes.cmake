# Fails when a source under FOLDER includes a project header from outside the folders in ALLOWED.
cmake_minimum_required(VERSION 3.25)

file(GLOB_RECURSE sources ${FOLDER}/*.cpp ${FOLDER}/*.h)
foreach(source IN LISTS sources)
  file(STRINGS ${source} includes REGEX "^#include \"")
  foreach(include IN LISTS includes)
    string(REGEX MATCH "\"([^/\"]*)" _ "${include}")
    if(NOT CMAKE_MATCH_1 IN_LIST ALLOWED)
      message(SEND_ERROR "${source}: ${include} breaks the layers; this folder may include ${ALLOWED}")
    endif()
  endforeach()
endforeach()
