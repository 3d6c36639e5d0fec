"""The errors that the same code cannot get past.

Each entry is a class, a code or a whole sentence of an interpreter, a parser or a vendor. None is a word that
an author's own message could hold by chance. They are sought in `Class: message`, where each name is an `x`.
"""

import re
from typing import NamedTuple

from .assessed_error import AssessedError
from .table import phrases


class Proof(NamedTuple):
    says: str
    exit_codes: tuple[int, ...]  # with which the programs that print it end
    classes: str = ""
    sentences: str = ""  # in which ... stands for any words, and $ for the end of the error

    def is_in(self, text: str) -> bool:
        return text.partition(":")[0] in self.classes.split() or _says_any(text, self.sentences)


def _says_any(text: str, sentences: str) -> bool:
    whole = f"^{text.rstrip()}$"
    return any(_says(whole, sentence.split("...")) for sentence in phrases(sentences) if sentence)


def _says(text: str, parts: list[str]) -> bool:
    position = 0
    for part in parts:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return True


_RUNTIME = (1, 101, 255)  # 101 is spark-submit's, and 255 PHP's and Perl's

PROOFS = (
    Proof(
        "the code does not parse",
        (*_RUNTIME, 2, 3),
        "SyntaxError IndentationError TabError TemplateSyntaxError TemplateAssertionError",
        """PHP Parse error: | : syntax error near unexpected token | : unexpected EOF while looking
        : Syntax error: ... unexpected | : Syntax error: Unterminated | : bad substitution$
        : Bad substitution$ | .sh: line ...: syntax error: unexpected end of file
        -c: line ...: syntax error: unexpected end of file | syntax error at x... line
        jq: error: syntax error | jq: error: ... is not defined""",
    ),
    Proof(
        "an import fails",
        _RUNTIME,
        "ModuleNotFoundError NoSuchModuleError ClassNotFoundException NoSuchMethodError",
        """No module named 'x'$ | No module named x$ | cannot import name 'x' from 'x' (
        ^ImportError: cannot import name | ^ImportError: attempted relative | ^ImportError: Missing optional
        ^ImportError: Unable to find | ^ImportError: ...pip install | ^ImportError: ...is not installed
        ^ImportError: ...is required | ^ImportError: ...undefined symbol
        ^ImportError: ...No such file or dir | Could not find or load main class | Failed to load class
        Cannot find module 'x' | there is no package called | Can't locate ... in @INC
        cannot load such file --""",
    ),
    Proof(
        "a name in the code is wrong",
        _RUNTIME,
        "NameError",
        """name 'x' is not defined$ | name 'x' is not defined [while running | ^ReferenceError: ... is not def
        ^AttributeError: module '...' has no attribute | ^AttributeError: type object '...' has no attribute
        ^AttributeError: ...was removed in | ^AttributeError: 'function' object has no
        ^AttributeError: 'method' object has no | ^TypeError: cannot serialize object of type
        ^UndefinedError: 'x' is undefined | Call to undefined function | Call to undefined method
        could not find function "x""",
    ),
    Proof(
        "a call in the code is wrong",
        _RUNTIME,
        sentences="""() got an unexpected keyword argument | () got multiple values for
        () takes ... argument | () missing ... required ... argument | ^TypeError: Can't instantiate abstract
        ^TypeError: '...' object is not callable | ^TypeError: ... is an invalid keyword argument""",
    ),
    Proof("a command does not exist", (127,), sentences="command not found$ | : not found$"),
    Proof(
        "a program cannot be run",
        (126, 127),
        sentences="""xec format error | bad interpreter: No such | required file not found
        while loading shared lib""",
    ),
    Proof(
        "the SQL does not compile",
        (1, 2, 3, 64, 255),
        """ParserException UndefinedColumn UndefinedColumnError UndefinedFunction UndefinedFunctionError
        AmbiguousColumn AmbiguousColumnError GroupingError DatatypeMismatch DatatypeMismatchError""",
        """syntax error at or near | You have an error in your SQL syntax | Incorrect syntax near
        near "...": syntax error | SQL compilation error:...syntax error line | (42601): SQL compil
        SQL compilation error:...invalid identifier | SQL compilation error:...Unknown func
        Syntax error: ... at [ | mismatched input ' | extraneous input ' | no viable alternative at
        Parser Error: | Binder Error: Referenced | Binder Error: No function | Binder Error: Ambiguous
        Binder Error: ... does not have a column | Binder Error: ... columns but
        COLUMN_NOT_FOUND | FUNCTION_NOT_FOUND | Column 'x' cannot be resolved
        column "x" does not exist | column x does not exist | column "x" of relation "x" does not exist
        function x(...) does not exist | operator does not exist: | must appear in the GROUP BY clause
        missing FROM-clause entry for | column reference "x" is ambiguous | INSERT has more ... than
        Unknown column 'x' in ' | Invalid column name ' | no such column: | no such function:
        has no column named | mbiguous column name | Unrecognized name: ... at [
        Function not found: ... at [ | No matching signature for | is neither grouped nor aggregated
        is not in GROUP BY clause | Column count doesn't match value count | unrecognized token:""",
    ),
    Proof(
        "an argument is malformed",
        (1, 2, 64, 125, 129, 252),
        """ParamValidationError InvalidRegionError LocationParseError InvalidParameterError MissingSchema
        InvalidSchema InvalidURL UnsupportedProtocol UnknownServiceError UnknownTimeZoneError ArgumentError
        PatternError PatternSyntaxException""",
        """Parameter validation failed: | ^error: ... at position | detected: ... failed to satisfy constraint
        invalid dsn: | invalid reference format | .Malformed) when calling | (MalformedXML) when calling
        (MalformedQueryString) when calling | (InvalidBucketName) when calling | error: unrecognized arguments
        error: argument ... invalid choice | : unrecognized option | : invalid option - | : illegal option -
        : unknown option -
        : unknown option '- | : unknown option `- | No such option | unknown flag: | unknown shorthand flag:
        flag provided but not defined: | option -...: is unknown""",
    ),
    Proof(
        "the account has no credit",
        (1,),
        sentences="""insufficient_quota | credit balance is too low | billing_hard_limit_reached
        billing_not_active | BILLING_DISABLED | billingNotEnabled | Your free trial has ended
        Billing has not been enabled for this project | 402 Payment Required
        402 Client Error: Payment Required | 402: Payment Required | 402:Payment Required""",
    ),
)
# Where a vendor's table lists the code as one that never passes.
LISTED_CODE = Proof("the SQL does not compile", (1, 2, 3, 64, 255))

# These count only in dbt's own account of a run. Any other compilation error may be a project's own guard, or
# files that were read while they were being replaced.
DBT_PROOFS = (
    Proof("a dbt test failed", (1,), sentences="Got ... configured to fail | actual differs from expected"),
    Proof(
        "the dbt project does not compile",
        (1, 2),
        sentences="""depends on a node named | depends on a source named | 'x' is undefined | Found a cycle
        Required var 'x' not found | Unexpected end of template | Encountered unknown tag | expected token '
        unexpected '...'$ | Expected an expression, got | Syntax error near line | takes no keyword argument
        takes not more than | Could not find profile named | does not have a target named
        Credentials in profile ... invalid | Env var required but not provided
        could not find a macro with the name""",
    ),
)

# A value of one of these types may be a server's error reply, or what a failed step returned.
_DATA = (
    r"\b(?:None(?:Type)?|str(?:ing)?|bytes|int(?:eger)?|float|bool|list|tuple|dict|DataFrame|Series|Row)\b"
)
# What these have is fixed by their class. Any other object may lack an attribute because a step failed.
_NO_SUCH_METHOD = (
    r"^AttributeError: '(?:\w*(?:Hook|Operator|Sensor|TaskInstance|Cursor|Accessor|Path)|DAG|DagRun|Engine"
    r"|Connection|SparkSession|datetime\.\w+|DateTime)' object has no attribute"
    r"|^AttributeError: '(?:DataFrame|Series)' object has no attribute '(?:append|iteritems|ix)'"
)
_WRONG_TYPE = (
    r"^TypeError: (?:'\w+' object (?:is|does) not|Object of type|can(?:not|'t) pickle|unsupported operand)"
)
# Classes that libraries raise of a call, and authors do not use for their checks of data.
_ABOUT_THE_CALL = (
    r"^\w*(?:Type|Import|NotImplemented|Pickling|Definition|Compile|Usage)Error:|mutually exclusive"
    r"|^\w*(?:NotSupported|Unsupported|(?:Illegal|Invalid)(?:Argument|Param)|BadParameter)\w*:"
    r"|^\w*Config(?:uration|ured)\w*:"
)
_REFUSING = """must be | must have | must not | can only | only supp | unsupported | not support
    no longer | not implemented | not allowed | cannot be | cannot use | invalid | illegal | is required
    requires | missing required | should be | expected | mutually exclusive | not both | install | deprecated
    unknown | unrecognized | incompatible | not serializable | not a valid | not valid"""
_EMPTY_VALUE = r"""(?<!\nLocation: )(?<!': )(?<!=)\b(?:None(?:Type)?|NaN|nan|NaT)\b(?!:)|\s(?:''|"")(?!\w)"""
_PLAIN_VALUE = r"'(?:str|bytes|list|dict|int|float|bool)' object (?:has no attribute|is not (?:subs|iter))"
_WORDS_AS_A_NAME = r"No module named '\w+ "  # as when an error page is unpickled
_OF_DATA = """in () | IN () | in ( ) | =[] | near ') | near ") | at end of input | column "none" | <html
    <!DOCTYPE | <!doctype | Invalid length for | unexpected token `<' | unexpected token `newline'
    null bytes | ^SyntaxError: ...JSON | ^SyntaxError: ...(<string> | (<unknown> | WITHOUT_SUGGESTION
    ^SyntaxError: ... file$ | ^SyntaxError: ... file ( | ^UndefinedVariableError: | Request URL is missing
    (MalformedXML) when calling the DeleteObjects
    keyword argument 'error | keyword argument 'message | keyword argument 'detail"""
_OF_A_FAILED_STEP = """partially initialized | deadlock | failed to map segment | at least one
    Too few elements | __init__() missing | Error() | Exception() | Error' object | Exception' object
    Error is not | Exception is not | Timeout is not | Timeout' object
    ^NameError: cannot access | ^NameError: free variable"""
# These names are the tools' own: for columns that they could not read, for dbt's packages, for a library's
# private state, and for code that is written while the task runs, which another task may be writing too.
_TOOLS_NAMES = r"""(?x)_corrupt_record | `_c\d+` | "column0+" | 'dbt_\w+'\ is\ undefined
    | has\ no\ attribute\ '_[a-z] | /\.cache/ | \btransformers_modules\b | \.gen_py\. | \bunusual_prefix_"""


def may_come_of_data(text: str) -> bool:
    """It shows an empty value, or a reply that was taken for something else."""
    return bool(re.search(f"{_EMPTY_VALUE}|{_PLAIN_VALUE}|{_WORDS_AS_A_NAME}", text)) or _says_any(
        text, _OF_DATA
    )


def is_excused(text: str, with_names: str) -> bool:
    """The same errors come of data, of a step that failed quietly, or of a race."""
    is_counted = re.search(r"(?i)expected \d", text) and "argument" not in text
    is_excused = is_counted or may_come_of_data(text) or _says_any(text, _OF_A_FAILED_STEP)
    return bool(is_excused or re.search(_TOOLS_NAMES, with_names))


def never_passes(assessed: AssessedError) -> list[Proof]:
    """Each proof that the error's own words give, however the error is known."""
    text, names = assessed.text, assessed.text_with_names
    found = [proof for proof in PROOFS if proof.is_in(text)]
    if any(finding.never_passes for finding in assessed.findings):
        found.append(LISTED_CODE)
    if text.startswith("AttributeError") and re.search(_NO_SUCH_METHOD, names):
        found.append(Proof("a name in the code is wrong", _RUNTIME))
    if text.startswith("TypeError") and re.search(_WRONG_TYPE, text) and not re.search(_DATA, text):
        found.append(Proof("a call in the code is wrong", _RUNTIME))
    return [] if found and is_excused(text, names) else found


def says_call_is_refused(text: str) -> bool:
    """By its class and by its words."""
    is_of_data = "TypeError:" in text and re.search(_DATA, text)
    message = text.partition(": ")[2].lower()
    return bool(re.search(_ABOUT_THE_CALL, text)) and not is_of_data and _says_any(message, _REFUSING)
