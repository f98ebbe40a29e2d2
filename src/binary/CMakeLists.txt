# What src/binary needs beyond its C files.
