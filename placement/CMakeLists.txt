cairn_layer(PUBLIC cairn_base)
