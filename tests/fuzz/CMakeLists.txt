if(NOT CAIRN_SANITIZERS MATCHES "fuzzer-no-link")
  return()
endif()

# One libFuzzer program holds every target. To search for longer than the tests do:
#   build-asan/tests/fuzz/fuzzers --target=xml -max_total_time=600 NEW_FOLDER tests/fuzz/seeds/xml
add_executable(fuzzers main.cpp settings.cpp stored.cpp streams.cpp syntax.cpp)
target_link_libraries(fuzzers PRIVATE cairn_cli)
target_link_options(fuzzers PRIVATE -fsanitize=fuzzer)
add_dependencies(unit_tests fuzzers)

# Each gives a target and as many runs as take it about three seconds.
function(cairn_fuzz_test target runs)
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${target}/*)
  list(JOIN seeds "," seeds)
  add_test(NAME fuzz_${target}
           COMMAND fuzzers --target=${target} -seed=1 -runs=${runs} -max_len=2048 -timeout=20 -seed_inputs=${seeds})
  set_tests_properties(fuzz_${target} PROPERTIES LABELS fuzz)
endfunction()

cairn_fuzz_test(aws_chunked 20000)
cairn_fuzz_test(aws_file 80000)
cairn_fuzz_test(byte_range 400000)
cairn_fuzz_test(claims 120000)
cairn_fuzz_test(encodings 200000)
cairn_fuzz_test(http 12000)
cairn_fuzz_test(label 1500)
cairn_fuzz_test(settings 4000)
cairn_fuzz_test(times 400000)
cairn_fuzz_test(units 50000)
cairn_fuzz_test(uri 60000)
cairn_fuzz_test(version_id 400000)
cairn_fuzz_test(xml 70000)
