cairn_layer(PUBLIC cairn_storage)
