# Every library comes from Debian; scripts/packages.txt names the packages.

find_package(Boost 1.81 REQUIRED COMPONENTS json url)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Protobuf REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)

pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(uring REQUIRED IMPORTED_TARGET liburing)

# RocksDB's own pkg-config file would set the language standard.
find_library(ROCKSDB_LIBRARY rocksdb REQUIRED)

find_library(JERASURE_LIBRARY Jerasure REQUIRED)
find_path(JERASURE_INCLUDE_DIR galois.h PATH_SUFFIXES jerasure REQUIRED)
add_library(Jerasure::Jerasure INTERFACE IMPORTED)
target_include_directories(Jerasure::Jerasure INTERFACE ${JERASURE_INCLUDE_DIR})
target_link_libraries(Jerasure::Jerasure INTERFACE ${JERASURE_LIBRARY})
