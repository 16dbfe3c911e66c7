find_package(GTest REQUIRED)

add_custom_target(unit_tests)

# A simulated machine with a server on it, and the main function of the programs that use them.
file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(cairn_test_support STATIC ${support_sources})
target_link_libraries(cairn_test_support PUBLIC cairn_objects GTest::gmock)
set(folders_with_support metadata storage objects simulation)

# One program for each layer's tests, from the folder of the same name, and one for the simulation.
foreach(folder IN LISTS CAIRN_FOLDERS ITEMS simulation)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${folder}_tests ${sources})
  if(folder IN_LIST folders_with_support)
    target_link_libraries(${folder}_tests PRIVATE cairn_test_support)
    # Optimising a unit test takes far longer than running it.
    if(NOT folder STREQUAL simulation)
      target_compile_options(${folder}_tests PRIVATE -O0)
    endif()
  else()
    target_link_libraries(${folder}_tests PRIVATE cairn_${folder} GTest::gmock_main OpenSSL::Crypto)
  endif()
  add_test(NAME ${folder} COMMAND ${folder}_tests)
  add_dependencies(unit_tests ${folder}_tests)
endforeach()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/CMakeLists.txt)
  add_subdirectory(fuzz)
endif()
