;;; Outline
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @type @type.inner
(parameters) @parameters
(parameters (_) @parameter (#not-any-of? @parameter "*" "/"))
(decorator) @annotation
(comment) @comment

; This stands in for radon, so it counts as radon does.
["if" "elif" "for" "while" "except" "and" "or" (case_clause)] @decision
(for_statement (else_clause) @decision)
(while_statement (else_clause) @decision)
(try_statement (else_clause) @decision)
(match_statement) @decision.less
(assert_statement) @uncounted

;;; Statements
(block) @block
[(dictionary) (list [(dictionary) (list) (tuple) (call)])] @list
[(elif_clause) (except_clause) (finally_clause)] @statement
(else_clause) @else
(string) @string
((expression_statement . (string) @_text .) @comment @docstring @string (#match? @_text "^[rRuU]?['\"]"))
(line_continuation) @layout
(parenthesized_expression ["(" ")"] @layout)
(tuple ["(" ")"] @layout) @tuple
(tuple_pattern ["(" ")"] @layout) @tuple
[(expression_list) (pattern_list) (expression_statement)] @tuple
(import_from_statement ["(" ")"] @layout)
(with_clause ["(" ")"] @layout)

(if_statement condition: (_) @condition) @if
(elif_clause condition: (_) @condition) @if
(while_statement condition: (_) @condition) @loop
(for_statement) @loop
(conditional_expression "if" . (_) @condition)
[(return_statement) (break_statement) (continue_statement)] @exit @jump
(raise_statement) @exit @jump @raise
((call function: (_) @_f) @exit @raise (#match? @_f "^(?:(?:sys|os|flask)\\.)?(?:_?exit|abort|die|fail)$"))

(call function: [(identifier) @callee (attribute attribute: (_) @callee)])
(assignment left: (_) @target)
[(import_statement) (import_from_statement) (future_import_statement)] @import
(_ [":" "->"] @hint . (type) @hint)
[(type_parameter) (type_alias_statement)] @hint
((if_statement condition: (_) @_c !alternative) @hint (#match? @_c "^[\\w.]*TYPE_CHECKING$"))
((assignment right: (call function: (_) @_f)) @hint (#match? @_f "(?:TypeVar|ParamSpec)$"))

; A decorator that is called, or is an object's, registers what it decorates. Others only wrap it.
((decorator) @inspected
  (#match? @inspected "^@(?:\\w+[.(]|.*(?:tool|command|task))")
  (#not-match? @inspected "^@(?:functools|typing|t|abc|contextlib|dataclasses|attrs?|defer)\\.|^@\\w+\\.[gs]etter|^@(?:wraps|lru_cache|dataclass|deprecated)\\b"))
((class_definition superclasses: (_) @_s) @inspected (#match? @_s "(?:BaseModel|Settings|Base|Schema|APIView|ViewSet|Serializer|Tool)\\b"))

(except_clause) @handler
((except_clause) @handler.all (#match? @handler.all "^except(?:\\s*:|[^:]*\\b(?:(?:Base)?Exception|AssertionError)\\b)"))
((with_item) @silencer (#match? @silencer "\\bsuppress\\([^)]*\\b(?:(?:Base)?Exception|AssertionError)\\b"))
((with_item) @silencer (#match? @silencer "(?:raises|Raises)\\([^)]*\\bAssertionError\\b"))
(finally_clause) @cleanup
((with_item) @lock (#match? @lock "(?:(?<![bcBC])[lL]ock|LOCK|[mM]utex|[sS]emaphore|atomic)\\w*(?:\\(\\))?$"))
(with_item value: (as_pattern)) @closes

;;; Tests
((function_definition name: (_) @_n) @test (#match? @_n "^test"))
(class_definition) @suite
((class_definition name: (_) @_n) @collected (#match? @_n "^Test"))
((class_definition superclasses: (_) @_s) @collected (#match? @_s "\\w"))
((decorator) @fixture (#match? @fixture "^@[\\w.]*\\b(?:yield_)?fixture\\b"))
(assert_statement) @assertion
((call function: (_) @_f) @assertion (#match? @_f "(?:^|\\.)(?:_*assert\\w*|raises|warns|fail|verify\\w*)$|^expect\\("))
((argument_list (attribute attribute: (_) @assertion)) (#match? @assertion "^assert"))
((decorator) @skip (#match? @skip "^@(?:[\\w.]+\\.)?skip\\b"))
((decorator) @skip.sometimes (#match? @skip.sometimes "^@(?:[\\w.]+\\.)?(?i:skip_?(?:if|unless))\\b"))
((decorator) @expects.failure (#match? @expects.failure "^@(?:[\\w.]+\\.)?(?:xfail|expectedFailure)\\b"))
((call function: (_) @_f) @skip (#match? @_f "^pytest\\.skip$|\\b[sS]kipTest$"))
((call function: (_) @_f) @skip.sometimes (#match? @_f "importorskip$"))
((call function: (_) @_f) @expects.failure (#eq? @_f "pytest.xfail"))
((assignment) @skip (#match? @skip "^pytestmark\\b[^#]*\\.skip\\b"))
((assignment) @skip.sometimes (#match? @skip.sometimes "^pytestmark\\b[^#]*\\.skipif\\b"))
((assignment) @expects.failure (#match? @expects.failure "^pytestmark\\b[^#]*\\.xfail\\b"))
((assignment) @skip (#match? @skip "^(?:\\w+\\.)?__test__\\s*=\\s*False"))
((keyword_argument) @skip (#match? @skip "^marks\\s*=[^#]*\\.skip\\b"))
((keyword_argument) @skip.sometimes (#match? @skip.sometimes "^marks\\s*=[^#]*\\.skipif\\b"))
((keyword_argument) @expects.failure (#match? @expects.failure "^marks\\s*=[^#]*\\.xfail\\b"))
((call function: (_) @_f arguments: (_) @_a) @skip.hook (#match? @_f "\\.(?:add_marker|applymarker)$") (#match? @_a "skip|xfail"))
((assignment) @skip.hook (#match? @skip.hook "^items\\[:\\]\\s*=.*\\bif\\b|^\\w+\\.(?:outcome\\s*=\\s*['\"](?:passed|skipped)|exitstatus\\s*=\\s*0)"))
((call function: (_) @skip.hook) (#eq? @skip.hook "items.remove"))
((decorator) @retry (#match? @retry "^@(?:[\\w.]+\\.)?(?:flaky|retry|rerun)"))
((decorator) @cases (#match? @cases "^@[\\w.]*(?:parametri[sz]e|parameterized|data\\b|example\\b|params\\s*=|fixture\\(.*params)"))
((call function: (_) @_f) @mock (#match? @_f "(?:^|\\.)(?:patch(?:\\.object)?|setattr|(?:Magic|Async)?Mock|create_autospec)$") (#not-match? @_f "client"))
((assignment left: (_) @_l) @mock (#match? @_l "\\.(?:return_value|side_effect)$"))
((assignment right: (lambda)) @mock)
