cairn_layer(PUBLIC cairn_objects cairn_wire PRIVATE Boost::json)
