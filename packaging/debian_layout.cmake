# CPack runs this on the staged files: what Debian keeps differently from a plain prefix.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(COPY_FILE ${share}/doc/hfile/NOTICE ${share}/doc/hfile/copyright)
file(APPEND ${share}/doc/hfile/copyright
     "\nThe texts of the Apache, GPL and LGPL licences are in /usr/share/common-licenses.\n")
file(GLOB pages ${share}/man/man1/*.1)
execute_process(COMMAND gzip -9 --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
