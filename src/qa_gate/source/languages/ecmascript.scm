; What JavaScript and TypeScript share.
;;; Outline
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(class_static_block "static" @name) @function
(class_declaration name: (_) @name) @type
(class name: (_)? @name) @type
(arrow_function) @closure
(function_expression name: (_)? @name) @closure
(generator_function name: (_)? @name) @closure
(variable_declarator name: (_) @target) @binding
(assignment_expression left: (_) @target) @binding
(pair key: (_) @target) @binding @entry
(parenthesized_expression) @wrapper
(arguments) @arguments
(export_statement) @export
(formal_parameters (_) @parameter) @parameters
(arrow_function parameter: (_) @parameter)
(decorator) @annotation
[(comment) (html_comment)] @comment

["if" "for" "while" "catch" "case" "&&" "||" "??" "??=" "||=" "&&="] @decision
[(assignment_pattern) (object_assignment_pattern)] @decision
(ternary_expression "?" @decision)

;;; Statements
[(statement_block) (class_body) (switch_body)] @block
[(catch_clause) (finally_clause)] @statement
[(object) (array [(object) (array) (call_expression)])] @list
(else_clause (_) @statement) @else
(if_statement consequence: (_) @statement)
(for_statement body: (_) @statement)
(for_in_statement body: (_) @statement)
(while_statement body: (_) @statement)
(arrow_function body: (_) @statement)
(labeled_statement body: (_) @statement)
(switch_case ":" (_) @statement)
(switch_default ":" (_) @statement)
[(string) (template_string) (regex)] @string
(template_substitution) @interpolation
(parenthesized_expression ["(" ")"] @layout)
(arrow_function parameters: (formal_parameters ["(" ")"] @layout))
(empty_statement) @layout

(if_statement condition: (_) @condition) @if
(while_statement condition: (_) @condition) @loop
(for_statement condition: (_) @condition) @loop
(for_in_statement) @loop
(ternary_expression condition: (_) @condition)
[(return_statement) (break_statement) (continue_statement)] @exit @jump
(throw_statement) @exit @jump @raise
((call_expression function: (_) @_f) @exit @raise (#match? @_f "^(?:(?:process\\.)?exit|fail|die|panic)$"))
[(labeled_statement) (function_declaration) (generator_function_declaration) (class_declaration)] @label

(call_expression function: [(identifier) @callee (member_expression property: (_) @callee)])
(new_expression constructor: (identifier) @callee)
(import_statement) @import

(catch_clause) @handler @handler.all
((call_expression function: (member_expression property: (_) @_p) arguments: (_) @_a) @silencer
  (#eq? @_p "catch") (#match? @_a "^\\(\\s*(?:(?:(?:\\([^()]*\\)|\\w+)\\s*=>|function\\s*\\(\\w*\\))\\s*(?:\\{\\s*(?:/[/*][^\\n}]*\\s*)?\\}|\\(\\{\\}\\)|\\[\\]|null|undefined|true|false|void 0)|noop)\\s*\\)$"))
(finally_clause) @cleanup

;;; Tests
((call_expression function: (_) @_f arguments: (arguments . [(string) (template_string)] @title)) @test
  (#match? @_f "^(?:t\\.|Deno\\.)?[xf]?(?:it|test|specify|scenario)\\b(?!\\.(?:describe|step))"))
((call_expression function: (_) @_f arguments: (arguments . [(string) (template_string)] @title)) @suite
  (#match? @_f "^(?:test\\.)?[xf]?(?:describe|context|suite)\\b"))
((call_expression function: (_) @_f) @assertion
  (#match? @_f "^(?:expect\\w*\\b|fail$|verify\\w*$|t\\.(?:is|not|true|false|truthy|falsy|throws|deepEqual|equal|ok|same|strict|match|like|regex|pass|fail)\\w*$)|\\)\\s*\\.expect$|(?:^|\\.)_*assert\\w*(?:\\.\\w+)*$|\\.should\\b[\\w.]*$"))
((member_expression object: (_) @_o) @assertion (#match? @_o "^expect\\(|\\.should$"))
((call_expression function: (_) @skip)
  (#match? @skip "^(?:x(?:it|test|describe|context|specify)(?:\\.each)?|(?:this|t|ctx|it|test|describe|context|suite)(?:\\.\\w+)*?\\.(?:skip|todo|fixme)(?:\\.\\w+)?)$"))
; Playwright's form takes a condition where a title would be.
((call_expression function: (_) @_f arguments: (arguments . (_) @_a)) @skip.sometimes
  (#match? @_f "^test\\.(?:skip|fixme)$") (#not-match? @_a "^(?:['\"`]|true$)"))
((call_expression function: (_) @skip.sometimes) (#match? @skip.sometimes "^[\\w.]+\\.(?:skipIf|runIf)$"))
((call_expression function: (_) @only) (#match? @only "^(?:f(?:it|describe|context)(?:\\.each)?|(?:it|test|describe|context|suite)(?:\\.\\w+)*\\.only(?:\\.\\w+)?)$"))
((call_expression function: (_) @expects.failure) (#match? @expects.failure "^(?:it|test)(?:\\.\\w+)*\\.(?:fails|failing|fail)$"))
((call_expression function: (identifier) @skip) (#eq? @skip "pending"))
((pair) @skip.option (#match? @skip.option "^(?:skip|todo|ignore)\\s*:\\s*(?!false)"))
((pair) @only.option (#match? @only.option "^only\\s*:\\s*true"))
((pair) @expects.failure.option (#match? @expects.failure.option "^fails\\s*:\\s*true"))
((pair) @retry.option (#match? @retry.option "^retr(?:y|ies)\\s*:\\s*[1-9]"))
((call_expression function: (_) @_f) @retry (#match? @_f "^(?:jest\\.retryTimes|this\\.retries)$"))
((call_expression function: (_) @_f) @cases (#match? @_f "\\.(?:each|for)$"))
((call_expression function: (_) @_f) @loop (#match? @_f "\\.forEach$"))
((call_expression function: (member_expression property: (_) @_p)) @mock
  (#match? @_p "^(?:(?:do|unstable_)?[mM]ock(?:Module|(?:Return|Resolved|Rejected|Implementation)\\w*)?|fn|stub|returns?|returnValue|resolves|callsFake|callFake|method)$"))
