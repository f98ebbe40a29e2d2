/* The source line of a bytecode, from a class file's line tables. */
#ifndef INQUEST_CLASSFILE_LINES_H
#define INQUEST_CLASSFILE_LINES_H

#include "classfile/bytes.h"

/* 0 if the file is malformed, or has no such method or no table. Also if `code_size` is not 0 and
 * the method's is another: then this is not the class that ran. */
uint32_t class_file_line(span file, const char *name, const char *descriptor, size_t code_size,
                         uint32_t pc);

#endif
