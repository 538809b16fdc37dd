;;; Outline
(_ "func" . _ @name body: (function_body)) @function
(_ "init" @name body: (function_body)) @function
(deinit_declaration "deinit" @name) @function
(_ "subscript" @name (computed_property)) @function
(_ name: (pattern) @name
  [(computed_property) (willset_didset_block) (lambda_literal) (call_expression . (lambda_literal))]) @function
(_ declaration_kind: ["class" "struct" "enum" "actor" "extension"] name: (_) @name.type) @type
(protocol_declaration name: (_) @name) @type
(parameter) @parameter
(attribute) @annotation
[(comment) (multiline_comment)] @comment

["if" "guard" "for" "while" "case" "&&" "||" (catch_keyword)] @decision
(ternary_expression "?" @decision)
(_ "if" "," @decision)
(_ "guard" "," @decision)
(_ "while" "," @decision)
(enum_entry "case" @decision.none)
(_ "if" "case" @decision.none)
(_ "guard" "case" @decision.none)
(_ "while" "case" @decision.none)
(pattern "case" @decision.none)
(_ "func" . ["&&" "||"] @decision.none)

;;; Statements
[(statements) (class_body) (enum_class_body) (protocol_body)] @block
[(catch_block) (switch_entry)] @statement
(_ "if" (else) @else)
(_ (else) . (if_statement) @statement)
[(line_string_literal) (multi_line_string_literal) (raw_string_literal) (regex_literal)] @string

(if_statement condition: (_) @condition) @if
(guard_statement condition: (_) @condition) @if
(while_statement condition: (_) @condition) @loop
(for_statement) @loop
(ternary_expression condition: (_) @condition)
(control_transfer_statement) @exit @jump
(control_transfer_statement (throw_keyword)) @raise
((call_expression . (simple_identifier) @_f) @exit @raise (#any-of? @_f "fatalError" "preconditionFailure" "exit"))
[(function_declaration) (class_declaration) (directive)] @label

(call_expression . [(simple_identifier) @callee (navigation_expression suffix: (navigation_suffix suffix: (_) @callee))])
(_ (value_binding_pattern) . name: (pattern) @target)
(import_declaration) @import
[(protocol_function_declaration) (protocol_property_declaration) (enum_entry)] @declaration

(catch_block) @handler
(catch_block !error) @handler.all
((call_expression . (simple_identifier) @_f) @cleanup (#eq? @_f "defer"))

;;; Tests
((_ "func" . (simple_identifier) @_n) @test (#match? @_n "^test"))
((attribute) @test.mark (#match? @test.mark "^@Test\\b"))
(class_declaration) @suite
((simple_identifier) @assertion (#match? @assertion "^(?:XCT(?:Assert|Fail|Unwrap)|expect$|require$)"))
((simple_identifier) @skip (#eq? @skip "XCTSkip"))
((simple_identifier) @skip.sometimes (#any-of? @skip.sometimes "XCTSkipIf" "XCTSkipUnless"))
((simple_identifier) @expects.failure (#any-of? @expects.failure "XCTExpectFailure" "withKnownIssue"))
((attribute) @skip (#match? @skip "\\.disabled\\b"))
