cairn_layer(PUBLIC cairn_base Boost::headers PRIVATE ${ROCKSDB_LIBRARY})
