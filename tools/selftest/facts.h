/* The head of the report: what someone needs in order to reproduce a failure. */
#ifndef FACTS_H
#define FACTS_H

/* evcl, the system and the settings. It makes no OpenCL call. */
void print_host_facts(void);

/* The device of the open context. */
void print_device_facts(void);

#endif
