/* Text files that tools/embed.py has turned into C. A table of them ends with a NULL path. */
#ifndef EVI_EMBEDDED_H
#define EVI_EMBEDDED_H

typedef struct evi_embedded_file {
    const char *path; /* the file's folder and name */
    const unsigned char *text;
} evi_embedded_file;

#endif
