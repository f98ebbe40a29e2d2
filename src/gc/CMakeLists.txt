# What src/gc needs beyond its C files.
