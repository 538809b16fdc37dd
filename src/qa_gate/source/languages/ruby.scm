;;; Outline
(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: (_) @name.type) @type
(module name: (_) @name.type) @type
(method_parameters (_) @parameter) @parameters
(comment) @comment

["if" "elsif" "unless" "for" "while" "until" "when" "rescue" "ensure" "and" "or" "&&" "||" "||=" "&&="] @decision
(conditional "?" @decision)

;;; Statements
[(body_statement) (block_body) (then) (do) (begin)] @block
(hash) @list
[(elsif) (when) (in_clause)] @statement
(else (_) @statement) @else
(ensure (_) @statement) @cleanup
(if_modifier body: (_) @statement condition: (_) @condition) @if
(unless_modifier body: (_) @statement condition: (_) @condition) @if
[(string) (heredoc_body) (regex) (subshell) (character) (delimited_symbol) (string_array) (symbol_array) (uninterpreted)] @string

(if condition: (_) @condition) @if
(elsif condition: (_) @condition) @if
(unless condition: (_) @condition) @if
(while condition: (_) @condition) @loop
[(until) (for)] @loop
(conditional condition: (_) @condition)
[(return) (break) (next)] @exit @jump
([(call) (identifier)] @exit @jump @raise (#match? @exit "^(?:raise|fail)(?:[ (]|$)"))
((call) @exit @raise (#match? @exit "^(?:exit!?|abort|halt|throw)[ (]"))
[(rescue) (ensure) (else) (heredoc_body)] @label
(method "=" . (_) @result)

(call method: (_) @callee)
(assignment left: (_) @target)
((call) @import (#match? @import "^require(?:_relative)?[ (]"))

(rescue) @handler
(rescue !exceptions) @handler.all
((rescue exceptions: (_) @_e) @handler.all (#match? @_e "\\b(?:StandardError|Exception|Assertion|ExpectationNotMetError)\\b"))
(rescue_modifier handler: [(nil) (true) (false) (array) (hash)]) @silencer
((call) @silencer (#match? @silencer "^suppress[ (](?:StandardError|Exception)\\b"))

;;; Tests
((method name: (_) @_n) @test (#match? @_n "^test"))
(class) @suite
(call arguments: (argument_list . [(string) (constant) (scope_resolution)] @title) block: (_))
((call) @test (#match? @test "^[xf]?(?:it|test|specify|scenario|should)[ (]+['\"]"))
((call) @suite (#match? @suite "^(?:RSpec\\.)?[xf]?(?:describe|context|feature)[ (]"))
((call method: (_) @_f) @assertion (#match? @_f "^(?:assert|refute|expect$|must_|wont_|should(?:_not)?$|flunk$)"))
((identifier) @assertion (#eq? @assertion "is_expected"))
((call) @skip (#match? @skip "^(?:skip|x(?:it|specify|describe|context|scenario))[ (]|^[^\\n]*, (?::skip\\b|skip: (?:true|['\"]))[^\\n]* do\\b"))
((call) @only (#match? @only "^f(?:it|describe|context)[ (]|^[^\\n]*, (?::focus\\b|focus: true)[^\\n]* do\\b"))
((call) @expects.failure (#match? @expects.failure "^pending[ (]|^[^\\n]*, (?::pending\\b|pending: (?:true|['\"]))[^\\n]* do\\b"))
((body_statement (identifier) @skip) (#eq? @skip "skip"))
((body_statement (identifier) @expects.failure) (#eq? @expects.failure "pending"))
((call) @skip.sometimes (#match? @skip.sometimes "^[xf]?(?:it|describe|context|specify|scenario)[ (][^\\n]*, (?:if|unless): [^\\n]* do\\b"))
((call) @retry (#match? @retry "^[^\\n]*, (?::retry\\b|retry: [1-9])[^\\n]* do\\b"))
((call method: (_) @_f block: (_)) @loop (#match? @_f "^each"))
((call method: (_) @_f) @mock (#match? @_f "^(?:allow(?:_any_instance_of)?|stubs?|(?:instance_)?double|define_singleton_method)$"))
