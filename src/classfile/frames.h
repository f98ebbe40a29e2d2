/* A method's StackMapTable after editing (JVMS 4.7.4). */
#ifndef INQUEST_CLASSFILE_FRAMES_H
#define INQUEST_CLASSFILE_FRAMES_H

#include "classfile/editor.h"

enum {
    FIRST_VERSION_WITH_FRAMES = 50
};

/* Writes the old frames at their new places, with the editor's added locals in each. */
void frames_write(editor *ed, span old_table, buffer *out);

#endif
