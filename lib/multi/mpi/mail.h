/* The small messages by which ranks steer their calls. Those from one rank to another arrive in order. */
#ifndef EVI_MPI_MAIL_H
#define EVI_MPI_MAIL_H

#include "multi/mpi/call.h"
#include "multi/mpi/site.h"

typedef enum evi_mpi_letter_kind {
    EVI_MPI_VOTES,   /* of a rank and all below it */
    EVI_MPI_VERDICT, /* the votes of all */
    EVI_MPI_LEAVING, /* the sender will make no more calls than `sequences` counts */
    EVI_MPI_GONE,    /* its last letter */
    EVI_MPI_BROKEN   /* it cannot go on */
} evi_mpi_letter_kind;

/* Topics are as the addressee sees them. Its parcel travels right after the end of its text. */
typedef struct evi_mpi_letter {
    evi_mpi_letter_kind kind;
    evi_mpi_topic topic;
    uint64_t sequences[EVI_MPI_TOPICS];
    size_t parcel_bytes;
    evi_mpi_agreement agreement;
} evi_mpi_letter;

typedef struct evi_mpi_mail {
    const evi_mpi_site *site;
    evi_error *broken;
    evi_list outgoing;
    MPI_Request receiving;
    evi_mpi_letter *incoming;
    size_t incoming_bytes;
} evi_mpi_mail;

/* Release it even after a failure. */
bool evi_mpi_mail_create(evi_mpi_mail *mail, const evi_mpi_site *site, size_t most_parcel_bytes,
                         evi_error *broken, evi_error *error);
void evi_mpi_mail_release(evi_mpi_mail *mail);

/* It copies the letter, and the letter's count of bytes from `parcel`. */
void evi_mpi_mail_send(evi_mpi_mail *mail, int to, const evi_mpi_letter *letter, const char *parcel);

/* The next letter, valid until the next call, or NULL. Only after NULL is a receive left posted. */
const evi_mpi_letter *evi_mpi_mail_receive(evi_mpi_mail *mail, int *from);

/* Of a letter that was received. */
const char *evi_mpi_letter_parcel(const evi_mpi_letter *letter);

/* Forgets the letters that have left. True if all have. */
bool evi_mpi_mail_flush(evi_mpi_mail *mail);

/* Stops after a failure of MPI, and returns as evi_mpi_abandon_requests(). */
bool evi_mpi_mail_abandon(evi_mpi_mail *mail);

#endif
