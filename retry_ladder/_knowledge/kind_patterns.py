"""The three kinds of failure that look lasting: certain, maybe late, and doubtful, which is all the rest.

Each is a pattern over an error's `Class: message`. Most rows are words that many libraries share.
"""


def _any_of(*tables: str) -> str:
    """Their patterns have a line or ` | ` between them, and ignore case."""
    rows = (line for table in tables for line in table.strip().splitlines())
    return "(?i)" + "|".join(one.strip() for row in rows for one in row.split(" | "))


_KEY = r"(?:password|passwd|user(?:name)?|credentials?|api[ _-]?(?:key|token)|login|client.secret|access.key)"
# The name that these quote is the author's own, so no word in it casts doubt: `pdfplumber`, `expired`.
NAMED_BUGS = _any_of(r"""
    ^ModuleNotFoundError: no module named '[\w.]+' | ^ImportError: cannot import name | ^NameError: name '
    ^TypeError: \S+ got an unexpected keyword argument '(?!(?:errors?|message|detail)')
    ^SyntaxError: .{1,200}\.py, line \d+\)$ | ^UndefinedColumn: column
""")
_BUGS = r"""
    (?:Syntax|Indentation|\bTab|Import|ModuleNotFound|\bName|NotImplemented|\bPickling|Usage)Error
    ClassNotFound | NoClassDefFound | NoSuchM(?:ethod|odule) | ClassCast | MissingSchema | InvalidURL
    ^TypeError: | ^AttributeError: | no module named | cannot import name | cannot find module
    is not installed | pip install | name '\w+' is not defined | (?:failed to|find or) load (?:main )?class
    unexpected keyword | required (?:positional|keyword|argument) | positional arguments? | mutually exclusive
    (?:unknown|unrecogni[sz]ed|illegal|invalid|bad|no such) (?:option|flag|argument|command|parameter|keyword)
    command not found | executable (?:file )?(?:not found|needs) | not recognized as an internal
    exec format error | bad (?:substitution|interpreter) | unexpected eof while looking
    : \d+: \S+: not found | missing operand | arguments are required | no main manifest | not a tty
    can't open lib | can't load plugin | (?:Distribution|Package|Executable)NotFound
    cannot open shared object | there is no package called | attempted relative import
    binary incompatibility | JAVA_HOME is not set | ^UndefinedError: '\w+' is undefined
"""
_SQL = r"""
    syntax error | error in your sql syntax | incorrect syntax | SYNTAX_ERROR | (?<!SAX)ParseException
    SyntaxException | SQL compilation error | \b(?:Parser|Binder) Error | mismatched input
    no viable alternative | invalid identifier | unrecognized name | no matching signature | is ambiguous
    UndefinedColumn | UndefinedFunction | AmbiguousColumn | GroupingError | DatatypeMismatch | UNRESOLVED_[CR]
    \b(?:column|function|operator) .{0,120}(?:does not exist|cannot be resolved) | COLUMN_NOT_FOUND
    (?:unknown|no such|invalid|undefined) (?:column|function) | must appear in the group by
    is of type .{1,60} but expression | \bORA-009(?!42|55)\d\d | \b42(?:601|703|883|702|803|804|S22)\b
    missing FROM-clause | \btype "\w+" does not exist | InvalidColumnReference | has no column named
    ambiguous column | columns but \d+ values | column count doesn't match | unrecognized token:
    configured to fail if | \bCompilation Error in | depends on a (?:node|source) named | not in GROUP BY
"""
_REFUSALS = rf"""
    (?:invalid|incorrect|wrong|bad|rejected|improper)[\W_]?(?:\w+\W){{0,2}}{_KEY}
    {_KEY}\b.{{0,60}}\b(?:invalid|incorrect|not (?:valid|correct|accepted)|wrong|rejected|revoked|disabled)\b
    authentication (?:fail|unsuccessful) | authorization.?fail | login (?:failed|denied|incorrect)
    logon.?(?:denied|failure) | auth failed | no password supplied | no pg_hba.conf entry
    account (?:is |has been )?(?:locked|disabled|suspended) | WRONGPASS | api key not valid
    unable to log in with | bad authentication type | bad decrypt | not accessible by
    could not deserialize key | InsufficientPrivilege\b | invalid_(?:client|auth|scope) | unauthorized_client
    missing_scope | SignatureDoesNotMatch | UnauthorizedOperation | AuthorizationPermissionMismatch
    \bAADSTS(?:7000215|50126) | (?:permission|access)[ _]?(?:is |was )?denied | command denied
    permission '\S+' denied | not.authori[sz]ed
    (?:does not|doesn't|do not|don't) have .{{0,60}}(?:permission|access|privilege)
    (?:insufficient|missing|\bno|not enough|lacks?|required)\W?(?:\w+\W){{0,2}}(?:permission|privilege|scope)
    must be owner of | not (?:permitted|allowed) to | is forbidden: user | explicit deny
    (?:been|was) revoked | access key id you provided does not | row-level security policy
    InvalidAccessKeyId
"""
_BILLING = r"""
    insufficient.(?:quota|funds|credits?|balance) | credit balance | payment required | out of credits
    billing .{0,40}(?:disabled|not (?:been )?enabled|hard limit|not active) | plan and billing
    requires billing | subscription (?:has )?(?:lapsed|is (?:inactive|disabled))
    (?:add|purchase) (?:more )?credits
"""
CERTAIN = _any_of(_BUGS, _SQL, _REFUSALS, _BILLING)

# The call is refused, as its arguments or settings stand.
_MISUSE = r"""
    unsupported | not.?supported | no longer (?:supp|acc|an?\b) | not (?:yet )?implemented
    does(?: not|n't) support | deprecated | has been (?:removed|moved) | version.?mismatch | incompatible
    not compatible | in this build | not enabled
    \bmust (?:be|match|have|not|only|start|contain|specify|provide|use|set|either|call)\b | \bcan only\b
    \b(?:has|have|needs?) to be\b | \b(?:requires|needs|takes|expects) (?:an?|no|exactly|at least|the)\b
    (?:cannot|can't) (?:be )?(?:used?|combined?|mix(?:ed)?|specif\w+|set|negative)\b | only (?:supports|works)
    invalid.?(?:argument|param|config|option|value|type|request|name|identifier|ur[il]|header|format|query)
    invalid (?:\w+ )?(?:name|type|value|size|version|region|endpoint|expression|pattern|port|mode|field)\b
    unknown (?:\w+ )?(?:type|field|format|encoding|method|setting|attribute|property|operator|time.?zone)\b
    ValidationException | IllegalArgument | Config(?:uration)?(?:Error|Exception) | ImproperlyConfigured
    ^(?:Argument|Compile|ParamValidation|TemplateAssertion)Error: | ^BadRequest: 400 | AnalysisException
    \b(?:is|are) (?:not allowed|required|invalid|not (?:a )?valid|not one of|too long)\b
    \bshould be (?:an?|one of)\b | missing (?:a |the )?required | \bexceeds (?:the )?max
    too (?:large|long)\b | maximum (?:context )?length | not json serializable | read-?only (?:mode|database)
    is not defined | self.signed certificate | hostname mismatch | unable to get local issuer
    signed by unknown authority | ^(?:Invalid|Illegal)\w+:
    ^\w*(?:Config|Definition|Violation|Mismatch|Validation)\w*(?:Error|Exception):
    \bcannot (?:be called|run inside|assign|contain|override|query|access|create a consistent)
    only supported | \bis a required\b | did you mean
    \bplease (?:use|set|specify|provide|pass|install|upgrade)\b | misconfig
    \bexpected \S+(?: \S+){0,6},? (?:but )?(?:got|found|received)\b | not an? (?:executable|allowed)
    reserved
    \b(?:invalid|illegal) (?!json|token|start|contin|response|grant|session|char|control|\w+ (?:key|byte))
    host key verification failed | no matching (?:host key|cipher|key exchange)
    \bboth\b.{1,60}\b(?:given|set|specified|passed|provided)\b | \bnot both\b | method not allowed
    prohibited | (?:cannot|can't|couldn't|could not) be inferred | unprocessable
    larger than (?:the )?(?:configured )?max | size limit | exceeds (?:the )?(?:\w+ )?limit of | non-negative
    \bmay not (?:be|contain)\b | this version of | not yet supported | \bis only (?:available|valid|allowed)\b
    (?:not been|n't been|not) granted | cannot insert
    \bvalue for (?:\w+ )?(?:parameter|argument|option|field)\b | dimension (?:mismatch|error)
    ^ValueError: unknown | legacy renegotiation | \bdo(?:es)?(?: not|n't) (?:accept|allow|take|recogni[sz]e)
    \bshould (?:be|not)\b | ^NotSupportedError: | (?:is|was|were|are) not (?:provided|specified|configured)
    \bno .{1,40} (?:was |were )?(?:specified|configured)\b | connection string | is not callable
"""
# A whole value of the wrong type or size.
_WRONG_VALUES = r"""
    invalid input (?:syntax|value) | out of range (?:for|value) | overflow | would be truncated
    incorrect \w+ value | check constraint | invalid literal for | out of bounds nano
    (?:could not|cannot|can't|unable to|failed to) (?:be )?(?:convert|cast|coerce|adapt) | conversion failed
    value '.{1,80}' is not recognized | type.?mismatch | \bORA-(?:01722|12899|01438|0184\d|01861)\b
    codec can't encode | (?:charmap|ascii|gbk)' codec can't decode | mismatched dtypes | trying to merge on
    invalid date | NumberFormatException | right truncation | has changed type | would lose data
"""
# Certain too, but these words are common, so they do not count beside MISSING or a word of passing trouble.
PLAINLY_WRONG = _any_of(_MISUSE, _WRONG_VALUES)
MISUSE, REFUSALS = _any_of(_BUGS, _MISUSE), _any_of(_REFUSALS)
# Signs of something that is absent or incomplete, and may not be next time.
MISSING = _any_of(r"""
    not.?found | not exist | doesn't exist | (?:not|n't) (?:be )?f(?:i|ou)nd | no such | invalid object name
    unknown database | missing data | duplicate | unique | \btoken\b | \bsession\b | logged in | \bfile\b
    \bstate\b | \bin use\b | closed | \b40[134]\b | (?<!not )\bjson\b | utf-?8 | compressed | to unpack
    columns, got | \b0 (?:sample|row) | \brows\b | field required | resolve table | determine credentials
    assume role | resources exceeded | backfilling
""")

# Missing or partial data, and credentials that come and go. These stay doubtful beside any other words.
DOUBTFUL = _any_of(r"""
    NoneType | (?<!': )(?<!=)\b(?-i:None|NaT|NaN|nan)\b | ^(?:Key|Index)Error | NullPointer | of undefined
    non-finite | UnboundLocal | referenced before | indices must be
    '(?:bool|int|float)' object is not (?:subs|iter)
    '(?:str|list|bytes|bool|int)' object has no attribute '(?:get|items|keys|values|json)'
    '(?:DataFrame|Series|Row)' object has no | \w(?:Error|Exception|Timeout)['"]\)? (?:object|has no|to str)
    ^TypeError: (?:terminated|fetch failed|Failed to) | <!doctype | <html | '<'(?! not supp)
    json(?:decode|parse) | XMLSyntax | \bPDF | corrupt | \bempty\b | : b?(?:''|"")(?!\w) | same length
    must match exactly | magic bytes | unexpected end of (?:json|input|data|stream) | (?<!would be )truncated
    end of document | infer schema | expired | \bexpir(?:y|ation)\b | not yet valid | clock skew | propagat
    just created | JWT token is invalid | already exists | or not authorized | not (?:exist|found),? or
    or (?:perhaps )?it (?:does|may) not exist
    (?<!of )\b(?:relation|table|view|schema|database|object|stage|name) \S+ (?:does not|doesn't) exist
    TABLE_OR_VIEW_NOT | \bWinError (?:5|32)\b | another process | cannot be assumed | perform: sts:AssumeRole
    security token included | Anonymous (?:caller|user) | token-identified | \b(?:PAM|IAM \w+ account) auth
    had invalid authentication credentials | NoAuthWithAWS | Cannot open database | status: 40[13] \w+$
    invalid credentials, 401 | ^Unauthorized: 401 .{0,80}invalid credentials | conn_id .{1,200} isn't defined
    VARIABLE_NOT_FOUND | no such table | not found: (?:table|dataset) | duplicate (?:key|entry)
    violates (?:unique|foreign key) | (?:unique|foreign key) constraint fail
    ^(?:Parse|Expat)Error: syntax error: line \d | "<unicode string>", line 1, | \(<unknown>, line \d
    no module named '[^']* [^']*' | unexpected keyword argument '(?:errors?|message|detail)'
    after \*\* must be a mapping | unhashable type: 'slice'
    '(?:dict|str)' object has no attribute '(?:sort|append)'
    (?:string to float|with base \d+): b?['"][^'"\s]+\s[^'"\s]+\s | requires a buffer of | buffer size must be
    invalid base64 | write a readonly database | invalid IAM instance profile | no container instances
    only use \.\w+ accessor | \barray=\[\] | invalid URL '' | \bin \(\) | match format | invalid isoformat
    not.null constraint | in JSON at position | is not valid JSON
""")

_NOT_THERE = r"(?:not found|not exist|doesn't exist|not be found|not (?:yet )?(?:arrived|landed|there))"
_INPUT = r"(?:files?|paths?|folder|directory|blob|partition|uri|s3 (?:key|object|prefix)|object key)"
_DATA_FILE = r"\w\.(?:csv|tsv|jsonl?|parquet|avro|orc|xlsx?|xml|txt|zip|gz)"
_DATED = r"(?:[_$][a-z]?|[a-z](?=\d{8}\b))(?:19|20)\d\d[_m-]?[01]\d(?:[_d-]?[0-3]\d)?(?!\d{3})"
LATE = _any_of(rf"""
    FileNotFound | FILE_NOT_FOUND | PATH_NOT_FOUND | NoSuchFile | NoSuchKey | BlobNotFound | PathNotFound
    NoFilesFound | ENOENT | no such (?:file|object|key|partition) | cannot find the (?:file|path) specified
    \b{_INPUT}\b.{{0,200}}{_NOT_THERE} | not found: (?:uri|files?) | no urls matched | specified key does not
    \bno (?:\w+ ){{0,2}}(?:file|object|blob|partition)s? (?:\w+ )?(?:found|match|under|(?:in|at|for|of)\b)
    (?:cannot|could not|unable to|failed to) find (?:\w+ ){{0,3}}{_INPUT}\b | matched no (?:file|obj)
    missing (?:input |source )?(?:file|partition)s?\b | \b(?:file|partition) (?:\S+ )?is missing(?! \w)
    \(404\) when calling the (?:Head|Get)Object | (?:s3[an]?|gs|abfss?|wasbs?|hdfs)://.{{0,200}}{_NOT_THERE}
    {_DATED}.{{0,80}}(?:{_NOT_THERE}|cannot be found) | does not match any table | cannot find or open
    (?:not.?found|no such table|invalid object name|unknown table).{{0,120}}{_DATED} | any partition
    STATUS_OBJECT_NAME_NOT_FOUND | \b550 Failed to open file | unable to infer schema
    {_DATA_FILE}\W{{1,2}}(?:does not exist|must (?:exist|be present))
""")
# What is missing, but no upstream job will deliver.
NOT_INPUT = _any_of(r"""
    \w\.(?:py|sh|jar|so|dll|exe|ya?ml|toml|ini|cfg|conf|env|pem|crt|p8|p12|jks|keytab|sock)(?:\.\d+)*(?![\w.-])
    /s?bin/[\w.-]+(?:'|$|: no such) | (?:config(?:uration)?|credentials?|token|key) ?file | \bexecutable\b
    directory: '(?:dbt|java|git|docker|kubectl|psql|aws|gcloud|gsutil|spark-submit|python3?|node|ssh|ffmpeg)'
    can't open lib | command '\w+' failed | Connection aborted | bucket does not exist | signature not found
    bad interpreter
""")
