cairn_layer(
  PUBLIC fmt::fmt PkgConfig::prometheus protobuf::libprotobuf-lite Threads::Threads
  PRIVATE Boost::headers OpenSSL::Crypto PkgConfig::isal spdlog::spdlog)
