# What src/report needs beyond its C files.
