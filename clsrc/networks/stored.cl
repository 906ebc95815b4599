/* Template: the type that an element has in memory. */

typedef STORED stored_t;
