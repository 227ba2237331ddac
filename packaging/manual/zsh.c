/* Completion for zsh. */
#include "packaging/manual/manual.h"

static const char ZSH_START[] = "#compdef hfile\n"
                                "# Made from hfile's tables of commands.\n"
                                "\n"
                                "# No space follows a choice that ends in a colon.\n"
                                "_hfile_choices() {\n"
                                "    compadd \"$expl[@]\" -S '' -- ${(M)@:#*:}\n"
                                "    compadd \"$expl[@]\" -- ${@:#*:}\n"
                                "    ((compstate[nmatches]))\n"
                                "}\n";

/* For use within single quotes. Each of `special` gets a backslash. */
static void append_zsh_text(hf_buf *out, const char *text, const char *special)
{
    for (const char *at = text; *at; at++) {
        if (*at == '\'')
            hf_buf_append_str(out, "'\\''");
        else
            hf_buf_printf(out, "%s%c", strchr(special, *at) ? "\\" : "", *at);
    }
}

static void append_zsh_commands(hf_buf *out, const manual_entry *entry)
{
    hf_buf_append_str(out, "    local -a commands=(\n");
    for (const cli_command *const *each = entry->command->subcommands; *each; each++) {
        hf_buf_printf(out, "        '%s:", (*each)->name);
        append_zsh_text(out, (*each)->summary, "\\");
        hf_buf_append_str(out, "'\n");
    }
    hf_buf_printf(out,
                  "    )\n"
                  "    if ((CURRENT == 2)); then\n"
                  "        _describe command commands\n"
                  "    else\n"
                  "        shift words\n"
                  "        ((CURRENT--))\n"
                  "        local next=_%s-$words[1]\n"
                  "        functions -- $next >/dev/null && $next\n"
                  "    fi\n",
                  entry->page);
}

/* One of _arguments' specifications, for the option's letter or its name. */
static void append_zsh_option(hf_buf *out, const cli_option *option, bool by_letter)
{
    bool has_value = option->kind != CLI_FLAG;
    hf_buf_printf(out, "        '%s-", option->kind == CLI_LIST ? "*" : "");
    if (by_letter)
        hf_buf_printf(out, "%c%s[", option->letter, has_value ? "+" : "");
    else
        hf_buf_printf(out, "-%s%s%s[", option->name, has_value ? "=" : "",
                      option->kind == CLI_SWITCH ? "-" : "");
    append_zsh_text(out, option->help, "\\[]");
    hf_buf_append_byte(out, ']');
    if (has_value) {
        hf_buf_append_str(out, option->kind == CLI_SWITCH ? "::" : ":");
        append_zsh_text(out, option->value_name ? option->value_name : option->name, "\\:");
        hf_buf_append_str(out, manual_takes_a_path(option) ? ":_files" : ":");
    }
    if (option->choices) {
        hf_buf_append_str(out, "{_hfile_choices");
        manual_append_choices(out, option, "\\:");
        hf_buf_append_byte(out, '}');
    }
    hf_buf_append_str(out, "' \\\n");
}

static void append_zsh_options(hf_buf *out, const cli_group *groups)
{
    hf_buf_append_str(out, "    _arguments -S \\\n");
    for (const cli_group *group = groups; group->options; group++) {
        for (const cli_option *option = group->options; option->name; option++) {
            append_zsh_option(out, option, false);
            if (option->letter)
                append_zsh_option(out, option, true);
        }
    }
    hf_buf_append_str(out, "        '--help[describe this command]' '*:file:_files'\n");
}

void manual_append_zsh_completion(hf_buf *out, const manual_entry *entries, size_t count)
{
    hf_buf_append_str(out, ZSH_START);
    for (size_t i = 0; i < count; i++) {
        hf_buf_printf(out, "\n_%s() {\n", entries[i].page);
        if (entries[i].command->subcommands)
            append_zsh_commands(out, &entries[i]);
        else
            append_zsh_options(out, entries[i].groups);
        hf_buf_append_str(out, "}\n");
    }
    hf_buf_append_str(out, "\n_hfile \"$@\"\n");
}
