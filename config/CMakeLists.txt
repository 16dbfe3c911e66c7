cairn_layer(
  PUBLIC cairn_base
  PRIVATE yaml-cpp)
