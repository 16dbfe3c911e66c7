find_package(GTest REQUIRED)

add_custom_target(unit_tests)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)

# One program for each layer's tests, from the folder of the same name.
foreach(folder IN LISTS CAIRN_FOLDERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_tests ${sources})
    target_link_libraries(${folder}_tests PRIVATE cairn_${folder} GTest::gmock_main OpenSSL::Crypto)
    add_test(NAME ${folder} COMMAND ${folder}_tests)
    add_dependencies(unit_tests ${folder}_tests)
  endif()
endforeach()
