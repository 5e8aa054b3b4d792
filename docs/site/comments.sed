# The headers have plain comments. This marks them for Doxygen: the first as the file's, one after
# code as that code's, and any other as the next declaration's.
1 { s|^/\*|/** @file\n *|; b }
s|^( *)/\* |\1/** |
s|([^ ] +)/\* |\1/**< |
