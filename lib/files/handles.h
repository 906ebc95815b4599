/* The application's open files. Its pointer to one is only a number, so a stale one is an error. */
#ifndef EVI_FILE_HANDLES_H
#define EVI_FILE_HANDLES_H

#include "files/file.h"

/* The file, for this thread alone until it leaves; NULL after an error. */
evi_file *evi_file_enter(const evcl_file *token, evi_error *error);

/* NULL is ignored. */
void evi_file_leave(evi_file *file);

#endif
