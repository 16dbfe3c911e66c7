# The layers, lowest first. A folder may include only itself and the folders of lower rows.
set(CAIRN_ROWS
    "base"
    "wire config"
    "erasure placement metadata"
    "storage"
    "objects"
    "gateway"
    "cli")
string(REPLACE " " ";" CAIRN_FOLDERS "${CAIRN_ROWS}")

# Sets `result` to the folders that lie below `folder`.
function(cairn_folders_below folder result)
  set(below "")
  foreach(row IN LISTS CAIRN_ROWS)
    string(REPLACE " " ";" row "${row}")
    if(folder IN_LIST row)
      break()
    endif()
    list(APPEND below ${row})
  endforeach()
  set(${result} ${below} PARENT_SCOPE)
endfunction()

# Makes the current folder's sources and stored records the library cairn_<folder>, linked to the arguments.
function(cairn_layer)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  file(GLOB_RECURSE schemas CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.proto)

  cairn_folders_below(${folder} below)
  add_custom_command(
    OUTPUT layers.checked
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} "-DALLOWED=${folder};${below}"
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch layers.checked
    DEPENDS ${sources}
    COMMENT "Checking the includes of ${folder}/"
    VERBATIM)

  foreach(schema IN LISTS schemas)
    string(REGEX REPLACE "\\.proto$" "" stem ${PROJECT_BINARY_DIR}/generated/${schema})
    add_custom_command(
      OUTPUT ${stem}.pb.cc ${stem}.pb.h
      COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}/generated ${schema}
      DEPENDS ${PROJECT_SOURCE_DIR}/${schema})
    set_source_files_properties(${stem}.pb.cc PROPERTIES COMPILE_OPTIONS -w)
    list(APPEND sources ${stem}.pb.cc)
  endforeach()

  add_library(cairn_${folder} STATIC ${sources} layers.checked)
  target_include_directories(cairn_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_include_directories(cairn_${folder} SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(cairn_${folder} ${ARGN})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
