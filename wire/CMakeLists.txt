cairn_layer(PUBLIC cairn_base Boost::headers OpenSSL::Crypto PRIVATE Boost::url OpenSSL::SSL pugixml::pugixml)
