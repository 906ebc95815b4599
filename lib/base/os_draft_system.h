/* What each system provides to os_draft.c, besides evi_draft_open() and evi_drafts_replace_same_file(). */
#ifndef EVI_OS_DRAFT_SYSTEM_H
#define EVI_OS_DRAFT_SYSTEM_H

#include "base/os_draft.h"

/* Sets draft->file to the stream, or to a new file that goes with the process unless it has a name. */
void evi_draft_open_file(evi_draft *draft);

/* Gives that file a name that lasts, in draft->name. */
bool evi_draft_take_name(evi_draft *draft);

/* Moves the named file, which is closed, over the target. */
bool evi_draft_rename(const evi_draft *draft);

/* Once the name is gone. */
void evi_draft_forget_name(evi_draft *draft);

bool evi_os_write(int file, const evi_piece *pieces, size_t count);

/* Waits until the content is on the disk. */
bool evi_os_sync(int file);

#endif
