"""What shells and command-line tools print."""

from ..table import GENERAL, SPECIFIC, table

TABLES = (
    table(
        'the shell\'s "{}"',
        SPECIFIC.phrases(
            permanent=""": command not found | : bad substitution | : bad interpreter: no such file
            syntax error near unexpected token | unexpected eof while looking for matching
            syntax error: unexpected end of file | cannot execute: required file not found
            exec format error | executable file not found in $path""",
        )
        # A step that failed quietly leaves a variable unset as well.
        | GENERAL.phrases(permanent=": unbound variable | : parameter not set | : parameter null or not set"),
    ),
    table(
        '"{}"',
        GENERAL.phrases(
            permanent=""": unrecognized option | : invalid option -- | : illegal option
            error: unrecognized arguments: | error: the following arguments are required:
            flag provided but not defined | error while loading shared libraries | unknown flag: -
            : unknown option | : missing operand | no rule to make target | no main manifest attribute
            failed to load class | master must either be yarn""",
            network="""no data received | parser received no bytes | did not see server greeting
            is the server running locally""",
            transient="connection was killed | error from server (internalerror)",
            resource="unable to access jarfile | couldn't find remote ref",
        ),
    ),
    table(
        'SSH\'s "{}"',
        SPECIFIC.phrases(
            network="_exchange_identification: | client_loop: send disconnect",
            auth="permission denied (publickey | unprotected private key file",
            permanent="""host key verification failed | no matching host key type found
            no matching cipher found | no matching key exchange method found | bad configuration option""",
        )
        | GENERAL.phrases(
            network="closed by remote host | unable to connect to port", transient="size mismatch in put!"
        ),
    ),
    table(
        'git\'s "{}"',
        SPECIFIC.phrases(
            transient="index.lock': file exists | another git process seems to be running",
            auth="could not read username for | fatal: authentication failed for",
            permanent="detected dubious ownership | is not a git command | not a git repository",
        )
        | GENERAL.phrases(network="the remote end hung up unexpectedly | fatal: early eof"),
    ),
    table(
        '"{}"',
        SPECIFIC.phrases(
            network="""empty reply from server | the tls connection was non-properly terminated
            cannot connect to the docker daemon | external connection exception occurred
            cannot contact any kdc""",
            transient="could not get lock /var/ | error acquiring the state lock",
            permanent="docker: invalid reference format | the input device is not a tty",
        ),
    ),
    table(
        "rsync error {}",
        GENERAL.codes(network="10 30 35", transient="24", permanent="1"),
        pattern=r"rsync error: [^\n(]{1,80}\(code (\d{1,3})\)",
    ),
)
