/* The recorder JDK's class.txt, line by line. */
#ifndef INQUEST_EXCHANGE_TEXT_CLASSES_IMPORT_H
#define INQUEST_EXCHANGE_TEXT_CLASSES_IMPORT_H

#include "exchange/text/imported_classes.h"

/* Starts as all zero but for `classes`. */
typedef struct classes_import {
    imported_classes *classes;
    inq_class_id open_block;
    uint64_t blocks;
} classes_import;

/* Returns NULL, or what is wrong with the line. */
const char *classes_import_line(classes_import *self, slice line);

#endif
