/* Completion for bash. */
#include "packaging/manual/manual.h"

static const char BASH_START[] =
    "# Completion for hfile, made from its tables of commands.\n"
    "\n"
    "# Sets `offers` to the words that may follow a command, or a command's option.\n"
    "_hfile_offers() {\n"
    "    case $1 in\n";

static const char BASH_END[] =
    "    *) return 1 ;;\n"
    "    esac\n"
    "}\n"
    "\n"
    "_hfile() {\n"
    "    local current=$2 previous=$3 command=hfile offers word\n"
    "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
    "        [[ $word != -* ]] && _hfile_offers \"$command $word\" && command+=\" $word\"\n"
    "    done\n"
    "    # bash makes a word of the equals sign in --option=value.\n"
    "    if [[ $previous == = ]]; then\n"
    "        previous=${COMP_WORDS[COMP_CWORD - 2]}=\n"
    "    elif [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then\n"
    "        previous+==\n"
    "    fi\n"
    "    if [[ $previous != -* ]] || ! _hfile_offers \"$command $previous\"; then\n"
    "        _hfile_offers \"$command\"\n"
    "        if [[ $offers == -* && $current != -* ]]; then\n"
    "            compopt -o default\n"
    "            return\n"
    "        fi\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$offers\" -- \"$current\")\n"
    "    [[ ${COMPREPLY[0]-} != *: ]] || compopt -o nospace\n"
    "}\n"
    "\n"
    "complete -F _hfile hfile\n";

/* An option that has no case of its own is followed by a file's name. */
static void append_bash_values(hf_buf *out, const char *path, const cli_option *option)
{
    if (option->kind == CLI_FLAG || manual_takes_a_path(option))
        return;
    hf_buf_printf(out, "    '%s --%s='", path, option->name);
    if (option->kind != CLI_SWITCH)
        hf_buf_printf(out, " | '%s --%s'", path, option->name);
    if (option->letter)
        hf_buf_printf(out, " | '%s -%c'", path, option->letter);
    hf_buf_append_str(out, ") offers='");
    manual_append_choices(out, option, ":");
    hf_buf_append_str(out, "' ;;\n");
}

static void append_bash_cases(hf_buf *out, const manual_entry *entry)
{
    hf_buf offers = {0};
    const cli_command *const *commands = entry->command->subcommands;
    for (const cli_command *const *each = commands; each && *each; each++)
        hf_buf_printf(&offers, "%s ", (*each)->name);
    for (const cli_group *group = entry->groups; !commands && group->options; group++) {
        for (const cli_option *option = group->options; option->name; option++) {
            hf_buf_printf(&offers, "--%s ", option->name);
            append_bash_values(out, entry->path, option);
        }
    }
    hf_buf_printf(out, "    '%s') offers='%s--help%s' ;;\n", entry->path, hf_buf_text(&offers),
                  entry->parent_page ? "" : " --version");
    hf_buf_free(&offers);
}

void manual_append_bash_completion(hf_buf *out, const manual_entry *entries, size_t count)
{
    hf_buf_append_str(out, BASH_START);
    for (size_t i = 0; i < count; i++)
        append_bash_cases(out, &entries[i]);
    hf_buf_append_str(out, BASH_END);
}
