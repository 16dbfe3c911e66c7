# spdlog is compiled in: its shared library exports faulty copies of some of fmt's functions.
cairn_layer(
  PUBLIC fmt::fmt PkgConfig::prometheus protobuf::libprotobuf-lite Threads::Threads
  PRIVATE Boost::headers OpenSSL::Crypto PkgConfig::isal spdlog::spdlog_header_only)

# OpenSSL 3 deprecates SHA256_Init and its kin, but their replacements allocate for every digest and cannot go on from a
# given state.
target_compile_definitions(cairn_base PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
