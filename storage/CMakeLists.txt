cairn_layer(PUBLIC cairn_erasure cairn_metadata cairn_placement PRIVATE PkgConfig::uring)
