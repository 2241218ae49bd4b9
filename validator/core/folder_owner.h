/* Keeps a tool that root runs from leaving files that the service cannot write. */
#ifndef PQ5_VALIDATOR_CORE_FOLDER_OWNER_H
#define PQ5_VALIDATOR_CORE_FOLDER_OWNER_H

/* For root, before it opens a file to write: if the file is missing from another user's folder,
 * creates it as that user. Any failure is left for the open to find. */
void pq5_create_as_folder_owner(const char *path, unsigned mode);

#endif
