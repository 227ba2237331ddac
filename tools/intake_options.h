/* The options of the commands that bring data into a table. */
#ifndef TOOLS_INTAKE_OPTIONS_H
#define TOOLS_INTAKE_OPTIONS_H

#include "loader/intake.h"
#include "tools/cli.h"

/* For an hf_intake_options, which starts as HF_INTAKE_OPTIONS_DEFAULT. */
extern const cli_option cli_intake_options[];

/* Of an option that will have no effect. */
void cli_warn_of_intake_options(const cli_run *run, const hf_intake_options *options);

#endif
