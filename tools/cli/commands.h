/* The subcommands of `evcl`. Each gets the arguments after its name, and returns the exit status. */
#ifndef COMMANDS_H
#define COMMANDS_H

enum {
    EXIT_USAGE = 2
};

int devices_command(int argc, char **argv);
int eval_command(int argc, char **argv);
int info_command(int argc, char **argv);
int selftest_command(int argc, char **argv);
int bench_command(int argc, char **argv);
int tune_command(int argc, char **argv);

#endif
