cairn_layer(
  PUBLIC cairn_base
  PRIVATE Jerasure::Jerasure PkgConfig::isal)
