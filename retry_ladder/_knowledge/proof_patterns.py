"""The errors that the same code cannot get past.

Each row is a class, a code or a whole sentence of an interpreter, a parser or a vendor. None is a word that
an author's own message or name could hold by chance. They are sought in an error's `Class: message`.
"""

from typing import NamedTuple


class Proof(NamedTuple):
    says: str
    exit_codes: tuple[int, ...]  # with which the programs that print it end
    pattern: str


def _any_of(table: str) -> str:
    """Its patterns have a line or ` | ` between them."""
    patterns = (one.strip() for row in table.strip().splitlines() for one in row.split(" | "))
    return "|".join(patterns).replace(".*", ".{0,200}")  # unbounded, a repetitive message takes cubic time


# A value of one of these types may be a server's error reply, or what a failed step returned.
_DATA = r"(?:None(?:Type)?|str(?:ing)?|bytes|int(?:eger)?|float|bool|list|tuple|dict|DataFrame|Series|Row)"
# A method belongs to its class. Any other attribute may be missing because an earlier step failed.
_METHOD = (
    r"(?:get|set|put|add|run|load|save|read|write|fetch|send|upload|download|create|delete|drop|insert|update"
    r"|list|copy|to|from|is|has|as|with|push|pull|xcom)_\w+|execute\w*|append|iteritems|fetch(?:all|one|many)"
    r"|(?:up|down)load|strftime|strptime|[a-z]+[A-Z][a-z]+"
)
_RUNTIME = (1, 101, 255)  # 101 is spark-submit's, and 255 PHP's and Perl's

PROOFS = (
    Proof(
        "the code does not parse",
        (*_RUNTIME, 2, 3),
        _any_of(r"""
            ^(?:Indentation|Tab|TemplateSyntax|TemplateAssertion)Error: | ^SyntaxError: | PHP Parse error:
            \b\d+: (?:syntax error near unexpected token|Syntax error: |unexpected EOF while looking)
            : [Bb]ad substitution$ | (?:\.sh|-c): line \d+: syntax error: unexpected end of file
            syntax error at \S+ line \d+ | \bjq: error: (?:syntax error|\S+ is not defined)
        """),
    ),
    Proof(
        "an import fails",
        _RUNTIME,
        _any_of(r"""
            ^ModuleNotFoundError: | No module named '?[\w.]+'?\Z | cannot import name '\w+' from '[\w.]+' \(
            ^ImportError: (?:cannot import name|attempted relative|Missing optional|Unable to find)
            ^ImportError: .*(?:pip install|is (?:not installed|required)|undefined symbol|No such file or dir)
            ^NoSuchModuleError: | ^(?:ClassNotFoundException|NoSuchMethodError):
            (?:Could not find or load main|Failed to load) class | Cannot find module '[\w@]
            there is no package called | Can't locate \S+ in @INC | cannot load such file --
        """),
    ),
    Proof(
        "a name in the code is wrong",
        _RUNTIME,
        _any_of(rf"""
            ^NameError: (?!cannot access|free variable) | \bname '\w+' is not defined(?:\Z| \[while running)
            ^ReferenceError: \S+ is not def
            ^AttributeError: (?:module|type object) '[\w.]+' has no attribute
            ^AttributeError: .*was removed in
            ^AttributeError: '(?!{_DATA}')\w+' object has no attribute '(?:{_METHOD})'
            ^AttributeError: '(?:function|method)' object has no | ^TypeError: cannot serialize object of type
            ^AttributeError: '(?:DataFrame|Series)' object has no attribute '(?:append|iteritems|ix)'
            ^UndefinedError: '\w+' is undefined | Call to undefined (?:function|method)
            could not find function "
        """),
    ),
    Proof(
        "a call in the code is wrong",
        _RUNTIME,
        _any_of(rf"""
            \(\) (?:got an unexpected keyword|got multiple values for|missing \d+ required \S+) argument.*\Z
            \(\) takes (?:no|exactly|at \w+|from \d+ to|\d+) .*arguments?\b.*\Z
            ^TypeError: Can't instantiate abstract | ^TypeError: '(?!NoneType')\w+' object is not callable
            ^TypeError: .* is an invalid keyword argument
            ^TypeError: (?!.*\b{_DATA}\b)(?:'\w+' object (?:is|does) not|Object of type|can(?:not|'t) pickle)
            ^TypeError: unsupported operand (?!.*\b{_DATA}\b)
        """),
    ),
    Proof("a command does not exist", (127,), r"(?:command not found|: not found)$"),
    Proof(
        "a program cannot be run",
        (126, 127),
        r"(?i:exec format error)|bad interpreter: No such|required file not found|while loading shared lib",
    ),
    Proof(
        "the SQL does not compile",
        (1, 2, 3, 64, 255),
        _any_of(r"""
            syntax error at or near | You have an error in your SQL syntax | Incorrect syntax near
            near ".*": syntax error
            SQL compilation error:.*\n?.*(?:syntax error line|invalid identifier|Unknown func)
            \bSyntax error: .* at \[\d+:\d+\]
            \bline \d+:\d+:? (?:(?:mismatched|extraneous) input|no viable alt) | ^ParserException:
            mismatched input '.*' expecting | \b(?:Parser|Binder) Error: | \bPLS-00103\b
            \bORA-009(?:0[0-7]|1[1378]|2[0-3]|3[34678]|79)\b | \bCode: (?:46|47|62)\. DB::Exception
            \[(?:PARSE_SYNTAX_ERROR|UNRESOLVED_(?:COLUMN|ROUTINE)|AMBIGUOUS_REFERENCE)\b
            \[MISSING_(?:AGGREGATION|GROUP_BY)\b | \b(?:COLUMN|FUNCTION)_NOT_FOUND(?::|, message=)
            \bColumn '\S+' cannot be resolved | \(42601\): SQL compil
            ^(?:UndefinedColumn|UndefinedFunction|AmbiguousColumn|GroupingError|DatatypeMismatch)(?:Error)?:
            \bcolumn (?:"\w+"|\w+\.\w+) (?:of relation "\w+" )?does not exist
            \bfunction \S+\(.*\) does not exist | \boperator does not exist:
            must appear in the GROUP BY clause | missing FROM-clause entry for
            \bcolumn reference "\w+" is ambiguous | INSERT has more (?:expressions|target columns) than
            Unknown column '\S+' in ' | Invalid column name ' | no such (?:column|function):
            has no column named | [Aa]mbiguous column name | Unrecognized name: .* at \[\d
            Function not found: .* at \[\d | No matching signature for (?:function|operator)
            is neither grouped nor aggregated | is not in GROUP BY clause
            Column count doesn't match value count | unrecognized token: "
        """),
    ),
    Proof(
        "an argument is malformed",
        (1, 2, 64, 125, 129, 252),
        _any_of(r"""
            ^(?:ParamValidation|InvalidRegion|LocationParse|InvalidParameter)Error:
            Parameter validation failed: | ^(?:MissingSchema|InvalidSchema|InvalidURL|UnsupportedProtocol):
            ^Unknown(?:Service|TimeZone)Error: | ^ArgumentError:
            ^(?:error|PatternError): .* at position \d+\Z | ^PatternSyntaxException:
            validation errors? detected: .* failed to satisfy constraint | invalid dsn:
            invalid reference format
            An error occurred \((?:\w+\.Malformed|Malformed(?:XML|QueryString)|InvalidBucketName)\)
            \berror: unrecognized arguments | \berror: argument \S+ invalid choice
            : (?:unrecognized|invalid|illegal|unknown) option (?:--|['`"]-) | \bNo such option:? '?-
            \bunknown (?:shorthand )?flag: | flag provided but not defined: | \boption -\S+: is unknown
        """),
    ),
    Proof(
        "the account has no credit",
        (1,),
        _any_of(r"""
            \binsufficient_quota\b | credit balance is too low | \bbilling_(?:hard_limit_reached|not_active)\b
            \bBILLING_DISABLED\b | \bbillingNotEnabled\b | Billing has not been enabled for this project
            \b402\b\W{1,3}(?:Client Error: )?Payment Required | Your free trial has ended
        """),
    ),
)

# Libraries word a refused call in too many ways to list. So it takes two signs: one of these, which authors
# do not use for their checks of data, and the plain words of `kinds.py`.
ABOUT_THE_CALL = _any_of(rf"""
    ^\w*TypeError: (?!.*\b{_DATA}\b) | ^\w*(?:Import|NotImplemented|Pickling|Definition|Compile|Usage)Error:
    ^\w*(?:NotSupported|Unsupported|(?:Illegal|Invalid)(?:Argument|Param)|BadParameter)\w*:
    ^\w*Config(?:uration|ured)\w*: | mutually exclusive
""")

# These count only in dbt's own account of a run. Any other compilation error may be a project's own guard, or
# files that were read while they were being replaced.
DBT_PROOFS = (
    Proof("a dbt test failed", (1,), r"Got \d+ results?, configured to fail|actual differs from expected"),
    Proof(
        "the dbt project does not compile",
        (1, 2),
        _any_of(r"""
            depends on a (?:node|source) named | '(?!dbt_)\w+' is undefined | Required var '\w+' not found
            Unexpected end of template | Encountered unknown tag | expected token ' | unexpected '\W+'$
            Expected an expression, got | Syntax error near line \d | Found a cycle
            takes no keyword argument | takes not more than \d+ arg | Could not find profile named
            does not have a target named | Credentials in profile .* invalid
            Env var required but not provided | could not find a macro with the name
        """),
    ),
)

# The same errors, where they came of data, of a step that failed quietly, or of a race.
EXCEPT = _any_of(r"""
    (?<!\nLocation: )\bNone(?:Type)?\b(?!:) | \b(?:NaN|nan|NaT)\b | (?i:\bin \(\s*\)) | near ['"]\)
    \s(?:''|"")(?!\w) | Invalid length for | ^SyntaxError: .*(?:JSON|\(<(?:unknown|string)>|null bytes)
    unexpected token `(?:<|newline)' | <html | <!DOCTYPE | partially initialized | deadlock
    No module named '[^']* [^']*' | at least one | Too few elements
    (?:Error|Exception)(?:\.__(?:init|new)__)?\(\) | (?:type |')\w+(?:Error|Exception)'? (?:is|object)
    unexpected keyword argument '(?:errors?|message|detail|code|status)' | column "(?:none|nan)"
    failed to map segment | at end of input
    __init__\(\) missing | (?i:expected) \d | WITHOUT_SUGGESTION | _corrupt_record
    `_c\d+`
""")
