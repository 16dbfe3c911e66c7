cairn_layer(PUBLIC cairn_config cairn_gateway CLI11::CLI11 PRIVATE Boost::json)

add_executable(cairn main.cpp)
target_compile_definitions(cairn PRIVATE CAIRN_VERSION="${PROJECT_VERSION}")
target_link_libraries(cairn PRIVATE cairn_cli)
set_target_properties(cairn PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS cairn)

# The sanitizers bring their own allocator.
if(NOT CAIRN_SANITIZERS)
  target_link_libraries(cairn PRIVATE PkgConfig::jemalloc)
  target_link_options(cairn PRIVATE -Wl,--export-dynamic-symbol=malloc_conf)
endif()
