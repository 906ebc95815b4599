#include "multi/mpi/mail.h"

#include <stdlib.h>
#include <string.h>

typedef struct envelope {
    evi_link link;
    MPI_Request request;
    char bytes[];
} envelope;

bool evi_mpi_mail_create(evi_mpi_mail *mail, const evi_mpi_site *site, size_t most_parcel_bytes,
                         evi_error *broken, evi_error *error)
{
    size_t bytes = sizeof(evi_mpi_letter) + most_parcel_bytes;
    *mail = (evi_mpi_mail){.site = site,
                           .broken = broken,
                           .receiving = MPI_REQUEST_NULL,
                           .incoming = calloc(1, bytes),
                           .incoming_bytes = bytes};
    return mail->incoming || evi_fail_host_memory(error);
}

void evi_mpi_mail_release(evi_mpi_mail *mail)
{
    free(mail->incoming);
}

static size_t bytes_before_parcel(const evi_mpi_letter *letter)
{
    return offsetof(evi_mpi_letter, agreement.text) + strlen(letter->agreement.text) + 1;
}

const char *evi_mpi_letter_parcel(const evi_mpi_letter *letter)
{
    return (const char *)letter + bytes_before_parcel(letter);
}

void evi_mpi_mail_send(evi_mpi_mail *mail, int to, const evi_mpi_letter *letter, const char *parcel)
{
    size_t head = bytes_before_parcel(letter), bytes = head + letter->parcel_bytes;
    envelope *sent = malloc(sizeof *sent + bytes);
    if (!sent) {
        evi_error_set_host_memory(mail->broken);
        return;
    }
    memcpy(sent->bytes, letter, head);
    if (parcel)
        memcpy(sent->bytes + head, parcel, letter->parcel_bytes);
    int code = MPI_Isend(sent->bytes, (int)bytes, MPI_BYTE, to, EVI_MPI_CONTROL_TAG, mail->site->mpi,
                         &sent->request);
    if (evi_mpi_check(mail->broken, "MPI_Isend", code))
        evi_list_append(&mail->outgoing, &sent->link);
    else
        free(sent);
}

const evi_mpi_letter *evi_mpi_mail_receive(evi_mpi_mail *mail, int *from)
{
    int arrived = 0;
    MPI_Status status;
    if (mail->receiving == MPI_REQUEST_NULL &&
        !evi_mpi_check(mail->broken, "MPI_Irecv",
                       MPI_Irecv(mail->incoming, (int)mail->incoming_bytes, MPI_BYTE, MPI_ANY_SOURCE,
                                 EVI_MPI_CONTROL_TAG, mail->site->mpi, &mail->receiving)))
        return NULL;
    if (!evi_mpi_check(mail->broken, "MPI_Test", MPI_Test(&mail->receiving, &arrived, &status)) || !arrived)
        return NULL;
    *from = status.MPI_SOURCE;
    return mail->incoming;
}

bool evi_mpi_mail_flush(evi_mpi_mail *mail)
{
    EVI_LIST_EACH (sent, &mail->outgoing, envelope, link) {
        int left = 0;
        if (!evi_mpi_check(mail->broken, "MPI_Test", MPI_Test(&sent->request, &left, MPI_STATUS_IGNORE)) ||
            !left)
            return false;
        evi_list_remove(&mail->outgoing, &sent->link);
        free(sent);
    }
    return true;
}

bool evi_mpi_mail_abandon(evi_mpi_mail *mail)
{
    /* Letters that have not left are let go, since one may be the news of the failure. */
    bool clean = evi_mpi_abandon_requests(&mail->receiving, 1) && evi_mpi_mail_flush(mail);
    EVI_LIST_EACH (sent, &mail->outgoing, envelope, link)
        if (sent->request != MPI_REQUEST_NULL)
            MPI_Request_free(&sent->request);
    return clean;
}
